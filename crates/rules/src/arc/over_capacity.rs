use std::collections::BTreeMap;

use argosmith_plan::Plan;
use argosmith_plan::arc::Pool;
use argosmith_plan::arc::scheduling::Amounts;

use super::fit::{Demand, provided, show};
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
    // What the pools of each cluster need together, by the shapes that they can use.
    let mut shared: BTreeMap<_, BTreeMap<Vec<usize>, Amounts>> = BTreeMap::new();
    for pool in plan
        .arc
        .pools
        .iter()
        .filter(|pool| pool.placed.cluster.cluster.nodes.is_set())
    {
        let Some(peak) = pool.peak.filter(|_| !pool.drained) else {
            continue;
        };
        for demand in Demand::of(pool) {
            let Some(usable) = limited_shapes(pool, &demand) else {
                continue;
            };
            let nodes = pool.placed.cluster.cluster.nodes.items();
            let room = usable.iter().map(|index| {
                (
                    &nodes[*index],
                    nodes[*index].max_count.number().unwrap_or(0),
                )
            });
            let room: f64 = room
                .filter(|(_, count)| *count > 0)
                .map(|(node, count)| demand.per_node(node) * count as f64)
                .sum();
            if peak as f64 > room {
                let message = format!(
                    "the nodes of `{}` hold {room} of this pool's {peak} runners, so the rest would stay Pending",
                    pool.placed.cluster.name
                );
                report.add(
                    &pool.placed.owner,
                    pool.values["maxRunners"].origin,
                    message,
                    "lower the maximum or the requests, or raise `max_count`",
                );
                continue;
            }
            let total = shared
                .entry(&pool.placed.cluster.name)
                .or_default()
                .entry(usable)
                .or_default();
            for (resource, amount) in &demand.amounts {
                *total.entry(resource.clone()).or_default() += amount * peak as f64;
            }
        }
    }
    for (name, groups) in shared {
        let cluster = &plan.clusters[name];
        let nodes = &cluster.cluster.nodes;
        for (shapes, own) in &groups {
            let confined = || {
                groups
                    .iter()
                    .filter(|(other, _)| other.iter().all(|shape| shapes.contains(shape)))
            };
            let shapes = || shapes.iter().map(|index| &nodes.items()[*index]);
            for resource in own.keys() {
                let needed: f64 = confined()
                    .filter_map(|(_, total)| total.get(resource))
                    .sum();
                let there = shapes()
                    .map(|node| Some(provided(node, resource)? * node.max_count.number()? as f64))
                    .sum::<Option<f64>>();
                if let Some(there) = there.filter(|there| needed > there * (1.0 + 1e-9)) {
                    let names: Vec<_> = shapes().map(|node| node.name.text()).collect();
                    let (needed, there) = (show(resource, needed), show(resource, there));
                    let message = format!(
                        "at their maximum the pools on `{}` need {needed} and those nodes have {there}, so some runners would stay Pending",
                        names.join("`, `")
                    );
                    report.add(
                        &cluster.owner,
                        nodes.origin(),
                        message,
                        "lower the pools' maximums, or raise `max_count`",
                    );
                }
            }
        }
    }
}

/// The shapes that the pod fits; none if it fits none, or one that scales without limit.
fn limited_shapes(pool: &Pool, demand: &Demand<'_>) -> Option<Vec<usize>> {
    let nodes = pool.placed.cluster.cluster.nodes.items();
    let usable: Vec<_> = (0..nodes.len())
        .filter(|index| demand.misfit(&nodes[*index], nodes).is_none())
        .collect();
    (!usable.is_empty() && usable.iter().all(|index| nodes[*index].max_count.is_set()))
        .then_some(usable)
}
