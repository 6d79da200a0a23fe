//! A pool's pods as the API server will see them, with what the chart and the hook add.

use argosmith_model::{Value, object};
use argosmith_plan::arc::Pool;

/// The specs of the runner's pod and, in Kubernetes mode, of the job's.
pub(crate) fn pods(pool: &Pool) -> Vec<Value> {
    let mode = &pool.values["containerMode"]["type"];
    let origin = mode.origin.or(pool.values["containerMode"].origin);
    let added = |name: &str| object! { "name": Value::from(name).at(origin) }.at(origin);
    let mut runner = pool.pod().clone();
    if *mode == "dind" {
        let mut daemon = added("dind");
        let privileged = Value::from(true).at(origin);
        daemon.set("securityContext", object! { "privileged": privileged });
        let init = runner.entry("initContainers").items_mut();
        init.extend([added("init-dind-externals"), daemon]);
    }
    if !mode.text().starts_with("kubernetes") {
        return vec![runner];
    }
    // The template of a pool that brings its own is not known.
    let own = pool.placed.workload.kubernetes.get();
    if own.is_none_or(|own| own.chart_only.is(false)) {
        return vec![runner];
    }
    let mut job = pool.job_pod["spec"].clone();
    if job["containers"].named("$job").is_null() {
        job.entry("containers").items_mut().push(added("$job"));
    }
    if *mode == "kubernetes-novolume" && job["initContainers"].is_null() {
        job.set("initContainers", [added(HOOK_CONTAINER)]);
    }
    vec![runner, job]
}

/// The init container of a job's pod without a work volume, which no template can change.
pub(crate) const HOOK_CONTAINER: &str = "fs-init";

/// One setting of the runner's security context, or else of its pod's.
pub(super) fn runners<'a>(pool: &'a Pool, key: &str) -> &'a Value {
    let (own, pod) = (
        &pool.runner()["securityContext"],
        &pool.pod()["securityContext"],
    );
    argosmith_plan::arc::security::effective(own, pod, key)
}

/// The path of `run.sh`, if that is what starts the runner.
pub(super) fn run_script(pool: &Pool) -> Option<&Value> {
    Some(&pool.runner()["command"][0]).filter(|it| it.text().ends_with("/run.sh"))
}

/// Whether the pool can have two runners at once.
pub(crate) fn has_several(pool: &Pool) -> bool {
    pool.peak.is_none_or(|peak| peak > 1)
}
