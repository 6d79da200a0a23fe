use argosmith_plan::Plan;
use argosmith_plan::arc::Clash;

use crate::Report;

rule! {
    /// Two periods of a schedule overlap, or a period's minimum is above the maximum that it inherits.
    ///
    /// Overlapping periods would undo each other. With its minimum above its maximum, the listener does not
    /// start.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", schedule = schedule!(time_zone = "Europe/Berlin", periods = [
    ///     period!(days = "mon-fri", from = "08:00", to = "18:00", runners = 5..=10),
    ///     period!(days = "mon-fri", from = "17:00", to = "22:00", runners = 2..=10),
    /// ]), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", schedule = schedule!(time_zone = "Europe/Berlin", periods = [
    ///     period!(days = "mon-fri", from = "08:00", to = "18:00", runners = 5..=10),
    ///     period!(days = "mon-fri", from = "18:00", to = "22:00", runners = 2..=10),
    /// ]), ..standard())
    /// ```
    name = "schedule-conflict",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for period in &plan.arc.clashes {
        let (message, help) = match period.what {
            Clash::AboveMaximum(min, max) => (
                format!(
                    "this period's minimum of {min} is above the pool's maximum of {max}, so the listener would not start"
                ),
                format!("give it a maximum too: `{min}..={min}`"),
            ),
            Clash::Overlaps(earlier) => (
                format!(
                    "this period overlaps the one at {}, so it is unclear which counts apply",
                    plan.place(earlier)
                ),
                "end one where the other starts".into(),
            ),
        };
        report.add(&period.owner, period.origin, message, help);
    }
}
