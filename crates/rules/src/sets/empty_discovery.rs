use argosmith_plan::Plan;
use argosmith_plan::sets::{Pattern, Searched};

use crate::Report;

rule! {
    /// A discovered folder is missing or has no entries, or a pattern in `include` matches none.
    ///
    /// After a misspelt or moved folder, Argo CD would delete every app that it held. Allow this
    /// rule while a folder is meant to be empty.
    ///
    /// # Example
    /// ```rust
    /// discovery!(path = "app", template = app!(clusters = [ci()]))
    /// ```
    /// ```yaml apps/web.yaml
    /// repo: https://charts.example.com
    /// chart: web
    /// version: 1.2.3
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// discovery!(path = "apps", template = app!(clusters = [ci()]))
    /// ```
    /// ```yaml apps/web.yaml
    /// repo: https://charts.example.com
    /// chart: web
    /// version: 1.2.3
    /// ```
    name = "empty-discovery",
    level = Error,
    allowable = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for Searched {
        discovery,
        folder,
        entries,
    } in plan.sets.searched.iter().filter(|one| one.folder != ".")
    {
        if entries.is_empty() {
            let message = format!(
                "{folder}/ has no subfolder and no YAML file, so it gives no app, and any that it gave are deleted"
            );
            let help = "the path starts at the folder that holds config/ and manifests/";
            report.add(&discovery.owner, discovery.path.origin(), message, help);
            continue;
        }
        for written in discovery.include.items() {
            let pattern = Pattern::new(written);
            if pattern.is_valid() && !entries.iter().any(|entry| pattern.matches(entry)) {
                let message = format!(
                    "`{}` matches nothing in {folder}/, so it gives no app, and any that it gave are deleted",
                    written.value
                );
                report.add(
                    &discovery.owner,
                    written.origin,
                    message,
                    "correct or remove the pattern",
                );
            }
        }
    }
}
