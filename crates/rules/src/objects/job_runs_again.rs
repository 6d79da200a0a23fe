use argosmith_argocd::hook::{HOOK, is_hook};

use super::Inventory;
use crate::Report;

rule! {
    /// A Job that is no hook deletes itself when it has finished.
    ///
    /// Its app is then out of sync, and self-heal runs the Job again, for ever.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "batch/v1", "kind": "Job", "metadata": { "name": "seed" },
    ///         "spec": { "ttlSecondsAfterFinished": 60, "template": { "spec": {
    ///             "restartPolicy": "Never", "containers": [{ "name": "seed", "image": "acme/seed:1.0.0" }],
    ///         } } } }),
    /// ]),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "batch/v1", "kind": "Job", "metadata": { "name": "seed", "annotations": { "argocd.argoproj.io/hook": "Sync" } },
    ///         "spec": { "ttlSecondsAfterFinished": 60, "template": { "spec": {
    ///             "restartPolicy": "Never", "containers": [{ "name": "seed", "image": "acme/seed:1.0.0" }],
    ///         } } } }),
    /// ]),
    /// ```
    name = "job-runs-again",
    level = Warning,
    objects = check,
}

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for job in inventory.clusters().flat_map(|cluster| &cluster.held) {
        let (application, spec) = (job.application, &job.object["spec"]);
        let lifetime = match (job.group, job.kind) {
            ("batch", "Job") => &spec["ttlSecondsAfterFinished"],
            ("argoproj.io", "Workflow") => &spec["ttlStrategy"],
            _ => continue,
        };
        if lifetime.is_null() || is_hook(job.object) {
            continue;
        }
        let heals = application.object["spec"]["syncPolicy"]["automated"]["selfHeal"] == true;
        let effect = match heals && application.is_automated() {
            true => "self-heal would run it again and again",
            false => "its app would be out of sync from then on",
        };
        let message = format!("{job} deletes itself when it has finished, so {effect}");
        let help = format!("remove this, or make it a hook with the annotation `{HOOK}: Sync`");
        report.add(&application.owner, lifetime.origin, message, help);
    }
}
