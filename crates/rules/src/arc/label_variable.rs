use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A variable tries to give a pool's runners labels.
    ///
    /// A scale set's runners ignore it, so a job that asks for those labels queues for ever.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", env = [("RUNNER_LABELS", "docker")], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", labels = ["docker"], ..standard())
    /// ```
    name = "label-variable",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let names = pool.runner()["env"]
            .items()
            .iter()
            .map(|variable| &variable["name"]);
        for name in names.filter(|name| {
            matches!(
                name.text(),
                "RUNNER_LABELS" | "ACTIONS_RUNNER_LABELS" | "ACTIONS_RUNNER_INPUT_LABELS"
            )
        }) {
            let message = format!(
                "a scale set's runners ignore `{}`, so jobs that ask for these labels would queue for ever",
                name.text()
            );
            report.add(
                &pool.placed.owner,
                name.origin,
                message,
                format!(
                    "use the pool's `{}`, which need ARC 0.14",
                    report.advice("labels", "scaleSetLabels")
                ),
            );
        }
    }
}
