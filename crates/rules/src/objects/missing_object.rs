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
    objects = check,
}

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        for gap in cluster.gaps().iter().filter(|gap| !gap.is_slip) {
            let need = &cluster.needs[gap.need];
            let (user, kind, name) = (&cluster.held[need.user], need.kind, need.name);
            let message = format!(
                "{user} needs {need}, which nothing on `{}` provides, so {}",
                cluster.name, need.effect
            );
            let place = match need.namespace {
                "" => String::new(),
                namespace => format!("namespace = {namespace:?}, "),
            };
            let guess =
                (gap.meant.as_ref()).map(|meant| format!("did you mean `{meant}`? If not, "));
            let provide = match kind {
                "Secret" => "declare a `secret!` with this namespace in its `also_in`",
                _ => "deploy it",
            };
            let help = format!(
                "{}{provide}, or add `existing!(kind = {kind:?}, {place}name = {name:?})` to the cluster's `existing`",
                guess.unwrap_or_default()
            );
            report.add(&user.application.owner, need.origin, message, help);
        }
    }
}
