//! Kubernetes mode, and the template of the pod that its hook makes for each job.

use argosmith_model::arc::Kubernetes;
use argosmith_model::{Kind, Value, object};

use super::container::{self, offer, variable};
use super::pod::{Pod, WORK};
use super::scheduling::{amount, quantity, requests};
use super::security::{self, RUNNER_USER};
use super::{SCALE_SET_LABEL, account, placement, proxy, trust, volume};

/// The runner's variable with the path of that template.
pub const HOOK_TEMPLATE: &str = "ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE";

/// Sets the mode. Returns the template of a job's pod, or null if there is nothing to say about it.
pub(super) fn add(pod: &mut Pod<'_>, kubernetes: &Kubernetes) -> Value {
    pod.mode = object! {
        "type": "kubernetes",
        "kubernetesModeWorkVolumeClaim": kubernetes.work.get().map(volume::claim_spec),
    };
    let shares_volume = pod.work_is_claim();
    if !shares_volume {
        pod.mode.set(
            "type",
            Value::from("kubernetes-novolume").at(kubernetes.origin()),
        );
        // With no volume at all, the 0.13 charts render a null list, which the API server refuses.
        pod.add_work_volume();
    }
    let only_containers = kubernetes.require_job_container.is(true);
    if !only_containers {
        offer(
            &mut pod.env,
            variable("ACTIONS_RUNNER_REQUIRE_JOB_CONTAINER", "false"),
        );
    }
    let mut job_size = pod.resources.clone();
    pod.resources = match kubernetes.runner.get() {
        Some(runner) => container::resources(runner),
        None if only_containers => Value::NULL,
        // Devices are not doubled: the runner would hold them while the job's pod waits.
        None => container::without_devices(&job_size),
    };
    if kubernetes.chart_only.is(false) {
        return Value::NULL;
    }
    // The hook would look for the claim that is made for an ephemeral volume.
    let work = pod.volumes.iter().find(|it| it["name"] == "work");
    if let Some(claim) = work.and_then(|it| it["persistentVolumeClaim"].get("claimName")) {
        let name = variable("ACTIONS_RUNNER_CLAIM_NAME", claim);
        offer(&mut pod.env, name);
    }
    if shares_volume {
        let has_jobs_size = !only_containers && !kubernetes.runner.is_set();
        reserve(&mut pod.resources, &mut job_size, has_jobs_size);
    }
    let job = job_pod(pod, kubernetes, job_size, shares_volume);
    if !job.is_null() {
        let file = (
            HOOK_TEMPLATE,
            "template.yaml".to_owned(),
            argosmith_yaml::write(&job),
        );
        pod.add_files("job-pod", None, vec![file]);
    }
    job
}

/// Moves the job's requests to the runner, unless it has them already.
///
/// The hook puts the job's pod on the runner's node without the scheduler. So only the runner's
/// requests can hold room there, or have an autoscaler make some. The job keeps its limits.
fn reserve(runner: &mut Value, job: &mut Value, has_them: bool) {
    let requested = |size: &Value| {
        let container = object! { "resources": container::without_devices(size) };
        Value::map(requests(&container).cloned())
    };
    let own = requested(runner);
    for (resource, request) in requested(job).entries() {
        job.entry("requests").set(resource, "0");
        if has_them {
            continue;
        }
        let with_job = |value: &Value| match amount(value).zip(amount(request)) {
            Some((own, more)) => Value::from(quantity(resource, own + more)).at(request.origin),
            None => request.clone(),
        };
        let sum = with_job(&own[resource.as_str()]);
        runner.entry("requests").set(resource, sum);
        if let Some(limit) = runner["limits"].get(resource).map(with_job) {
            runner.entry("limits").set(resource, limit);
        }
    }
}

fn job_pod(pod: &Pod<'_>, kubernetes: &Kubernetes, size: Value, shares_volume: bool) -> Value {
    let pool = pod.pool;
    let (mut volumes, mut mounts) = volume::caches(pool);
    // The job sees the work folder and the tool cache where the runner's `ContainerInfo` maps them.
    for mount in &mut mounts {
        let path = &mount["mountPath"];
        if let Some(rest) = path
            .text()
            .strip_prefix(WORK)
            .filter(|it| it.starts_with('/'))
        {
            let mapped = Value::from(format!("/__w{rest}")).at(path.origin);
            mount.set("mountPath", mapped);
        }
    }
    if let Some(tools) = volume::tool_cache(pool) {
        mounts.push(container::mount(&tools["name"], "/__t"));
        volumes.push(tools);
    }
    let mut env = container::env(&kubernetes.job_env);
    for variable in pool.proxy.get().into_iter().flat_map(proxy::job_variables) {
        offer(&mut env, variable);
    }
    let mut container = object! {
        "name": "$job",
        "env": Value::from(env).non_empty(),
        "resources": size,
        "securityContext": security::restrictions(&pod.security),
        "volumeMounts": Value::from(mounts).non_empty(),
    };
    let mut spec = object! {
        "serviceAccountName": account::of_job(pool),
        "imagePullSecrets": container::references(&pool.pull_secrets),
        "securityContext": job_security(pod, shares_volume),
    };
    let mut lists = object! { "volumes": Value::from(volumes).non_empty() };
    trust::add_to_job(pod, &mut lists, &mut container, shares_volume);
    spec.set("initContainers", &lists["initContainers"]);
    spec.set(
        "containers",
        (container.entries().len() > 1).then_some([container]),
    );
    spec.set("volumes", &lists["volumes"]);
    let mut labels = account::pod_labels(pool, pool.identity.get());
    labels.set(
        SCALE_SET_LABEL,
        pool.network_policy.get().map(|_| &pool.name),
    );
    let metadata =
        object! { "labels": labels, "annotations": placement::annotations(pool) }.non_empty();
    let has_own_settings =
        !spec.entries().is_empty() || !metadata.is_null() || kubernetes.job_patch.is_set();
    placement::apply(pool, pod.os(), &mut spec);
    // A job that shares the runner's volume is put on the runner's node, without the scheduler.
    if !has_own_settings && (shares_volume || spec.entries().is_empty()) {
        return Value::NULL;
    }
    let mut job = object! { "metadata": metadata, "spec": spec };
    kubernetes.job_patch.apply(&mut job);
    job
}

/// The context of the job's pod, which replaces the hook's own.
fn job_security(pod: &Pod<'_>, shares_volume: bool) -> Value {
    let mut context = pod.pod_security.clone();
    // Most images would start as root, and be refused.
    if context["runAsNonRoot"] == true && context["runAsUser"].is_null() {
        context.set("runAsUser", pod.user());
    }
    let has_claims = volume::of_jobs(pod.pool).any(volume::comes_as_roots);
    if context["fsGroup"].is_null() && (has_claims || !context.is_null()) {
        match shares_volume {
            true => pod.add_group(&mut context),
            // The hook's own, for the files of its init container.
            false => {
                context.set("fsGroup", RUNNER_USER);
                context.set("fsGroupChangePolicy", volume::group_policy(pod.pool));
            }
        }
    }
    context
}
