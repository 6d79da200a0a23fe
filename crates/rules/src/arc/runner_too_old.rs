use argosmith_model::{Image, Version};
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// The runner's image lacks the hook of the pool's mode.
    ///
    /// Kubernetes mode without a work volume uses `k8s-novolume`, which came with runner 2.329.0. With an older
    /// one, every job that has a container fails.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", image = "ghcr.io/actions/actions-runner:2.328.0", kubernetes = kubernetes!(require_job_container = true), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", image = "ghcr.io/actions/actions-runner:latest", kubernetes = kubernetes!(require_job_container = true), ..standard())
    /// ```
    name = "runner-too-old",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in (plan.arc.pools.iter()).filter(|it| it.mode() == "kubernetes-novolume") {
        let (runner, image) = (pool.runner(), &pool.runner()["image"]);
        let tag = Image::parts(image.text()).1.unwrap_or_default();
        // An image of one's own is often tagged with the runner's version, and with more after it.
        let version = Version::parse(tag.split(['-', '_']).next().unwrap_or_default());
        if let Some((2, minor @ 200..329, patch)) = version
            && runner["env"]
                .named("ACTIONS_RUNNER_CONTAINER_HOOKS")
                .is_null()
        {
            let message = format!(
                "Kubernetes mode without a work volume needs runner 2.329.0; 2.{minor}.{patch} lacks its hook, so container jobs would fail"
            );
            report.add(
                &pool.placed.owner,
                image.origin,
                message,
                "use a newer image",
            );
        }
    }
}
