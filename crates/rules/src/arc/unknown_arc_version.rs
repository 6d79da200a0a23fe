use argosmith_plan::arc::Release;

use crate::{Report, Survey};

rule! {
    /// A cluster's version of ARC is older than 0.11, or newer than any that this tool knows.
    ///
    /// Both still generate. Before 0.11 the chart cannot order a pool's deletion, so removing one can hang.
    /// A newer version is treated as the last known one. On 0.15, whose charts are known in part, this
    /// also names a patch's key that they may not read.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.9.3"), ..ci()),
    /// runner_pool!(name = "linux", ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.14.2"), ..ci()),
    /// runner_pool!(name = "linux", ..standard()),
    /// ```
    name = "unknown-arc-version",
    level = Warning,
    plain = true,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    // Of a release that is not known at all, that is said once.
    for one in survey
        .mismatches
        .iter()
        .filter(|one| one.may_be_new() && !one.version.is_unknown())
    {
        let (path, version) = (&one.path, one.version);
        let message =
            format!("not every value of ARC {version} is known, so `{path}` may have no effect");
        let help = "look it up in the chart's values.yaml, and allow this if it is there";
        report.add(one.owner, one.origin, message, help);
    }
    for controller in survey.plan.arc.controllers.values() {
        let version = controller.version;
        let (message, help) = if version < Release::OLDEST {
            let message = format!(
                "ARC {version} cannot order a pool's deletion, so removing one may hang on its finalizers"
            );
            (
                message,
                format!(
                    "upgrade to {} or later: drain, bump, undrain",
                    Release::OLDEST
                ),
            )
        } else if version.is_unknown() {
            let message = format!(
                "ARC {version} is newer than this tool knows, so it is checked as if it were {}",
                Release::NEWEST
            );
            (
                message,
                "update Argosmith, or read ARC's release notes for changes to its values".into(),
            )
        } else {
            continue;
        };
        report.add(
            &controller.cluster.owner,
            controller.arc.version.origin(),
            message,
            help,
        );
    }
}
