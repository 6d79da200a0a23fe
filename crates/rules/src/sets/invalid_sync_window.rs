use std::collections::HashSet;

use argosmith_argocd::Deployment;
use argosmith_model::{Checked, Cron, Duration, TimeZone, invalid};

use crate::Report;

rule! {
    /// A sync window has a bad kind, schedule, duration or time zone, covers nothing, or is there
    /// twice.
    ///
    /// A window that cannot be read blocks the project's syncs, one that covers nothing never
    /// applies, and one with an unknown zone runs on UTC.
    ///
    /// # Example
    /// ```rust
    /// project!(
    ///     name = "team",
    ///     clusters = [ci()],
    ///     patch = patch!(project = values!({ "spec": { "syncWindows": [
    ///         { "kind": "deny", "schedule": "0 22 * * *", "duration": "8h" },
    ///     ] } })),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// project!(
    ///     name = "team",
    ///     clusters = [ci()],
    ///     sync_windows = [sync_window!(kind = WindowKind::Deny, schedule = "0 22 * * *", duration = "8h")],
    /// )
    /// ```
    name = "invalid-sync-window",
    level = Error,
    deployment = check,
}

const IDENTITY: [&str; 8] = [
    "kind",
    "schedule",
    "duration",
    "timeZone",
    "applications",
    "namespaces",
    "clusters",
    "andOperator",
];

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for project in deployment.objects_of("AppProject") {
        if report.is_incomplete(&project.owner) {
            continue;
        }
        let mut seen = HashSet::new();
        for window in project.object["spec"]["syncWindows"].items() {
            let checks = [
                ("kind", kind as fn(&str) -> Checked),
                ("schedule", Cron::CHECK),
                ("duration", Duration::CHECK),
                ("timeZone", zone),
            ];
            for (key, check) in checks {
                if let Err(fault) = check(window[key].text()) {
                    report.add(
                        &project.owner,
                        window[key].origin.or(window.origin),
                        fault.message,
                        fault.help,
                    );
                }
            }
            if ["applications", "namespaces", "clusters"]
                .iter()
                .all(|key| window[*key].items().is_empty())
            {
                let message = "this window covers no Application, namespace or cluster, so it would never apply";
                report.add(
                    &project.owner,
                    window.origin,
                    message,
                    r#"add `"applications": ["*"]`"#,
                );
            } else if !seen.insert(IDENTITY.map(|key| window[key].to_string())) {
                report.add(
                    &project.owner,
                    window.origin,
                    "this window is there twice, so Argo CD's API would refuse to edit the project",
                    "remove one",
                );
            }
        }
    }
}

fn kind(text: &str) -> Checked {
    match text {
        "allow" | "deny" => Ok(()),
        _ => invalid(
            format!("{text:?} is not a kind of window, so the window would never apply"),
            r#"write "allow" or "deny""#,
        ),
    }
}

fn zone(text: &str) -> Checked {
    if text.is_empty() {
        Ok(())
    } else {
        TimeZone::CHECK(text)
    }
}
