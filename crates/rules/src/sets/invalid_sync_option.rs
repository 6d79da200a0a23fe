use argosmith_argocd::Deployment;
use argosmith_model::nearest;

use super::{applications, known};
use crate::Report;

rule! {
    /// A sync option is one that Argo CD does not read on an Application, or contradicts another.
    ///
    /// Argo CD compares options as exact strings and silently ignores the rest. `Force=true` works
    /// only as an annotation on an object. Allow this rule for an option that a newer Argo CD has
    /// added.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(
    ///     name = "linux",
    ///     patch = patch!(application = values!({ "spec": { "syncPolicy": { "syncOptions": ["ServerSideApply=True"] } } })),
    ///     ..standard()
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", sync = sync!(server_side_apply = true), ..standard())
    /// ```
    name = "invalid-sync-option",
    level = Error,
    allowable = true,
    deployment = check,
}

const SWITCH: &[&str] = &["true", "false"];
const GUARD: &[&str] = &["true", "false", "confirm"];

/// Each option and its values. A value that restates the default is ignored, and harmless.
const OPTIONS: [(&str, &[&str]); 13] = [
    ("ApplyOutOfSyncOnly", SWITCH),
    ("ClientSideApplyMigration", SWITCH),
    ("CreateNamespace", SWITCH),
    ("Delete", GUARD),
    ("FailOnSharedResource", SWITCH),
    ("Prune", GUARD),
    ("PruneLast", SWITCH),
    (
        "PrunePropagationPolicy",
        &["foreground", "background", "orphan"],
    ),
    ("Replace", SWITCH),
    ("RespectIgnoreDifferences", SWITCH),
    ("ServerSideApply", SWITCH),
    ("SkipDryRunOnMissingResource", SWITCH),
    ("Validate", SWITCH),
];

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for application in applications(deployment) {
        let mut earlier = Vec::new();
        for option in application.object["spec"]["syncPolicy"]["syncOptions"].items() {
            let Some(text) = known(option) else { continue };
            let (key, value) = text.split_once('=').unwrap_or((text, ""));
            if let Some((fault, help)) = fault(key, value, &earlier) {
                report.add(
                    &application.owner,
                    option.origin,
                    format!("`{text}` {fault}"),
                    help,
                );
            }
            earlier.push((key, value));
        }
    }
}

fn fault(key: &str, value: &str, earlier: &[(&str, &str)]) -> Option<(String, String)> {
    let ignored =
        || "is not a sync option of an Application, so Argo CD would ignore it".to_owned();
    let Some((_, values)) = OPTIONS.iter().find(|(name, _)| *name == key) else {
        let help = match nearest(key, OPTIONS.map(|(name, _)| name)) {
            _ if key == "Force" => "put it in the `argocd.argoproj.io/sync-options` annotation of the object that needs it".into(),
            _ if matches!(key, "ServerSideDiff" | "IncludeMutationWebhook") => "put it in the Application's `argocd.argoproj.io/compare-options` annotation".into(),
            Some(near) => format!("did you mean `{near}`?"),
            None => "remove it".into(),
        };
        return Some((ignored(), help));
    };
    if !values.contains(&value) {
        return Some((
            ignored(),
            format!("`{key}` takes `={}`", values.join("`, `=")),
        ));
    }
    // A sync that replaces does not apply.
    let excludes = |other: &str| {
        matches!(
            (key, other),
            ("Replace", "ServerSideApply") | ("ServerSideApply", "Replace")
        )
    };
    let clashes = |(other, its): &&(&str, &str)| {
        *other == key && *its != value || excludes(other) && *its == "true" && value == "true"
    };
    let (other, its) = earlier.iter().find(clashes)?;
    Some((
        format!("contradicts `{other}={its}`, so one of the two would have no effect"),
        "remove one".into(),
    ))
}
