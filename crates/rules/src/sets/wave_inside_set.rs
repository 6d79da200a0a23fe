use std::collections::HashMap;

use argosmith_argocd::Via;
use argosmith_plan::Plan;

use super::wave_of;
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
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let mut firsts = HashMap::new();
    for application in &plan.deployment.applications {
        let Via::Set(set) = &application.via else {
            continue;
        };
        let first = *firsts
            .entry((&application.instance.name, set))
            .or_insert(application);
        if wave_of(&first.object) != wave_of(&application.object) {
            let ordered = if wave_of(&application.object).is_null() {
                first
            } else {
                application
            };
            report.add(
                &ordered.owner,
                wave_of(&ordered.object).origin,
                format!("the set `{set}` creates its Applications all at once, so this wave would order nothing"),
                "take the Application out of the set, or put it in a set with a later wave",
            );
        }
    }
}
