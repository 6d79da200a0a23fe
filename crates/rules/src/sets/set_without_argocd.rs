use argosmith_model::sets::ApplicationSet;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// An ApplicationSet is `managed_by` a cluster that runs no Argo CD.
    ///
    /// A set is an object of one Argo CD. Its `destination` and its generators say where its
    /// Applications deploy to.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "edge", managed_by = ci()),
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = cluster!(name = "edge", managed_by = ci()),
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "edge", managed_by = ci()),
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    ///     destination = "edge",
    /// )
    /// ```
    name = "set-without-argocd",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for set in plan.fleet.all::<ApplicationSet>() {
        let home = plan.clusters.get(set.managed_by.text());
        if let Some(cluster) = home.filter(|cluster| !cluster.is_local()) {
            let message = format!(
                "`{}` runs no Argo CD, so it cannot hold a set",
                cluster.name
            );
            let help = format!(
                "name `{}`; `destination` says where the Applications deploy to",
                cluster.instance.name
            );
            report.add(&set.owner, set.managed_by.origin(), message, help);
        }
    }
}
