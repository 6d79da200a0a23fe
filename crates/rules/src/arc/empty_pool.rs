use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A pool's maximum is zero at all times, and it is not drained.
    ///
    /// It accepts jobs and never starts a runner for them.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", runners = 0..=0, ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", drained = true, ..standard())
    /// ```
    name = "empty-pool",
    level = Warning,
    yields_to = ["runner-counts"],
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in plan
        .arc
        .pools
        .iter()
        .filter(|pool| pool.peak == Some(0) && !pool.drained)
    {
        let message = "this pool never has a runner, so its jobs would queue";
        report.add(
            &pool.placed.owner,
            pool.values["maxRunners"].origin,
            message,
            report.advice(
                "raise the maximum, or say `drained = true` if that is meant",
                "raise it, or set `minRunners` to 0 too if the pool is meant to be drained",
            ),
        );
    }
}
