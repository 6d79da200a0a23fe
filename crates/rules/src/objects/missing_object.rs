use super::Inventory;
use crate::Report;

rule! {
    /// An object refers to another that nothing on its cluster provides.
    ///
    /// Pods would not start, requests would fail, or the sync would. This covers what a pod uses, backends,
    /// classes, stores, issuers, roles, an autoscaler's target and each object's Namespace. What exists
    /// outside the fleet goes in the `existing` of a cluster or an environment.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web" },
    ///         "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0", "envFrom": [{ "configMapRef": { "name": "settings" } }] }] } }),
    /// ]),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(existing = [existing!(kind = "ConfigMap", namespace = "shop", name = "settings")], ..ci()),
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web" },
    ///         "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0", "envFrom": [{ "configMapRef": { "name": "settings" } }] }] } }),
    /// ]),
    /// ```
    name = "missing-object",
    level = Warning,
    plain = false,
    objects = check,
}

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        for gap in cluster.gaps().iter().filter(|gap| !gap.is_mistake) {
            let (need, (message, help)) = (&cluster.needs[gap.need], cluster.describe(gap));
            let owner = &cluster.held[need.user].application.owner;
            report.add(owner, need.origin, message, help);
        }
    }
}
