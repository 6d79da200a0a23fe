use super::Inventory;
use super::selects_nothing::service;
use crate::Report;

rule! {
    /// A Service reaches none of the pods that it is there for.
    ///
    /// Every request to it fails, while Argo CD shows it as healthy. It is there for its app's pods if a
    /// workload has its name, or an Ingress, a route or a webhook sends to it. Any other Service that
    /// reaches nothing is `selects-nothing`.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web", "labels": { "app": "web" } },
    ///         "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0" }] } }),
    ///     values!({ "apiVersion": "v1", "kind": "Service", "metadata": { "name": "web" },
    ///         "spec": { "selector": { "app": "frontend" }, "ports": [{ "port": 80 }] } }),
    /// ]),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web", "labels": { "app": "web" } },
    ///         "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0" }] } }),
    ///     values!({ "apiVersion": "v1", "kind": "Service", "metadata": { "name": "web" },
    ///         "spec": { "selector": { "app": "web" }, "ports": [{ "port": 80 }] } }),
    /// ]),
    /// ```
    name = "unreachable-service",
    level = Error,
    allowable = true,
    objects = check,
}

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        for held in cluster.held.iter().filter(|it| it.is_core("Service")) {
            service(cluster, held, true, report);
        }
    }
}
