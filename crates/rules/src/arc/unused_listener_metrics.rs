use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A pool chooses its listener's metrics while the controller has metrics turned off.
    ///
    /// The listener then serves none.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", patch = patch!(values = values!({ "listenerMetrics": { "gauges": { "gha_idle_runners": { "labels": ["name"] } } } })), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.14.2", metrics = true), ..ci()),
    /// runner_pool!(name = "linux", patch = patch!(values = values!({ "listenerMetrics": { "gauges": { "gha_idle_runners": { "labels": ["name"] } } } })), ..standard()),
    /// ```
    name = "unused-listener-metrics",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in plan
        .arc
        .pools
        .iter()
        .filter(|pool| !pool.values["listenerMetrics"].is_null())
    {
        if plan
            .arc
            .controllers
            .get(&pool.placed.cluster.name)
            .is_some_and(|controller| !controller.has_metrics())
        {
            let message =
                "the controller has metrics turned off, so the listener would serve none of these";
            report.add(
                &pool.placed.owner,
                pool.values["listenerMetrics"].origin,
                message,
                report.advice(
                    "add `metrics = true` to the cluster's `arc!`",
                    "set `metrics` in the controller's values",
                ),
            );
        }
    }
}
