use argosmith_model::review::containers;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// The runner is told to wait for Docker, and its pod has none.
    ///
    /// `run.sh` sits out the whole time before each runner registers, so every job starts that much later.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", env = [("RUNNER_WAIT_FOR_DOCKER_IN_SECONDS", "120")], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", docker = docker!(), ..standard())
    /// ```
    name = "docker-never-ready",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let env = &pool.runner()["env"];
        let wait = &env.named("RUNNER_WAIT_FOR_DOCKER_IN_SECONDS")["value"];
        let Ok(seconds @ 1..) = wait.text().parse::<u32>() else {
            continue;
        };
        // Any other container may be a daemon, and any path of the node its socket.
        let may_have_one = pool.mode() == "dind"
            || !env.named("DOCKER_HOST").is_null()
            || pool.runner()["securityContext"]["privileged"] == true
            || containers(pool.pod()).nth(1).is_some()
            || (pool.pod()["volumes"].items().iter()).any(|it| !it["hostPath"].is_null());
        if !may_have_one {
            let message = format!(
                "the pod has no Docker, so each runner would wait {seconds} seconds before it takes a job"
            );
            report.add(
                &pool.placed.owner,
                wait.origin,
                message,
                report.advice(
                    "remove this, or add `docker = docker!()`",
                    "remove this, or set `containerMode.type` to `dind`",
                ),
            );
        }
    }
}
