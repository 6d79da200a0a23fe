use std::collections::{HashMap, HashSet};

use argosmith_plan::Plan;
use argosmith_plan::arc::{Pool, Written};

use crate::Report;

rule! {
    /// Two scale sets have one identity: the same name, GitHub scope and runner group, on any
    /// clusters; or the same name in one namespace.
    ///
    /// GitHub gives both the same scale set. One listener then crash-loops on a session conflict,
    /// and removing either pool deletes the set under the other. A pool on several clusters
    /// therefore needs its own runner group on each.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", ..standard()),
    /// runner_pool!(name = "linux", namespace = "other", ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ..standard()),
    /// runner_pool!(name = "linux-other", namespace = "other", ..standard()),
    /// ```
    name = "duplicate-pool",
    level = Error,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let (mut on_github, mut in_namespace) = (HashMap::new(), HashMap::new());
    // Two apps that hold one file are for `shared-object`.
    let mut files = HashSet::new();
    for pool in &plan.arc.pools {
        if pool.written == Some(Written::Object)
            && !files.insert((pool.place(), pool.scale_set.origin))
        {
            continue;
        }
        let (values, placed) = (&pool.values, &pool.placed);
        let name = pool.scale_set.text();
        if name.is_empty() {
            continue;
        }
        let scope = values["githubConfigUrl"]
            .text()
            .trim_end_matches('/')
            .to_lowercase()
            .replace("://www.", "://");
        let group = values["runnerGroup"]
            .as_str()
            .unwrap_or("default")
            .to_lowercase();
        // Of the Argo CDs of plain YAML, one may be retired, or stand in for another.
        let argocd = report.is_plain.then_some(&placed.cluster.instance.name);
        let twin: &Pool = on_github
            .entry((argocd, scope, group, name.to_lowercase()))
            .or_insert(pool);
        let neighbour: &Pool = in_namespace
            .entry((&placed.cluster.name, placed.workload.namespace.text(), name))
            .or_insert(pool);
        let origin = pool.scale_set.origin;
        let other = |other: &Pool| match other.scale_set.origin {
            there if there == origin && other.placed.owner.call == placed.owner.call => {
                "made twice from this value".into()
            }
            there if there == origin => format!(
                "inherited both at {} and at {}",
                plan.place(other.placed.owner.call),
                plan.place(placed.owner.call)
            ),
            there => format!("also declared at {}", plan.place(there)),
        };
        let (cluster, twin_cluster) = (&placed.cluster.name, &twin.placed.cluster.name);
        if cluster != twin_cluster {
            let twin_is_at = if twin.placed.owner.call == placed.owner.call {
                String::new()
            } else {
                format!(" ({})", other(twin))
            };
            let message = format!(
                "the pool `{name}` has the same scope and runner group on `{twin_cluster}`{twin_is_at} and on `{cluster}`, so one listener would crash-loop on a session conflict"
            );
            let help = format!(
                "give it its own group on each cluster: `on = [(clusters::{}(), runner_pool!(runner_group = \"{cluster}\"))]`",
                cluster.replace('-', "_")
            );
            let help = report.advice(help, "give it another `runnerGroup` on each cluster");
            report.add(&placed.owner, origin, message, help);
        } else if !std::ptr::eq(twin, pool) {
            let message = format!(
                "the pool `{name}` is {}, so both would claim one scale set on GitHub and one listener would crash-loop",
                other(twin)
            );
            report.add(
                &placed.owner,
                origin,
                message,
                report.advice(
                    "give one of them another `name`",
                    "give one of them another `runnerScaleSetName`",
                ),
            );
        } else if !std::ptr::eq(neighbour, pool) {
            let message = format!(
                "the pool `{name}` is {}, in the same namespace, so each would overwrite the other's objects",
                other(neighbour)
            );
            report.add(
                &placed.owner,
                origin,
                message,
                report.advice(
                    "give one of them another `name` or `namespace`",
                    "give one of them another `runnerScaleSetName` or namespace",
                ),
            );
        }
    }
}
