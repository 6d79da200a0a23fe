use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A patch leaves a pool with runner counts that the chart cannot use.
    ///
    /// The chart fails to render on a negative count or a minimum above the maximum, and drops a
    /// count that is not a number without a word.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", runners = 0..=10, patch = patch!(values = values!({ "minRunners": 20 })), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", runners = 20..=40, ..standard())
    /// ```
    name = "runner-counts",
    level = Error,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let help = report.advice(
        "remove the patch, and write `runners = MIN..=MAX`",
        "write whole numbers without quotes, and `minRunners` no higher than `maxRunners`",
    );
    for pool in &plan.arc.pools {
        let (min, max) = (&pool.values["minRunners"], &pool.values["maxRunners"]);
        for count in [min, max]
            .into_iter()
            .filter(|count| !count.is_null() && count.as_i64().is_none_or(|count| count < 0))
        {
            let message = format!(
                "{count} is not a count of runners, so the chart would drop it or fail to render"
            );
            report.add(&pool.placed.owner, count.origin, message, &help);
        }
        if min
            .as_i64()
            .zip(max.as_i64())
            .is_some_and(|(min, max)| min > max && max >= 0)
        {
            let patched = if min.origin == pool.placed.workload.runners.origin() {
                max
            } else {
                min
            };
            let message = format!(
                "the minimum of {min} runners is above the maximum of {max}, so the chart would fail to render"
            );
            report.add(&pool.placed.owner, patched.origin, message, &help);
        }
    }
}
