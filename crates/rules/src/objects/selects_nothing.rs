use argosmith_argocd::Selector;
use argosmith_model::Value;
use argosmith_model::review::containers;

use super::Inventory;
use super::inventory::{ANY, Contents, Held};
use crate::Report;

rule! {
    /// A Service selects no pod, or a port that its pods lack; or a ServiceMonitor does so with Services.
    ///
    /// Argo CD shows both as healthy, while every request fails or nothing is scraped. For pods from outside
    /// the fleet, add `existing!(kind = "Pod", namespace = "…")` to the cluster's `existing`.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web", "labels": { "app": "web" } },
    ///         "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0" }] } }),
    ///     values!({ "apiVersion": "v1", "kind": "Service", "metadata": { "name": "site" },
    ///         "spec": { "selector": { "app": "frontend" }, "ports": [{ "port": 80 }] } }),
    /// ]),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web", "labels": { "app": "web" } },
    ///         "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0" }] } }),
    ///     values!({ "apiVersion": "v1", "kind": "Service", "metadata": { "name": "site" },
    ///         "spec": { "selector": { "app": "web" }, "ports": [{ "port": 80 }] } }),
    /// ]),
    /// ```
    name = "selects-nothing",
    level = Warning,
    objects = check,
}

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        for held in &cluster.held {
            match (held.group, held.kind) {
                ("", "Service") => service(cluster, held, false, report),
                ("monitoring.coreos.com", "ServiceMonitor") => monitor(cluster, held, report),
                _ => {}
            }
        }
    }
}

/// Whether every object of this kind in the namespace is one that the fleet holds.
fn knows_all(cluster: &Contents<'_>, kind: &str, namespace: &str) -> bool {
    let is_there = |it: &Value| {
        let own = it["metadata"]["namespace"].as_str().unwrap_or(ANY);
        (it["kind"] == kind || kind == "Pod" && is_workload(it)) && [namespace, ANY].contains(&own)
    };
    !cluster.is_unseen(namespace) && !cluster.existing.iter().any(is_there)
}

fn is_workload(object: &Value) -> bool {
    matches!(
        object["kind"].text(),
        "DaemonSet" | "Deployment" | "StatefulSet"
    )
}

fn shown(labels: &Value) -> String {
    let pairs = labels.entries().iter();
    Vec::from_iter(pairs.map(|(key, value)| format!("{key}={}", value.scalar_text()))).join(",")
}

/// Whether a Service stands in front of its own app's pods.
fn is_essential(cluster: &Contents<'_>, service: &Held<'_>) -> bool {
    let siblings = cluster.siblings(service).iter();
    let mut workloads =
        siblings.filter(|it| it.pod().is_some() && it.namespace == service.namespace);
    let is_routed_to = || {
        let own = ("Service", service.namespace, service.name);
        (cluster.needs.iter()).any(|it| (it.kind, it.namespace, it.name) == own)
    };
    workloads.any(|it| it.name == service.name || is_routed_to())
}

