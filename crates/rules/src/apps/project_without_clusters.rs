use std::collections::HashSet;

use argosmith_model::Kind;
use argosmith_model::apps::Project;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A declared project names no clusters, and is no cluster's default.
    ///
    /// No Argo CD would have it. Its clusters are never taken from its apps: a project that shrinks
    /// when an app leaves keeps Argo CD from deleting that app's objects.
    ///
    /// # Example
    /// ```rust
    /// project!(name = "shop")
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// project!(name = "shop", clusters = [ci()])
    /// ```
    name = "project-without-clusters",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let chosen: HashSet<_> = plan
        .clusters
        .values()
        .map(|cluster| cluster.project_name.text())
        .collect();
    for project in plan.fleet.all::<Project>() {
        let is_somewhere = project.external.is(false)
            || project.clusters.is_set()
            || chosen.contains(project.name.text());
        if project.name.is_set() && !is_somewhere {
            let message = "this project has no clusters, so no Argo CD would have it";
            let help = "list its `clusters`, make it the `project` of a cluster or an environment, or say `external = true`";
            report.add(&project.owner, project.origin(), message, help);
        }
    }
}
