use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A patch leaves a pool's pod without a container named `runner`, or that without an image.
    ///
    /// The controller configures the container of that name. Without it no runner ever registers.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", patch = patch!(pod = values!({ "spec": { "containers": [{ "name": "runner", "image": null }] } })), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", image = "ghcr.io/acme/runner:latest", ..standard())
    /// ```
    name = "runner-container",
    level = Error,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in plan.arc.pools.iter().filter(|pool| {
        pool.written.is_some() || pool.is_patched() && pool.placed.workload.image.is_set()
    }) {
        if pool.runner()["image"].is_null() {
            let message = "the pod has no container named `runner` with an image, so no runner would ever register";
            report.add(
                &pool.placed.owner,
                pool.placed
                    .workload
                    .patch
                    .origin()
                    .or(pool.runner().origin)
                    .or(pool.pod()["containers"].origin),
                message,
                report.advice(
                    "leave the `runner` container and its image in place",
                    "name it `runner` and give it an `image`: this list replaces the chart's",
                ),
            );
        }
    }
}
