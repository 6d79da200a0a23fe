use argosmith_model::arc::Kubernetes;
use argosmith_model::review::containers;
use argosmith_model::{Image, Kind, Setting};
use argosmith_plan::Plan;
use argosmith_plan::arc::{HOOK_TEMPLATE, Pool, is_rootless};

use super::pods::runners;
use crate::Report;

rule! {
    /// A pool's pod does not suit its container mode.
    ///
    /// The chart's own Docker mode drops a container named `dind` without a word, and an init container of
    /// that name makes the pod invalid. Kubernetes mode cannot start a job without a work volume on a claim.
    /// A `daemon` that you define leaves nothing for the other fields of `docker!` to act on, nor does
    /// `chart_only` or a hook template of your own for the job's pod. A job's pod cannot reach BuildKit, and a
    /// rootless daemon needs its own image and a runner that is not root.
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
    plain = true,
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
                report.advice(
                    "set the daemon's `image`, `args` and size in `docker!`",
                    "remove this container; or remove `containerMode`, and write out the whole pod",
                ),
            );
        }
        let work = pool.pod()["volumes"].named("work");
        let on_claim = !(work["ephemeral"].is_null() && work["persistentVolumeClaim"].is_null());
        if pool.mode() == "kubernetes"
            && !on_claim
            && (!work.is_null() || mode["kubernetesModeWorkVolumeClaim"].is_null())
        {
            let message = "in Kubernetes mode a job's pod mounts the runner's work claim, and there would be none";
            let help = report.advice("give `kubernetes!` a `work = ephemeral_claim!(size = \"10Gi\")`, and the pool no other volume named `work`", "add `containerMode.kubernetesModeWorkVolumeClaim`, and give the pod no other volume named `work`");
            report.add(owner, work.origin.or(mode["type"].origin), message, help);
        }
        check_settings(pool, report);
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

fn check_settings(pool: &Pool, report: &mut Report<'_>) {
    let (owner, typed) = (&pool.placed.owner, &pool.placed.workload);
    if let Some(docker) = typed.docker.get().filter(|it| !it.daemon.is_set()) {
        let (name, tag, _) = Image::parts(docker.image.text());
        let says_rootless = tag.map(|tag| tag.contains("rootless"));
        if name.rsplit('/').next() == Some("docker") && says_rootless == Some(!is_rootless(docker))
        {
            let message = "`rootless` and this image disagree, so the daemon would not start";
            report.add(
                owner,
                docker.image.origin(),
                message,
                "use a tag with `dind-rootless` for a rootless daemon, and only then",
            );
        }
        let user = runners(pool, "runAsUser");
        if is_rootless(docker) && *user == 0 {
            let message = "a rootless daemon runs as the runner's user, which here is root";
            report.add(owner, user.origin, message, "use the user 1001");
        }
    }
    let Some(mode) = typed.kubernetes.get() else {
        return;
    };
    if let Some(origin) = typed
        .given_at("buildkit")
        .filter(|_| mode.require_job_container.is(true))
    {
        let message =
            "every job runs in a pod of its own, from which this daemon cannot be reached";
        report.add(
            owner,
            origin,
            message,
            "build in a pool without `kubernetes`",
        );
    }
    check_template(pool, mode, report);
}

/// What only our template can bring to the job's pod is lost where the pool has its own.
fn check_template(pool: &Pool, mode: &Kubernetes, report: &mut Report<'_>) {
    let (owner, typed) = (&pool.placed.owner, &pool.placed.workload);
    let of_mode = |field: &'static str| (field, mode.given_at(field));
    let of_pool = |field: &'static str| (field, typed.given_at(field));
    let mut lost = vec![of_mode("job_env")];
    lost.extend(["identity", "network_policy", "tool_cache"].map(of_pool));
    let (cause, help) = if mode.chart_only.is(false) {
        lost.extend(["job_patch", "job_service_account"].map(of_mode));
        lost.push(of_pool("gpus"));
        if mode.require_job_container.is(true) || mode.runner.is_set() {
            lost.extend(["cpu", "cpu_limit", "memory", "memory_limit"].map(of_pool));
        }
        let help = "remove `chart_only`, and any template of your own";
        ("chart_only", help)
    } else if typed.env.entry(HOOK_TEMPLATE).is_some() {
        let help = "remove that variable, and put what your template says in `job_patch`";
        (HOOK_TEMPLATE, help)
    } else {
        return;
    };
    for (field, origin) in lost {
        if let Some(origin) = origin {
            let message = format!("with `{cause}`, `{field}` would not reach the job's pod");
            report.add(owner, origin, message, help);
        }
    }
}
