use std::collections::HashMap;

use argosmith_argocd::object::written_wave;
use argosmith_argocd::{Deployment, Via};

use crate::Report;

rule! {
    /// The Applications of one ApplicationSet are in different sync waves.
    ///
    /// A set creates all its Applications at once: waves order only what an Application syncs.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", ..standard()),
    /// runner_pool!(name = "large", app_annotations = [("argocd.argoproj.io/sync-wave", "2")], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ..standard()),
    /// runner_pool!(name = "large", ..standard())
    /// ```
    name = "wave-inside-set",
    level = Error,
    allowable = true,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    let mut firsts = HashMap::new();
    for application in &deployment.applications {
        let Via::Set(set) = &application.via else {
            continue;
        };
        let first = *firsts
            .entry((&application.instance.name, set))
            .or_insert(application);
        if written_wave(&first.object) != written_wave(&application.object) {
            let ordered = if written_wave(&application.object).is_null() {
                first
            } else {
                application
            };
            report.add(
                &ordered.owner,
                written_wave(&ordered.object).origin,
                format!("the set `{set}` creates its Applications all at once, so this wave would order nothing"),
                "take the Application out of the set, or put it in a set with a later wave",
            );
        }
    }
}
