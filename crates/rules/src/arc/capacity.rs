//! How many runners a cluster's nodes hold, for each pool and for those that share them.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_model::arc::Price;
use argosmith_plan::Plan;
use argosmith_plan::arc::Pool;
use argosmith_plan::arc::scheduling::Amounts;
use serde::{Deserialize, Serialize};

use super::fit::{Demand, provided};

/// What a pod of each runner takes from shapes that all have a `max_count`.
pub(crate) struct Claim {
    /// The pool's position in the plan.
    pub pool: usize,
    /// How many such pods those nodes hold.
    pub room: f64,
    shapes: Vec<usize>,
    amounts: Amounts,
}

/// One resource of some shapes, and the pools that can run nowhere else.
#[derive(Serialize, Deserialize)]
pub struct Limit {
    /// The names of the shapes.
    pub shapes: Vec<String>,
    /// Such as `cpu`.
    pub resource: String,
    /// How much all their nodes have.
    pub there: f64,
    /// Each pool's position, and what one of its runners takes. Never empty.
    pub users: Vec<(usize, f64)>,
}

impl Limit {
    /// What the pools take, with so many `runners` each.
    pub fn needed(&self, runners: impl Fn(usize) -> f64) -> f64 {
        let users = self.users.iter();
        users.map(|(pool, amount)| amount * runners(*pool)).sum()
    }
}

impl Claim {
    /// Those of every pool that is not drained.
    pub fn all(plan: &Plan) -> Vec<Claim> {
        let mut claims = Vec::new();
        for (index, pool) in plan.arc.pools.iter().enumerate() {
            let nodes = pool.placed.cluster.cluster.nodes.items();
            if pool.drained || nodes.is_empty() {
                continue;
            }
            for demand in Demand::of(pool) {
                let shapes = usable(pool, &demand);
                let held = |shape: &usize| match nodes[*shape].max_count.number()? {
                    ..=0 => Some(0.0),
                    count => Some(demand.per_node(&nodes[*shape]) * count as f64),
                };
                let room: Option<f64> = shapes.iter().map(held).sum();
                claims.extend(room.filter(|_| !shapes.is_empty()).map(|room| Claim {
                    pool: index,
                    room,
                    shapes,
                    amounts: demand.amounts,
                }));
            }
        }
        claims
    }
}

/// The shapes that the pod fits.
fn usable(pool: &Pool, demand: &Demand<'_>) -> Vec<usize> {
    let nodes = pool.placed.cluster.cluster.nodes.items();
    (0..nodes.len())
        .filter(|index| demand.misfit(&nodes[*index], nodes).is_none())
        .collect()
}

/// What the claims share.
pub(crate) fn limits(plan: &Plan, claims: &[Claim]) -> Vec<Limit> {
    let mut clusters: BTreeMap<_, BTreeMap<&[usize], Vec<&Claim>>> = BTreeMap::new();
    for claim in claims {
        let cluster = &plan.arc.pools[claim.pool].placed.cluster.name;
        let groups = clusters.entry(cluster).or_default();
        groups.entry(&claim.shapes).or_default().push(claim);
    }
    let mut limits = Vec::new();
    for (cluster, groups) in clusters {
        let nodes = plan.clusters[cluster].cluster.nodes.items();
        for (shapes, own) in &groups {
            let confined = (groups.iter())
                .filter(|(other, _)| other.iter().all(|shape| shapes.contains(shape)))
                .flat_map(|(_, claims)| claims);
            let shapes = || shapes.iter().map(|index| &nodes[*index]);
            let resources: BTreeSet<_> = own.iter().flat_map(|it| it.amounts.keys()).collect();
            for resource in resources {
                let there = shapes()
                    .map(|node| Some(provided(node, resource)? * node.max_count.number()? as f64))
                    .sum::<Option<f64>>();
                limits.extend(there.map(|there| {
                    Limit {
                        shapes: shapes().map(|node| node.name.text().into()).collect(),
                        resource: resource.to_string(),
                        there,
                        users: (confined.clone())
                            .filter_map(|claim| Some((claim.pool, *claim.amounts.get(resource)?)))
                            .collect(),
                    }
                }));
            }
        }
    }
    limits
}

/// A runner's share of a full node, on the cheapest shape with a price that it fits.
pub(crate) fn hourly_price(pool: &Pool) -> Option<f64> {
    let nodes = pool.placed.cluster.cluster.nodes.items();
    let cheapest = |demand: &Demand<'_>| {
        let shares = usable(pool, demand).into_iter().filter_map(|shape| {
            let node = &nodes[shape];
            Some(Price::parse(node.hourly_price.text())? / demand.per_node(node))
        });
        shares.min_by(f64::total_cmp)
    };
    // A pod that requests nothing has no share, which does not make it free.
    let price: Option<f64> = Demand::of(pool).iter().map(cheapest).sum();
    price.filter(|price| price.is_normal())
}
