use std::collections::HashMap;

use argosmith_argocd::Deployment;
use argosmith_model::Value;

use super::Inventory;
use super::inventory::Held;
use crate::Report;

rule! {
    /// A workload that an autoscaler scales has a fixed `replicas`, or a second autoscaler.
    ///
    /// Each sync puts the count back, so under load the workload loses its pods again and again. A
    /// HorizontalPodAutoscaler and KEDA's ScaledObject both count. A ScaledObject whose minimum is above its
    /// maximum is refused too.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": "web" },
    ///         "spec": { "replicas": 2, "selector": { "matchLabels": { "app": "web" } }, "template": {
    ///             "metadata": { "labels": { "app": "web" } },
    ///             "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0" }] },
    ///         } } }),
    ///     values!({ "apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": { "name": "web" },
    ///         "spec": { "maxReplicas": 10, "scaleTargetRef": { "apiVersion": "apps/v1", "kind": "Deployment", "name": "web" } } }),
    /// ]),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": "web" },
    ///         "spec": { "selector": { "matchLabels": { "app": "web" } }, "template": {
    ///             "metadata": { "labels": { "app": "web" } },
    ///             "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0" }] },
    ///         } } }),
    ///     values!({ "apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": { "name": "web" },
    ///         "spec": { "maxReplicas": 10, "scaleTargetRef": { "apiVersion": "apps/v1", "kind": "Deployment", "name": "web" } } }),
    /// ]),
    /// ```
    name = "autoscaler-conflict",
    level = Error,
    allowable = true,
    objects = check,
}

/// The `maxReplicaCount` of a ScaledObject that has none.
const KEDA_MAXIMUM: i64 = 100;

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        let mut scalers = HashMap::new();
        for scaler in &cluster.held {
            let spec = &scaler.object["spec"];
            let (least, most) = match (scaler.group, scaler.kind) {
                ("autoscaling", "HorizontalPodAutoscaler") => ("minReplicas", "maxReplicas"),
                ("keda.sh", "ScaledObject") => ("minReplicaCount", "maxReplicaCount"),
                _ => continue,
            };
            // The API server holds a HorizontalPodAutoscaler to this, and only KEDA's webhook the other.
            let ceiling = spec[most].as_i64().unwrap_or(KEDA_MAXIMUM);
            if scaler.kind == "ScaledObject" && spec[least].as_i64() > Some(ceiling) {
                let message = format!(
                    "{scaler} has a `{least}` above its `{most}` of {ceiling}, so KEDA would refuse it"
                );
                let help = "lower the one, or raise the other";
                report.add(&scaler.application.owner, spec[least].origin, message, help);
            }
            let name = &spec["scaleTargetRef"]["name"];
            let kind = spec["scaleTargetRef"]["kind"]
                .as_str()
                .unwrap_or("Deployment");
            let first = *scalers
                .entry((kind, scaler.namespace, name.text()))
                .or_insert(scaler);
            if (first.kind, first.name) != (scaler.kind, scaler.name) && !name.is_null() {
                let message = format!(
                    "both {first} and {scaler} scale the {kind} `{}`, so neither would work",
                    name.text()
                );
                report.add(
                    &scaler.application.owner,
                    name.origin,
                    message,
                    "keep one of them",
                );
            }
            let Some(target) = cluster.scaled_by(scaler) else {
                continue;
            };
            let replicas = &target.object["spec"]["replicas"];
            let is_pinned = spec[least] == *replicas && spec[most] == *replicas;
            if !replicas.is_null() && !is_pinned && !is_ignored(inventory.deployment, target) {
                let message = format!(
                    "{target} has a fixed `replicas` and {scaler} scales it, so each sync would undo the scaling"
                );
                let help = format!(
                    "leave `replicas` out, or add `ignore_difference!(group = {:?}, kind = {kind:?}, json_pointers = [\"/spec/replicas\"])`",
                    target.group
                );
                let plain = "leave `replicas` out, or add `/spec/replicas` to the Application's `ignoreDifferences`";
                let help = report.advice(help, plain);
                report.add(&target.application.owner, replicas.origin, message, help);
            }
        }
    }
}

/// Whether the app or its Argo CD leaves the count out of its comparison.
fn is_ignored(deployment: &Deployment, target: &Held<'_>) -> bool {
    let covers = |text: &str| text.contains("replicas") || text.contains("kube-controller-manager");
    let by_app = |ignored: &Value| {
        let fits = |key: &str, own: &str| ignored[key].text() == own || ignored[key] == "*";
        let is_open = |key: &str, own: &str| ignored[key].text().is_empty() || fits(key, own);
        let mut fields = ["jsonPointers", "jqPathExpressions"]
            .into_iter()
            .flat_map(|key| ignored[key].items());
        fits("group", target.group)
            && fits("kind", target.kind)
            && is_open("name", target.name)
            && is_open("namespace", target.namespace)
            && (fields.any(|it| covers(it.text()) || *it == "/spec")
                || !ignored["managedFieldsManagers"].items().is_empty())
    };
    let application = target.application;
    let settings = deployment.settings.get(&application.instance.name);
    let by_argocd = |suffix: &str| {
        let key = format!("resource.customizations.ignoreDifferences.{suffix}");
        settings.is_some_and(|it| covers(it.settings[&*key].text()))
    };
    application.object["spec"]["ignoreDifferences"]
        .items()
        .iter()
        .any(by_app)
        || by_argocd("all")
        || by_argocd(&format!("{}_{}", target.group, target.kind))
}
