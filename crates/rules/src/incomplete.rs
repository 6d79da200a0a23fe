//! The declarations that lack something. What is then missing from their objects is the same fault.

use std::collections::HashSet;

use argosmith_argocd::Application;
use argosmith_model::Origin;
use argosmith_plan::Plan;

use crate::{Problem, Rule, apps, config};

/// The rules that say so, which therefore run first.
pub(crate) static RULES: [&Rule; 3] = [
    &config::missing_field::RULE,
    &apps::chart_location::RULE,
    &apps::app_without_source::RULE,
];

/// Their macro calls, given what [`RULES`] have found.
pub(crate) fn calls(plan: &Plan, problems: &[Problem]) -> HashSet<Origin> {
    let mut calls: HashSet<_> = problems.iter().map(|problem| problem.owner.call).collect();
    // Whatever runs on a cluster takes a repository and a version from it.
    let is_whole = |cluster: &argosmith_plan::clusters::PlannedCluster| {
        !calls.contains(&cluster.owner.call) && !cluster.instance.repo.is_null()
    };
    let broken: HashSet<_> = plan
        .clusters
        .values()
        .filter(|cluster| !is_whole(cluster))
        .map(|cluster| &cluster.name)
        .collect();
    let on_broken =
        |one: &&Application| broken.contains(&one.cluster) || broken.contains(&one.instance.name);
    calls.extend(
        plan.deployment
            .applications
            .iter()
            .filter(on_broken)
            .map(|one| one.owner.call),
    );
    // A pool takes its chart's version from its controller.
    let pools = plan.arc.pools.iter().map(|pool| &pool.placed);
    let uncontrolled = pools.filter(|pool| !pool.cluster.cluster.arc.is_set());
    calls.extend(uncontrolled.map(|pool| pool.owner.call));
    calls
}
