use argosmith_model::review::containers;
use argosmith_model::{Image, Value};
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// Of the runner's image and the Docker daemon's, one floats and the other is pinned.
    ///
    /// The runner's image holds the Docker client. One day the two no longer share an API version, and every
    /// `docker` command fails, with no change in Git. The default daemon is not judged, nor a pool that
    /// sets `DOCKER_API_VERSION`.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", image = "ghcr.io/actions/actions-runner:latest", docker = docker!(image = "docker:24-dind"), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", image = "ghcr.io/actions/actions-runner:latest", docker = docker!(image = "docker:dind"), ..standard())
    /// ```
    name = "docker-image-skew",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in plan
        .arc
        .pools
        .iter()
        .filter(|pool| pool.runner()["env"].named("DOCKER_API_VERSION").is_null())
    {
        let runner = &pool.runner()["image"];
        let daemons = containers(pool.pod()).filter(|container| {
            container["name"] == "dind" || container["image"].text().contains("dind")
        });
        for daemon in daemons
            .map(|daemon| &daemon["image"])
            .filter(|image| !image.origin.is_none() && !runner.is_null())
        {
            if floats(runner) != floats(daemon) {
                let (floating, pinned) = if floats(runner) {
                    (runner, daemon)
                } else {
                    (daemon, runner)
                };
                let message = format!(
                    "this image floats while `{}` is pinned, so one day Docker's client and daemon will not agree on an API version",
                    pinned.text()
                );
                report.add(
                    &pool.placed.owner,
                    floating.origin,
                    message,
                    "let both float; or pin both, and bump them at least monthly",
                );
            }
        }
    }
}

/// A tag with no number in it, such as `latest` or `dind`, moves on.
fn floats(image: &Value) -> bool {
    let (_, tag, digest) = Image::parts(image.text());
    digest.is_none()
        && !tag
            .unwrap_or_default()
            .contains(|c: char| c.is_ascii_digit())
}
