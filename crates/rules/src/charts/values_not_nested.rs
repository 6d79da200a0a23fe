use argosmith_plan::Plan;
use argosmith_plan::handover::RemarkKind;

use super::remarks;
use crate::Report;

rule! {
    /// A value is meant for a chart's dependency, and is not under that dependency's name.
    ///
    /// Helm hands a dependency only what is under its name or alias, and `global`. The dependency runs
    /// with its default. `check --render` finds this, in a wrapper's own `values.yaml` too.
    ///
    /// # Example
    /// ```rust,staged
    /// values = values!({ "search": { "enabled": false } })
    /// ```
    ///
    /// # Fix
    /// ```rust,staged
    /// values = values!({ "store": { "search": { "enabled": false } } })
    /// ```
    name = "values-not-nested",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for (remark, kind, path) in remarks(plan) {
        let RemarkKind::NotNested(dependency) = kind else {
            continue;
        };
        let message = format!(
            "`{path}` has no effect: the chart does not read it, and its dependency `{dependency}` never sees it"
        );
        let help = format!("move it to `{dependency}.{path}`");
        report.add(&remark.owner, remark.origin, message, help);
    }
}
