use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A pool has GPUs or other devices that jobs' containers may not get.
    ///
    /// A device goes to one container. With `docker` that is the runner, so nothing that the daemon starts has
    /// it; allow this if only plain steps use it. In Kubernetes mode with `work`, the job's pod must share the
    /// runner's node, and nothing keeps a device free there.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", gpus = 1, docker = docker!(), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", gpus = 1, kubernetes = kubernetes!(require_job_container = true), ..standard())
    /// ```
    name = "unreachable-device",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let typed = &pool.placed.workload;
        let (container, effect) = match pool.mode() {
            "kubernetes" => (
                pool.job_pod["spec"]["containers"].named("$job"),
                "the job's pod must share the runner's node, and would fail if that has none free",
            ),
            _ if typed.docker.get().is_some_and(|it| !it.daemon.is_set()) => (
                pool.runner(),
                "only the runner gets it, so a job's `container` and `docker run` would have none",
            ),
            _ => continue,
        };
        let limits = container["resources"]["limits"].entries().iter();
        for (name, count) in limits.filter(|(name, _)| name.contains('/')) {
            let help =
                "use `kubernetes!` without `work`, which schedules the job's pod with its devices";
            report.add(
                &pool.placed.owner,
                count.origin,
                format!("the pool asks for `{name}`, but {effect}"),
                help,
            );
        }
    }
}
