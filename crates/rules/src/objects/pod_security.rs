use std::collections::HashMap;

use argosmith_model::arc::PodSecurity;
use argosmith_model::review::containers;
use argosmith_model::{Origin, Value};
use argosmith_plan::Plan;

use super::pod_standards::{beyond_baseline, beyond_restricted, lacks};
use crate::{Inventory, Report};

rule! {
    /// A pod breaks the Pod Security level that its namespace enforces.
    ///
    /// The pool or the workload syncs, and none of its pods can be created. Docker needs the privileged
    /// level. For an app's pods, the level is a label of a Namespace or among its `namespace_labels`.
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
    level = Warning,
    check = check,
    objects = check_objects,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let field = &pool.placed.workload.pod_security;
        let Some(level) = field
            .get()
            .filter(|level| **level != PodSecurity::Privileged)
        else {
            continue;
        };
        let is_restricted = *level == PodSecurity::Restricted;
        let docker = (pool.mode() == "dind").then(|| {
            vec![(
                pool.values["containerMode"].origin,
                "Docker is privileged".to_owned(),
            )]
        });
        let faults = match docker {
            Some(docker) => [docker, beyond_baseline(pool.pod())].concat(),
            None => faults(pool.pod(), is_restricted, Some(field.origin())),
        };
        for (origin, cause) in faults {
            let message = format!(
                "{cause}, which the {} level refuses, so every runner would fail",
                level.as_ref()
            );
            report.add(
                &pool.placed.owner,
                origin,
                message,
                "change the pod, or use a namespace of a laxer level and say so in `pod_security`",
            );
        }
    }
}

fn check_objects(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        let mut levels = HashMap::new();
        for held in &cluster.held {
            let Some(pod) = held.pod() else { continue };
            let labels = levels
                .entry(held.namespace)
                .or_insert_with(|| cluster.namespace_labels(held.namespace));
            let level @ ("baseline" | "restricted") =
                labels["pod-security.kubernetes.io/enforce"].text()
            else {
                continue;
            };
            for (origin, cause) in faults(&pod["spec"], level == "restricted", None) {
                let message = format!(
                    "{cause}, which the {level} level of `{}` refuses, so {held} would get no pods",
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
