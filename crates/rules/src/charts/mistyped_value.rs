use argosmith_plan::Plan;
use argosmith_plan::handover::RemarkKind;

use super::remarks;
use crate::Report;

rule! {
    /// A chart takes a value for another, because it has the wrong type.
    ///
    /// To a template the text `"false"` is true, and `int` makes 0 of a word. `check --render` reports a
    /// value whose type is not that of its default, if rendering shows that it is misread.
    ///
    /// # Example
    /// ```rust,staged
    /// values = values!({ "ingress": { "enabled": "false" } })
    /// ```
    ///
    /// # Fix
    /// ```rust,staged
    /// values = values!({ "ingress": { "enabled": false } })
    /// ```
    name = "mistyped-value",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for (remark, kind, path) in remarks(plan) {
        let RemarkKind::Mistyped(wanted, taken_for) = kind else {
            continue;
        };
        let message = format!("`{path}` is not {wanted}, and the chart takes it for {taken_for}");
        let help = format!("write it as {wanted}");
        report.add(&remark.owner, remark.origin, message, help);
    }
}
