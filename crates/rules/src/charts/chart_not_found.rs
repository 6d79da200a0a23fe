use argosmith_plan::Plan;
use argosmith_plan::handover::RemarkKind;

use super::remarks;
use crate::Report;

rule! {
    /// A chart's repository lacks the chart, or that version of it.
    ///
    /// Argo CD could not render the app, and would leave it as it is. `check --render` finds this. A
    /// repository that does not answer is no finding, but a failure to run.
    ///
    /// # Example
    /// ```rust,staged
    /// helm!(repo = "https://kedacore.github.io/charts", chart = "keda", version = "2.19.7")
    /// ```
    ///
    /// # Fix
    /// ```rust,staged
    /// helm!(repo = "https://kedacore.github.io/charts", chart = "keda", version = "2.19.0")
    /// ```
    name = "chart-not-found",
    level = Error,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for (remark, kind, _) in remarks(plan) {
        let RemarkKind::NoChart(chart) = kind else {
            continue;
        };
        let message = format!("there is no chart {chart}, so Argo CD could not render this app");
        let help = "correct the name or the version: `helm search repo --versions` lists those of a repository";
        report.add(&remark.owner, remark.origin, message, help);
    }
}
