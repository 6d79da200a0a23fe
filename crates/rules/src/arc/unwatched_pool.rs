use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A pool is outside the one namespace that its cluster's controller watches.
    ///
    /// It syncs, and nothing ever happens to it.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.14.2", watch_namespace = "runners"), ..ci()),
    /// runner_pool!(name = "linux", ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.14.2", watch_namespace = "runners"), ..ci()),
    /// runner_pool!(name = "linux", namespace = "runners", ..standard()),
    /// ```
    name = "unwatched-pool",
    level = Error,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let Some(controller) = plan.arc.controllers.get(&pool.placed.cluster.name) else {
            continue;
        };
        let watched = controller.values["flags"]["watchSingleNamespace"].text();
        let namespace = pool.values["namespaceOverride"]
            .clone()
            .or(&pool.placed.workload.namespace);
        if !watched.is_empty() && !namespace.is_null() && namespace != watched {
            let message = format!(
                "the controller of `{}` watches only `{watched}`, so a pool in `{}` would never get a runner",
                controller.cluster.name,
                namespace.text()
            );
            report.add(
                &pool.placed.owner,
                namespace.origin,
                message,
                format!(
                    "move the pool there, or remove `{}`",
                    report.advice("watch_namespace", "watchSingleNamespace")
                ),
            );
        }
    }
}
