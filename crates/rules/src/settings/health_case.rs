use argosmith_lua::Assessment;
use argosmith_plan::Plan;
use argosmith_plan::settings::{Case, Check, IdleCase, Source};

use super::scripts::locate;
use crate::{Report, Survey};

rule! {
    /// A health check does not give one of its cases the health that the case expects, or the case
    /// has no object that the check would be run on.
    ///
    /// Argo CD would misjudge such an object: a sync wave would wait for ever, or go ahead too
    /// early.
    ///
    /// # Example
    /// ```rust
    /// health_check!(
    ///     group = "example.com",
    ///     kind = "Widget",
    ///     phases = phases!(healthy = ["Ready"]),
    ///     cases = [health_case!(
    ///         object = values!({ "status": { "phase": "Failed" } }),
    ///         expect = Health::Degraded,
    ///     )],
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// health_check!(
    ///     group = "example.com",
    ///     kind = "Widget",
    ///     phases = phases!(healthy = ["Ready"], degraded = ["Failed"]),
    ///     cases = [health_case!(
    ///         object = values!({ "status": { "phase": "Failed" } }),
    ///         expect = Health::Degraded,
    ///     )],
    /// )
    /// ```
    name = "health-case",
    level = Error,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    for case in &survey.plan.settings.idle_cases {
        let (message, help) = match &case.what {
            IdleCase::NoSubject => (
                "a case needs one object to run on".into(),
                "give either `object` or `file`",
            ),
            IdleCase::EmptyFile => (
                "this file holds no object, so the case would test nothing".into(),
                "save an object in it",
            ),
            IdleCase::NotAnObject(other) => (
                format!("this is {}, not an object", other.type_name()),
                "write a map, with fields such as `status`",
            ),
            IdleCase::OtherKind(kind, selector) => (
                format!(
                    "this is a `{kind}`, on which Argo CD would not run the check for `{selector}`"
                ),
                "correct the check's `group` and `kind`, or the object",
            ),
        };
        report.add(&case.owner, case.origin, message, help);
    }
    for (check, case, got) in &survey.scripts.failed {
        failed(survey.plan, check, case, got, report);
    }
}

fn failed(plan: &Plan, check: &Check, case: &Case, got: &Assessment, report: &mut Report<'_>) {
    let (expected, text) = if case.status == got.status {
        (
            &case.message,
            format!(
                "`{}` gets the message {:?}, not {}",
                case.name, got.message, case.message
            ),
        )
    } else {
        (
            &case.status,
            format!(
                "Argo CD would show `{}` as {} ({:?}), not as {}",
                case.name,
                got.status,
                got.message,
                case.status.text()
            ),
        )
    };
    let (origin, message) = locate(
        &check.script,
        expected.origin,
        got.line.filter(|_| check.source == Source::Written),
        text,
    );
    let help = format!(
        "correct the case, or the check at {}; `cargo xtask health` shows every case",
        plan.place(check.script.origin)
    );
    report.add(&check.owner, origin, message, help);
}
