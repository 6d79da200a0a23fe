use argosmith_model::Kind;
use argosmith_model::apps::Source;
use argosmith_plan::Plan;
use argosmith_plan::apps::{Unlocated, unlocated};

use crate::Report;

rule! {
    /// A `helm!` is neither a published chart nor a folder in Git, or mixes the two.
    ///
    /// Argo CD refuses the Application. A published chart has `repo`, `chart` and `version`; a chart
    /// in Git has `path`, and may have `repo` and `revision`.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "cache", clusters = [ci()], namespace = "cache", source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "cache"))
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "cache", clusters = [ci()], namespace = "cache", source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "cache", version = "2.1.0"))
    /// ```
    name = "chart-location",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for (owner, source) in plan.declared_sources() {
        let Source::Helm(chart) = source else {
            continue;
        };
        let (origin, fault) = match unlocated(chart) {
            None => continue,
            Some(Unlocated::Both) => (
                chart.chart.origin().or(chart.version.origin()),
                "has both a `path` and a published name or version".into(),
            ),
            Some(Unlocated::Lacks(field)) => {
                (chart.origin(), format!("has no `{field}` and no `path`"))
            }
            Some(Unlocated::Revision) => (
                chart.revision.origin(),
                "is published, and a `revision` is for one in Git".into(),
            ),
        };
        let message = format!("this chart {fault}, so Argo CD could not tell what to fetch");
        let help = "give `repo`, `chart` and `version` for a published chart, or `path` for one in Git; `unset` drops an inherited field";
        report.add(owner, origin, message, help);
    }
}
