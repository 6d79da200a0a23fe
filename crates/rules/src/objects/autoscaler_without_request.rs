use argosmith_model::Value;

use super::Inventory;
use super::inventory::{Contents, Held};
use crate::Report;

rule! {
    /// An autoscaler aims at a share of a request that a container does not make.
    ///
    /// Kubernetes then cannot work out the utilization, so the workload is never scaled and Argo CD calls
    /// the autoscaler Degraded. A limit counts as a request, and so does a LimitRange in the namespace.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": "web" },
    ///         "spec": { "selector": { "matchLabels": { "app": "web" } }, "template": {
    ///             "metadata": { "labels": { "app": "web" } },
    ///             "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0" }] },
    ///         } } }),
    ///     values!({ "apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler", "metadata": { "name": "web" },
    ///         "spec": { "maxReplicas": 10, "targetCPUUtilizationPercentage": 70,
    ///             "scaleTargetRef": { "apiVersion": "apps/v1", "kind": "Deployment", "name": "web" } } }),
    /// ]),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": "web" },
    ///         "spec": { "selector": { "matchLabels": { "app": "web" } }, "template": {
    ///             "metadata": { "labels": { "app": "web" } },
    ///             "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0", "resources": { "requests": { "cpu": "100m" } } }] },
    ///         } } }),
    ///     values!({ "apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler", "metadata": { "name": "web" },
    ///         "spec": { "maxReplicas": 10, "targetCPUUtilizationPercentage": 70,
    ///             "scaleTargetRef": { "apiVersion": "apps/v1", "kind": "Deployment", "name": "web" } } }),
    /// ]),
    /// ```
    name = "autoscaler-without-request",
    level = Warning,
    objects = check,
}

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        for scaler in &cluster.held {
            for (resource, written) in shares(scaler) {
                let Some((target, container)) = unrequested(cluster, scaler, resource) else {
                    continue;
                };
                let message = format!(
                    "{scaler} aims at a share of the `{resource}` request, which the container `{}` of {target} lacks, so it would never scale",
                    container["name"].text()
                );
                let help = format!("give the container `resources.requests.{resource}`");
                report.add(&scaler.application.owner, written.origin, message, help);
            }
        }
    }
}

/// Each resource whose utilization over the whole pod an autoscaler aims at, and where it says so.
fn shares<'a>(scaler: &Held<'a>) -> Vec<(&'a str, &'a Value)> {
    let spec = &scaler.object["spec"];
    let named = |name: &'a Value| (name.text(), name);
    match (scaler.group, scaler.kind) {
        ("autoscaling", "HorizontalPodAutoscaler") => {
            let metrics = spec["metrics"].items().iter().map(|it| &it["resource"]);
            let shares = metrics.filter(|it| it["target"]["type"] == "Utilization");
            let cpu = spec.get("targetCPUUtilizationPercentage");
            (shares.map(|it| named(&it["name"])))
                .chain(cpu.map(|it| ("cpu", it)))
                .collect()
        }
        ("keda.sh", "ScaledObject") => (spec["triggers"].items().iter())
            .filter(|it| it["metricType"] == "Utilization")
            .filter(|it| it["metadata"]["containerName"].is_null())
            .map(|it| named(&it["type"]))
            .filter(|(resource, _)| matches!(*resource, "cpu" | "memory"))
            .collect(),
        _ => Vec::new(),
    }
}

/// The workload that `scaler` scales, with a container that will have no request for `resource`.
fn unrequested<'c, 'a>(
    cluster: &'c Contents<'a>,
    scaler: &Held<'a>,
    resource: &str,
) -> Option<(&'c Held<'a>, &'a Value)> {
    let target = cluster.scaled_by(scaler)?;
    let pod = &target.pod()?["spec"];
    let lacks = |holder: &&Value| {
        (["requests", "limits"].iter()).all(|it| holder["resources"][*it][resource].is_null())
    };
    let container = pod["containers"].items().iter().find(lacks)?;
    let has_defaults = (cluster.inside(scaler.namespace)).any(|it| it.is_core("LimitRange"))
        || cluster.existing.iter().any(|it| it["kind"] == "LimitRange");
    (lacks(&pod) && !has_defaults).then_some((target, container))
}