/// Reports those faults of a Service that are `certain` to break it, or else the others.
pub(super) fn service<'a>(
    cluster: &Contents<'a>,
    service: &Held<'a>,
    certain: bool,
    report: &mut Report<'_>,
) {
    let (spec, owner) = (&service.object["spec"], &service.application.owner);
    let selector = &spec["selector"];
    if selector.entries().is_empty()
        || spec["type"] == "ExternalName"
        || !knows_all(cluster, "Pod", service.namespace)
    {
        return;
    }
    let backends = cluster.backends(service);
    if backends.is_empty() {
        // Where other pods may exist, only a selector that is plainly for its own app's is judged.
        let is_meant = |it: &Held<'_>| {
            it.pod().is_some_and(|pod| {
                let mut keys = selector.entries().iter().map(|(key, _)| key.as_str());
                it.name == service.name || keys.all(|key| !pod["metadata"]["labels"][key].is_null())
            })
        };
        if cluster.is_partial && !cluster.siblings(service).iter().any(is_meant) {
            return;
        }
        if !cluster.has_operators_pods(service) && is_essential(cluster, service) == certain {
            let message = format!(
                "{service} selects `{}`, which no pod in `{}` has, so its requests would fail",
                shown(selector),
                service.namespace
            );
            let workloads = cluster
                .siblings(service)
                .iter()
                .filter_map(|it| Some((it, it.pod()?)));
            let help = match workloads.min_by_key(|(it, _)| it.name != service.name) {
                Some((one, pod)) => format!(
                    "the pods of {one} have `{}`",
                    shown(&pod["metadata"]["labels"])
                ),
                None => "select the labels of a workload's pod template".into(),
            };
            report.add(
                owner,
                selector.entries()[0].1.origin.or(selector.origin),
                message,
                help,
            );
        }
        return;
    }
    let pods = backends.iter().filter_map(|it| it.pod());
    let ports = pods
        .flat_map(|pod| containers(&pod["spec"]))
        .flat_map(|it| it["ports"].items());
    let ports = Vec::from_iter(ports.flat_map(|it| [&it["containerPort"], &it["name"]]));
    let known = Vec::from_iter(
        ports
            .iter()
            .filter(|it| !it.is_null())
            .map(|it| it.scalar_text()),
    );
    let targets = spec["ports"]
        .items()
        .iter()
        .map(|it| it.get("targetPort").unwrap_or(&it["port"]));
    // A pod may listen on a number that it does not list, so numbers count only if all of them miss.
    // Even that is a guess, which an audit does not make.
    let all_miss = !known.is_empty()
        && !cluster.is_partial
        && spec["clusterIP"] != "None"
        && targets.clone().all(|target| !ports.contains(&target));
    let is_unlisted_name = |it: &Value| !it.text().is_empty() && !ports.contains(&it);
    let is_dead = targets.clone().all(is_unlisted_name) && spec["clusterIP"] != "None";
    if (is_dead && is_essential(cluster, service)) != certain {
        return;
    }
    for target in targets.filter(|it| all_miss || is_unlisted_name(it)) {
        let message = format!(
            "{service} sends to the port `{}`, which {} does not list, so its requests would fail",
            target.scalar_text(),
            backends[0]
        );
        let help = match known.is_empty() {
            true => "add it to a container's `ports`".into(),
            false => format!(
                "add it to a container's `ports`, or make `targetPort` one of: {}",
                known.join(", ")
            ),
        };
        report.add(owner, target.origin, message, help);
    }
}

fn monitor<'a>(cluster: &Contents<'a>, monitor: &Held<'a>, report: &mut Report<'_>) {
    let (spec, owner) = (&monitor.object["spec"], &monitor.application.owner);
    let mut namespaces = Vec::from_iter(
        spec["namespaceSelector"]["matchNames"]
            .items()
            .iter()
            .map(Value::text),
    );
    if namespaces.is_empty() {
        namespaces.push(monitor.namespace);
    }
    let neighbours = || namespaces.iter().flat_map(|it| cluster.inside(it));
    let Ok(selector) = Selector::new(&spec["selector"]) else {
        return;
    };
    if spec["namespaceSelector"]["any"] == true
        || !namespaces
            .iter()
            .all(|it| *it != "default" && knows_all(cluster, "Service", it))
        || neighbours().any(Held::is_operated)
    {
        return;
    }
    let is_selected = |it: &&Held<'_>| {
        it.is_core("Service") && selector.matches(&it.object["metadata"]["labels"])
    };
    let services = Vec::from_iter(neighbours().filter(is_selected));
    let Some(first) = services.first() else {
        if !cluster.is_partial && !cluster.may(monitor, &["create"], "services") {
            let message = format!("{monitor} selects no Service, so nothing would be scraped");
            let help = "select the labels in a Service's own `metadata`";
            report.add(owner, spec["selector"].origin, message, help);
        }
        return;
    };
    let ports = || {
        services
            .iter()
            .flat_map(|it| it.object["spec"]["ports"].items())
    };
    for port in spec["endpoints"].items().iter().map(|it| &it["port"]) {
        if !port.text().is_empty() && ports().all(|it| it["name"] != *port) {
            let message = format!(
                "{monitor} scrapes the port `{}`, which {first} lacks, so nothing would be scraped",
                port.text()
            );
            report.add(
                owner,
                port.origin,
                message,
                "use the name of one of the Service's ports",
            );
        }
    }
}
