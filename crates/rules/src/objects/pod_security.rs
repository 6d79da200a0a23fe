use std::collections::HashMap;

use argosmith_model::arc::PodSecurity;
use argosmith_model::review::containers;
use argosmith_model::{Origin, Value};
use argosmith_plan::Plan;
use argosmith_plan::arc::Pool;

use super::pod_standards::{beyond_baseline, beyond_restricted, lacks};
use crate::arc::{HOOK_CONTAINER, pods};
use crate::{Inventory, Report};

rule! {
    /// A pod breaks the Pod Security level that its namespace enforces.
    ///
    /// The pool or the workload syncs, and none of its pods can be created. Docker and BuildKit need the
    /// privileged level. The level is a pool's `pod_security`, a label of a Namespace, or among the
    /// `namespace_labels` of a `sync!`. Allow this if the API server exempts the pods, or a webhook mends them.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", pod_security = PodSecurity::Baseline, docker = docker!(), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", pod_security = PodSecurity::Baseline, kubernetes = kubernetes!(require_job_container = true), ..standard())
    /// ```
    name = "pod-security",
    level = Error,
    allowable = true,
    check = check,
    objects = check_objects,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let field = &pool.placed.workload.pod_security;
        if let Some(level) = field.get().filter(|it| **it != PodSecurity::Privileged) {
            let refuser = format!("the {} level", level.as_ref());
            check_pool(pool, *level, &refuser, report);
        }
    }
}

fn check_pool(pool: &Pool, level: PodSecurity, refuser: &str, report: &mut Report<'_>) {
    let field = &pool.placed.workload.pod_security;
    for (spec, whole) in pods(pool).iter().zip(["runner", "job"]) {
        for (origin, cause) in faults(
            spec,
            level == PodSecurity::Restricted,
            (!report.is_plain).then_some(field.origin()),
        ) {
            let (cause, help) = match cause.split('`').nth(1) {
                _ if report.is_plain => {
                    (cause, "change the pod, or give the namespace a laxer level")
                }
                Some(HOOK_CONTAINER) => (
                    "without a work volume the hook adds a container that keeps its capabilities"
                        .into(),
                    "give `kubernetes!` a `work = ephemeral_claim!(size = \"10Gi\")`",
                ),
                _ if cause.contains(" lacks ") && field.get() != Some(&level) => (
                    "the pool's containers may gain privileges".into(),
                    "add `pod_security = PodSecurity::Restricted`, which supplies them",
                ),
                _ => (
                    cause,
                    "change the pod, or use a namespace of a laxer level and say so in `pod_security`",
                ),
            };
            let message = format!("{cause}, which {refuser} refuses, so every {whole} would fail");
            report.add(&pool.placed.owner, origin, message, help);
        }
    }
}

fn check_objects(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        let mut levels = HashMap::new();
        let mut level_of = |namespace| {
            *levels.entry(namespace).or_insert_with(|| {
                match cluster.namespace_labels(namespace)["pod-security.kubernetes.io/enforce"]
                    .text()
                {
                    "restricted" => PodSecurity::Restricted,
                    "baseline" => PodSecurity::Baseline,
                    _ => PodSecurity::Privileged,
                }
            })
        };
        for pool in &cluster.pools {
            let (namespace, said) = (pool.place().1, pool.placed.workload.pod_security.get());
            let level = level_of(namespace);
            if level > *said.unwrap_or(&PodSecurity::Privileged) {
                let refuser = format!("the {} level of `{namespace}`", level.as_ref());
                check_pool(pool, level, &refuser, report);
            }
        }
        for held in &cluster.held {
            let Some(pod) = held.pod() else { continue };
            let level = level_of(held.namespace);
            // Some distributions exempt it in the API server's own configuration.
            let may_be_exempt = cluster.is_partial && held.namespace == "kube-system";
            if level == PodSecurity::Privileged || may_be_exempt {
                continue;
            }
            for (origin, cause) in faults(&pod["spec"], level == PodSecurity::Restricted, None) {
                let message = format!(
                    "{cause}, which the {} level of `{}` refuses, so {held} would get no pods",
                    level.as_ref(),
                    held.namespace
                );
                let help = "change the pod, or give the namespace a laxer level";
                report.add(&held.application.owner, origin, message, help);
            }
        }
    }
}

/// What a level refuses in a pod. `of_pool` is where a pool names its level.
fn faults(spec: &Value, is_restricted: bool, of_pool: Option<Origin>) -> Vec<(Origin, String)> {
    let mut faults = beyond_baseline(spec);
    if faults.is_empty() && is_restricted {
        faults = beyond_restricted(spec);
        for container in containers(spec) {
            let lacked = lacks(spec, container).into_iter();
            let lacked =
                Vec::from_iter(lacked.map(|[typed, plain]| of_pool.map_or(plain, |_| typed)));
            if !lacked.is_empty() {
                let cause = format!("`{}` lacks {}", container["name"].text(), lacked.join(", "));
                faults.push((of_pool.unwrap_or(container["name"].origin), cause));
            }
        }
    }
    faults
}
