use std::collections::HashMap;

use argosmith_argocd::Via;
use argosmith_argocd::object::{sync_wave, written_wave};
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A pool's sync wave is not after its controller's.
    ///
    /// Its first sync fails for want of the CRDs. On teardown the controller may go first, and then nothing
    /// removes the pool's finalizers.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", set = standalone, app_annotations = [("argocd.argoproj.io/sync-wave", "-2")], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", set = standalone, ..standard())
    /// ```
    name = "pool-before-controller",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let sets = plan.deployment.objects_of("ApplicationSet");
    let sets: HashMap<_, _> = sets
        .map(|set| {
            (
                (&set.instance.name, set.object["metadata"]["name"].text()),
                &set.object,
            )
        })
        .collect();
    for pool in &plan.arc.pools {
        let Some(controller) = plan
            .arc
            .controllers
            .get(&pool.placed.cluster.name)
            .and_then(|controller| controller.application)
        else {
            continue;
        };
        let application = &plan.deployment.applications[pool.application];
        let synced = match &application.via {
            Via::Set(name) => sets
                .get(&(&application.instance.name, name.as_str()))
                .copied()
                .unwrap_or(&application.object),
            _ => &application.object,
        };
        let controller = &plan.deployment.applications[controller].object;
        let (own, controllers) = (sync_wave(synced), sync_wave(controller));
        if own <= controllers {
            let message = format!(
                "pools are in wave {own} and their controller in wave {controllers}, so the first sync may fail and a teardown may hang"
            );
            report.add(
                &pool.placed.owner,
                written_wave(synced)
                    .origin
                    .or(written_wave(controller).origin),
                message,
                "leave the waves as they are generated",
            );
        }
    }
}
