use argosmith_plan::Plan;

use super::fit::{Demand, Misfit};
use crate::Report;

rule! {
    /// A pool's pod fits none of the node shapes that its cluster declares.
    ///
    /// It matches no shape's labels, lacks a toleration, or requests more than one node has left, counting
    /// Docker, sidecars and the job's pod that shares its volume. Its runners would stay Pending. A
    /// taint that is named after a device counts as tolerated by a pod that requests it, as on GKE.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", nodes = [node!(name = "ci", cpu = "7.5", memory = "30Gi")], ..ci()),
    /// runner_pool!(name = "linux", cpu = "6", docker = docker!(cpu = "2"), ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", nodes = [node!(name = "ci", cpu = "7.5", memory = "30Gi")], ..ci()),
    /// runner_pool!(name = "linux", cpu = "5", docker = docker!(cpu = "2"), ..standard()),
    /// ```
    name = "unschedulable-pod",
    level = Error,
    allowable = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let nodes = &pool.placed.cluster.cluster.nodes;
        for demand in nodes
            .is_set()
            .then(|| Demand::of(pool))
            .into_iter()
            .flatten()
        {
            let misfits: Option<Vec<Misfit>> = nodes
                .items()
                .iter()
                .map(|node| demand.misfit(node, nodes.items()))
                .collect();
            // The shape that comes closest says most about what to change.
            if let Some(closest) = misfits
                .into_iter()
                .flatten()
                .max_by(|a, b| a.closeness.total_cmp(&b.closeness))
            {
                let message = format!(
                    "no node of `{}` can take this pool's pods, so they would stay Pending: {}",
                    pool.placed.cluster.name, closest.cause
                );
                report.add(&pool.placed.owner, closest.origin, message, closest.help);
            }
        }
    }
}
