use argosmith_plan::Plan;

use super::capacity::{Claim, limits};
use super::fit::show;
use crate::Report;

rule! {
    /// Pools at their maximum need more than the nodes that they can use provide.
    ///
    /// Under load some runners would stay Pending while holding a job, which another cluster could have
    /// taken. Only shapes with a `max_count` are limited. Allow this where pools do not peak together.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", nodes = [node!(name = "ci", cpu = "7.5", memory = "30Gi", max_count = 5)], ..ci()),
    /// runner_pool!(name = "linux", cpu = "4", runners = 0..=8, ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", nodes = [node!(name = "ci", cpu = "7.5", memory = "30Gi", max_count = 5)], ..ci()),
    /// runner_pool!(name = "linux", cpu = "3.5", runners = 0..=8, ..standard()),
    /// ```
    name = "over-capacity",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let mut fitting = Vec::new();
    for claim in Claim::all(plan) {
        let (pool, room) = (&plan.arc.pools[claim.pool], claim.room);
        match pool.peak {
            Some(peak) if peak as f64 > room => report.add(
                &pool.placed.owner,
                pool.values["maxRunners"].origin,
                format!(
                    "the nodes of `{}` hold {room} of this pool's {peak} runners, so the rest would stay Pending",
                    pool.placed.cluster.name
                ),
                "lower the maximum or the requests, or raise `max_count`",
            ),
            Some(_) => fitting.push(claim),
            None => {}
        }
    }
    for limit in limits(plan, &fitting) {
        let peak = |pool: usize| plan.arc.pools[pool].peak.unwrap_or(0) as f64;
        let needed = limit.needed(peak);
        if needed > limit.there * (1.0 + 1e-9) {
            let cluster = &plan.arc.pools[limit.users[0].0].placed.cluster;
            let [needed, there] = [needed, limit.there].map(|it| show(&limit.resource, it));
            let message = format!(
                "at their maximum the pools on `{}` need {needed} and those nodes have {there}, so some runners would stay Pending",
                limit.shapes.join("`, `")
            );
            report.add(
                &cluster.owner,
                cluster.cluster.nodes.origin(),
                message,
                "lower the pools' maximums, or raise `max_count`",
            );
        }
    }
}
