use argosmith_plan::Plan;

use super::fit::{Demand, is_spot};
use crate::Report;

rule! {
    /// A pool is not `evictable`, and can run on spot nodes.
    ///
    /// The cloud takes those back whatever a pod's annotations say, and the job is lost.
    ///
    /// # Example
    /// ```rust
    /// cluster!(nodes = [node!(name = "cheap", cpu = "8", memory = "32Gi", spot = true), node!(name = "steady", cpu = "8", memory = "32Gi")], ..ci()),
    /// runner_pool!(name = "linux", evictable = false, ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(nodes = [node!(name = "cheap", cpu = "8", memory = "32Gi", spot = true), node!(name = "steady", cpu = "8", memory = "32Gi")], ..ci()),
    /// runner_pool!(name = "linux", evictable = false, spot = false, ..standard()),
    /// ```
    name = "interruptible-pool",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let typed = &pool.placed.workload;
        // A pool that asks for spot nodes has chosen.
        if typed.evictable.is(true) || typed.spot.is_set() {
            continue;
        }
        let (nodes, demands) = (pool.placed.cluster.cluster.nodes.items(), Demand::of(pool));
        let mut spot = nodes.iter().filter(|node| is_spot(node));
        if let Some(node) =
            spot.find(|node| demands.iter().any(|it| it.misfit(node, nodes).is_none()))
        {
            let message = format!(
                "its pods can run on `{}`, which is spot capacity, so jobs could still be cut off",
                node.name.text()
            );
            report.add(
                &pool.placed.owner,
                typed.evictable.origin(),
                message,
                "add `spot = false`, or accept that with `spot = true`",
            );
        }
    }
}
