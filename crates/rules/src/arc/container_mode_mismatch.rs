use argosmith_model::Setting;
use argosmith_model::review::containers;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A pool's pod does not suit its container mode.
    ///
    /// The chart's own Docker mode drops a container named `dind` without a word, and an init container of
    /// that name makes the pod invalid. Kubernetes mode cannot start a job without a work volume on a claim.
    /// A `daemon` that you define leaves nothing for the other fields of `docker!` to act on.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", docker = docker!(), sidecars = [container!(name = "dind", image = "docker:28-dind")], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", docker = docker!(image = "docker:28-dind"), ..standard())
    /// ```
    name = "container-mode-mismatch",
    level = Error,
    allowable = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let (owner, mode) = (&pool.placed.owner, &pool.values["containerMode"]);
        let names = containers(pool.pod()).map(|container| &container["name"]);
        for name in names.filter(|name| {
            pool.mode() == "dind" && matches!(name.text(), "dind" | "init-dind-externals")
        }) {
            let message = format!(
                "the chart's Docker mode makes `{}` itself, so this one would be dropped or make the pod invalid",
                name.text()
            );
            report.add(
                owner,
                name.origin,
                message,
                "set the daemon's `image`, `args` and size in `docker!`",
            );
        }
        let work = pool.pod()["volumes"].named("work");
        let on_claim = !(work["ephemeral"].is_null() && work["persistentVolumeClaim"].is_null());
        if pool.mode() == "kubernetes"
            && !on_claim
            && (!work.is_null() || mode["kubernetesModeWorkVolumeClaim"].is_null())
        {
            let message = "in Kubernetes mode a job's pod mounts the runner's work claim, and there would be none";
            let help = "give `kubernetes!` a `work = ephemeral_claim!(size = \"10Gi\")`, and the pool no other volume named `work`";
            report.add(owner, work.origin.or(mode["type"].origin), message, help);
        }
        let docker = pool
            .placed
            .workload
            .docker
            .get()
            .filter(|docker| docker.daemon.is_set());
        for (field, value) in docker
            .map(Setting::export)
            .unwrap_or_default()
            .entries()
            .iter()
            .filter(|(field, _)| field != "daemon")
        {
            let message =
                format!("`daemon` is the whole container, so `{field}` would have no effect");
            report.add(
                owner,
                value.origin,
                message,
                "say it in `daemon`, and remove or `unset` it here",
            );
        }
    }
}
