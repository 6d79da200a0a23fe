use argosmith_plan::Plan;
use argosmith_plan::handover::RemarkKind;

use super::misspelt_value::is_misspelt;
use super::remarks;
use crate::Report;

rule! {
    /// A chart and its subcharts never read a value.
    ///
    /// Helm takes any key, so a wrong one leaves the default in force. A value counts as unknown if
    /// no `values.yaml` has it as a default or in a comment, no template names it, and the chart renders
    /// the same without it. `check --render` finds this.
    ///
    /// # Example
    /// ```rust,staged
    /// values = values!({ "instances": 3 })
    /// ```
    ///
    /// # Fix
    /// ```rust,staged
    /// values = values!({ "replicaCount": 3 })
    /// ```
    name = "unknown-value",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for (remark, kind, path) in remarks(plan) {
        let RemarkKind::Unread(nearest) = kind else {
            continue;
        };
        let message = format!("the chart does not know the value `{path}`, so it has no effect");
        let help = match nearest {
            Some(key) if is_misspelt(&path, key) => continue,
            Some(key) => format!("did you mean `{key}`?"),
            None if report.is_plain => "remove it".into(),
            None => format!("remove it, or add `extra_keys = [{path:?}]` to `helm!`"),
        };
        report.add(&remark.owner, remark.origin, message, help);
    }
}
