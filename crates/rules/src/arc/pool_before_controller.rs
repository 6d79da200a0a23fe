use std::collections::HashMap;

use argosmith_argocd::Via;
use argosmith_argocd::object::WAVE;
use argosmith_model::Value;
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
    let annotation = |object: &Value| object["metadata"]["annotations"][WAVE].clone();
    let number = |wave: &Value| wave.text().trim().parse::<i64>().unwrap_or(0);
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
        let (own, controllers) = (
            annotation(synced),
            annotation(&plan.deployment.applications[controller].object),
        );
        if number(&own) <= number(&controllers) {
            let message = format!(
                "pools are in wave {} and their controller in wave {}, so the first sync may fail and a teardown may hang",
                number(&own),
                number(&controllers)
            );
            report.add(
                &pool.placed.owner,
                own.origin.or(controllers.origin),
                message,
                "leave the waves as they are generated",
            );
        }
    }
}
