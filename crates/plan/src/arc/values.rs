//! The Helm values of a pool, before patches.

use argosmith_argocd::object::WAVE;
use argosmith_model::arc::{Listener, Proxy, RunnerPool};
use argosmith_model::{Field, Url, Value, object};

use super::pool::SCALE_SET_WAVE;
use super::{Controller, Release, account, container, placement};

pub(super) fn values(
    pool: &RunnerPool,
    controller: Option<&Controller>,
    mode: Value,
    template: Value,
) -> Value {
    let release = controller.map_or(Release::NEWEST, |controller| controller.version);
    let runners = pool.runners.get();
    let count = |count: Option<i64>| Value::from(count).at(pool.runners.origin());
    // From 0.12 the listener has a default set.
    let needs_metrics =
        release == Release(0, 11, 0) && controller.is_some_and(Controller::has_metrics);
    // On removal the scale set then goes first, while the Role that its finalizer needs still stands.
    let mut metadata = object! { "autoscalingRunnerSet": object! { "annotations": Value::map([(WAVE, SCALE_SET_WAVE)]) } };
    if let Some((account, annotations)) = account::chart_metadata(pool) {
        metadata.set(account, annotations);
    }
    let tls = pool.ca_certificate.get().map(|ca| {
        object! {
            "certificateFrom": object! { "configMapKeyRef": object! { "name": &ca.config_map, "key": &ca.key } },
            "runnerMountPath": "/usr/local/share/ca-certificates/",
        }
    });
    object! {
        "githubConfigUrl": &pool.github,
        "githubConfigSecret": container::secret_name(&pool.credentials),
        "runnerScaleSetName": &pool.name,
        "runnerGroup": &pool.runner_group,
        "scaleSetLabels": pool.labels.value().non_empty(),
        "minRunners": count(runners.map(|runners| runners.min())),
        "maxRunners": count(runners.and_then(|runners| runners.max())),
        "controllerServiceAccount": controller.map(Controller::service_account),
        "githubServerTLS": tls,
        "proxy": pool.proxy.get().map(proxy),
        "resourceMeta": (release >= Release::OLDEST).then_some(metadata),
        "containerMode": mode,
        "listenerTemplate": pool.listener.get().map(|it| listener(pool, it)),
        "listenerMetrics": needs_metrics.then(listener_metrics),
        "template": template,
    }
}

fn proxy(proxy: &Proxy) -> Value {
    let server = |url: &Field<Url>| {
        url.is_set()
            .then(|| object! { "url": url, "credentialSecretRef": container::secret_name(&proxy.credentials) })
    };
    object! { "http": server(&proxy.http), "https": server(&proxy.https), "noProxy": proxy.no_proxy.value().non_empty() }.non_empty()
}

fn listener(pool: &RunnerPool, listener: &Listener) -> Value {
    // Its own selector replaces the controller's, which asks for Linux.
    let linux = (listener.node_selector.is_set() && placement::is_windows(pool)).then_some("linux");
    object! {
        "metadata": object! { "annotations": listener.pod_annotations.value().non_empty() }.non_empty(),
        "spec": object! {
            // The CRD demands the list, and a container of any other name would be a sidecar.
            "containers": [object! { "name": "listener", "resources": container::resources(listener) }],
            "nodeSelector": placement::selector(listener.node_selector.value(), linux),
            "tolerations": placement::tolerations(&listener.tolerations),
            "priorityClassName": &listener.priority_class,
        },
    }
}

/// Every metric that the 0.11 listener has, with the labels that it fills in.
fn listener_metrics() -> Value {
    let metrics = |names: &[&str], labels: &[&[&str]]| {
        Value::map(
            names
                .iter()
                .map(|name| (format!("gha_{name}"), object! { "labels": labels.concat() })),
        )
    };
    let (scope, job) = (
        &["repository", "organization", "enterprise"][..],
        &["job_name", "event_name"][..],
    );
    let by_job = |started, completed| {
        let mut both = metrics(&[started], &[scope, job]);
        both.merge(&metrics(&[completed], &[scope, job, &["job_result"]]));
        both
    };
    let gauges = [
        "assigned_jobs",
        "running_jobs",
        "registered_runners",
        "busy_runners",
        "min_runners",
        "max_runners",
        "desired_runners",
        "idle_runners",
    ];
    object! {
        "counters": by_job("started_jobs_total", "completed_jobs_total"),
        "gauges": metrics(&gauges, &[&["name", "namespace"], scope]),
        "histograms": by_job("job_startup_duration_seconds", "job_execution_duration_seconds"),
    }
}
