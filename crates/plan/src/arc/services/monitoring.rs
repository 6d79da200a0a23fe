//! Monitors for the controller and the listeners.
//!
//! Every series gets the labels `pool` and `pool_namespace`. A listener's own `name` will not do: it is
//! that of the current EphemeralRunnerSet, which before ARC 0.15 changes with the pool.

use argosmith_model::apps::Source;
use argosmith_model::{Kind, Value, object};

use super::{Service, alerts, dashboard, with_spec};
use crate::Plan;
use crate::apps::sources_of;
use crate::arc::Controller;

const API: &str = "monitoring.coreos.com/v1";
pub(super) const CONTROLLER: &str = "arc-controller";
pub(super) const LISTENERS: &str = "arc-listeners";

pub(super) fn service(plan: &Plan, controller: &Controller) -> Option<Service> {
    let monitoring = controller.arc.monitoring.get()?;
    let (cluster, namespace) = (&controller.cluster, &controller.namespace);
    let labels = monitoring.labels.value().or(stack_labels(plan, controller));
    let metadata = |name: &str, labels: &Value| {
        object! { "name": Value::from(name).at(monitoring.origin()), "namespace": namespace, "labels": labels.clone().non_empty() }
    };
    let monitor = |name, selected: Value, relabel: &str, [pool, pool_namespace]: [&str; 2]| {
        let copy = |from: &str, to: &str| {
            object! { "action": "replace", "sourceLabels": [from], "targetLabel": to }
        };
        // The series' own `namespace` is the pool's, and must not give way to the pod's.
        let mut endpoint = object! { "port": "metrics", "honorLabels": true };
        endpoint.set(
            relabel,
            [copy(pool, "pool"), copy(pool_namespace, "pool_namespace")],
        );
        let spec = object! { "selector": object! { "matchLabels": selected }, "podMetricsEndpoints": [endpoint] };
        with_spec(API, "PodMonitor", &metadata(name, &labels), spec)
    };
    let monitors = vec![
        monitor(
            CONTROLLER,
            object! { "app.kubernetes.io/part-of": "gha-rs-controller" },
            "metricRelabelings",
            ["name", "namespace"],
        ),
        monitor(
            LISTENERS,
            object! { "app.kubernetes.io/component": "runner-scale-set-listener" },
            "relabelings",
            [
                "__meta_kubernetes_pod_label_actions_github_com_scale_set_name",
                "__meta_kubernetes_pod_label_actions_github_com_scale_set_namespace",
            ],
        ),
    ];
    let pools = plan.arc.pools.iter();
    let pools = pools.filter(|pool| pool.placed.cluster.name == cluster.name);
    let minutes = monitoring.wait_minutes.number().unwrap_or(15);
    let groups = object! { "groups": alerts::groups(pools, namespace.text(), minutes) };
    let rules = with_spec(API, "PrometheusRule", &metadata("arc", &labels), groups);
    let dashboard = object! {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        // The label that Grafana's sidecar looks for.
        "metadata": metadata("arc-dashboard", &object! { "grafana_dashboard": "1" }),
        "data": object! { "arc.json": dashboard::json() },
    };
    let name = Value::from("arc-monitoring").at(monitoring.origin());
    let service = Service::of_cluster(cluster, name, namespace.clone()).with("monitors", monitors);
    Some(
        service
            .with("alerts", vec![rules])
            .with("dashboard", vec![dashboard]),
    )
}

/// By default, the Prometheus of kube-prometheus-stack takes only what is labelled with its release.
fn stack_labels(plan: &Plan, controller: &Controller) -> Option<Value> {
    let apps = plan.apps.apps.iter().map(|app| &app.placed);
    let mut apps = apps.filter(|app| app.cluster.name == controller.cluster.name);
    apps.find_map(|app| {
        sources_of(&app.workload).find_map(|source| match source {
            Source::Helm(helm) if helm.chart.text() == "kube-prometheus-stack" => {
                Some(object! { "release": helm.release_name.value().or(&app.name) })
            }
            _ => None,
        })
    })
}
