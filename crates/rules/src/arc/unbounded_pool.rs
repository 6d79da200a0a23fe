use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A pool has no maximum.
    ///
    /// One large matrix or a runaway workflow then starts as many runners as it has jobs, and takes the
    /// cluster or its bill with it.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", runners = 2.., ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", runners = 2..=50, ..standard())
    /// ```
    name = "unbounded-pool",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in plan
        .arc
        .pools
        .iter()
        .filter(|pool| pool.values["maxRunners"].is_null())
    {
        let message =
            "this pool has no maximum, so a burst of jobs would start runners without limit";
        report.add(
            &pool.placed.owner,
            pool.placed.workload.runners.origin(),
            message,
            report.advice("give both bounds: `runners = 0..=20`", "set `maxRunners`"),
        );
    }
}
