use argosmith_plan::Plan;
use argosmith_plan::handover::RemarkKind;

use super::{application, remarks};
use crate::Report;

rule! {
    /// Helm or Kustomize fails on an app.
    ///
    /// A template fails, a `required` value is missing, or the values do not fit `values.schema.json`.
    /// Argo CD would show a ComparisonError and sync nothing of the app. `check --render` finds this.
    ///
    /// # Example
    /// ```rust,staged
    /// values = values!({ "replicaCount": "two" })
    /// ```
    ///
    /// # Fix
    /// ```rust,staged
    /// values = values!({ "replicaCount": 2 })
    /// ```
    name = "render-failed",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for (remark, kind, _) in remarks(plan) {
        let RemarkKind::Failed(said) = kind else {
            continue;
        };
        // An app that fails on each of its clusters says so once.
        let app = (plan.apps.apps.iter()).find(|app| app.application == remark.what.application);
        let name = app.map_or(application(plan, remark).name().text(), |app| {
            &app.placed.name
        });
        let message =
            format!("`{name}` cannot be rendered, so nothing of it would be synced: {said}");
        let help = "correct the values or the files that this names";
        report.add(&remark.owner, remark.origin, message, help);
    }
}
