use argosmith_model::Value;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// Jobs could read a Secret with which ARC signs in to GitHub.
    ///
    /// Any workflow could then register runners of its own, and take other repositories' jobs and their secrets.
    /// A runner needs no credentials: ARC gives each one a token that works once.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", env_from = [github()], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", credentials = github(), ..standard())
    /// ```
    name = "exposed-credentials",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let mode = pool.placed.workload.kubernetes.get();
        let required = pool.runner()["env"].named("ACTIONS_RUNNER_REQUIRE_JOB_CONTAINER");
        let runs_jobs = match (mode, pool.written) {
            (Some(mode), _) => !mode.require_job_container.is(true),
            // The chart's mode sets it, unless the values do.
            (None, Some(_)) if required.is_null() => !pool.mode().starts_with("kubernetes"),
            (None, Some(_)) => required["value"] != "true",
            (None, None) => true,
        };
        let (pod, job) = (pool.pod(), &pool.job_pod["spec"]);
        // A job can have Docker mount whatever the daemon sees.
        let daemons = ["initContainers", "containers"].map(|list| pod[list].named("dind"));
        let in_pod = ([pool.runner()].into_iter().chain(daemons)).filter(|_| runs_jobs);
        let open = in_pod
            .map(|it| (pod, it))
            .chain([(job, job["containers"].named("$job"))]);
        for name in open.flat_map(|(pod, container)| secrets(pod, container)) {
            let Some(text) = name.as_str() else { continue };
            let (cluster, namespace) = pool.place();
            let used = (plan.secrets.uses).get(&(cluster.into(), namespace.into(), text.into()));
            if used.is_some_and(|it| it.signs_in_to_github.is_some())
                || pool.values["githubConfigSecret"] == text
            {
                let message = format!(
                    "`{text}` holds ARC's GitHub credentials, so every job could register runners and take other jobs"
                );
                report.add(
                    &pool.placed.owner,
                    name.origin,
                    message,
                    "give jobs a Secret of their own",
                );
            }
        }
    }
}

/// The names of the Secrets that a container can read.
fn secrets<'a>(pod: &'a Value, container: &'a Value) -> impl Iterator<Item = &'a Value> {
    let each = |list: &str| container[list].items().iter();
    let whole = each("envFrom").map(|it| &it["secretRef"]["name"]);
    let keys = each("env").map(|it| &it["valueFrom"]["secretKeyRef"]["name"]);
    let files = each("volumeMounts").flat_map(|mount| {
        let volume = pod["volumes"].named(mount["name"].text());
        let projected = volume["projected"]["sources"].items().iter();
        projected
            .map(|it| &it["secret"]["name"])
            .chain([&volume["secret"]["secretName"]])
    });
    whole.chain(keys).chain(files)
}
