use argosmith_model::review::containers;
use argosmith_model::{Value, nearest};

use super::Inventory;
use super::inventory::{Contents, Held};
use super::needs::Need;
use super::offers::Maker;
use crate::Report;

rule! {
    /// An object asks for a key or a port that the fleet's own Secret, ConfigMap, Service or probed
    /// container lacks, or for an object that only the fleet would make and does not.
    ///
    /// Such an object is named after what needs it, or is one letter away from one that nothing uses, or is a
    /// store or an issuer of an operator that the fleet installs, or a Namespace that no app deploys to. If it
    /// is made elsewhere all the same, list it in the cluster's `existing`.
    ///
    /// The pods would not start, or requests would fail. The keys of a `secret!`, an ExternalSecret, a
    /// SealedSecret, a Certificate and a CloudNativePG cluster count too.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "settings" },
    ///         "data": { "level": "info" } }),
    ///     values!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web" },
    ///         "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0", "env": [
    ///             { "name": "LEVEL", "valueFrom": { "configMapKeyRef": { "name": "settings", "key": "log-level" } } },
    ///         ] }] } }),
    /// ]),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "settings" },
    ///         "data": { "level": "info" } }),
    ///     values!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web" },
    ///         "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0", "env": [
    ///             { "name": "LEVEL", "valueFrom": { "configMapKeyRef": { "name": "settings", "key": "level" } } },
    ///         ] }] } }),
    /// ]),
    /// ```
    name = "wrong-reference",
    level = Error,
    allowable = true,
    objects = check,
}

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        for gap in cluster.gaps().iter().filter(|gap| gap.is_mistake) {
            let (need, (message, help)) = (&cluster.needs[gap.need], cluster.describe(gap));
            let owner = &cluster.held[need.user].application.owner;
            report.add(owner, need.origin, message, help);
        }
        for workload in &cluster.held {
            probes(workload, report);
        }
        for need in cluster.needs.iter().filter(|need| !need.part.is_null()) {
            let (noun, known) = match need.kind {
                "Service" => ("port", ports(cluster, need)),
                _ => ("key", keys(cluster, need)),
            };
            let (user, wanted) = (&cluster.held[need.user], need.part.scalar_text());
            let Some(known) = known.filter(|known| !known.is_empty() && !known.contains(&wanted))
            else {
                continue;
            };
            if cluster.is_written(user, need.kind, need.name) && is_deployed(cluster, need) {
                continue;
            }
            let message = format!(
                "{user} needs the {noun} `{wanted}` of {need}, which has no such {noun}, so {}",
                need.effect
            );
            let near = nearest(&wanted, known.iter().map(String::as_str)).filter(|_| noun == "key");
            let help = match near {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("add it there, or use one of: {}", known.join(", ")),
            };
            let origin = need.part.origin.or(need.origin);
            report.add(&user.application.owner, origin, message, help);
        }
    }
}

/// The kubelet looks for a probe's named port in the probed container alone (`ResolveContainerPort`).
fn probes(workload: &Held<'_>, report: &mut Report<'_>) {
    for container in workload.pod().iter().flat_map(|it| containers(&it["spec"])) {
        for probe in ["readinessProbe", "startupProbe"] {
            let handlers = ["httpGet", "tcpSocket"].map(|it| &container[probe][it]["port"]);
            let is_unlisted = |port: &&Value| {
                !port.text().is_empty() && container["ports"].named(port.text()).is_null()
            };
            for port in handlers.into_iter().filter(is_unlisted) {
                let message = format!(
                    "the `{probe}` of {workload} asks the port `{}`, which its container `{}` does not list, so its pods would never be ready",
                    port.text(),
                    container["name"].text()
                );
                let help = "use a number, or the name of one of that container's `ports`";
                report.add(&workload.application.owner, port.origin, message, help);
            }
        }
    }
}

/// Whether it is deployed as it is, and not made by an operator or outside the fleet.
fn is_deployed(cluster: &Contents<'_>, need: &Need<'_>) -> bool {
    let mut offers = cluster.offers_of(need.kind, need.namespace, need.name);
    offers.any(|it| matches!(it.by, Maker::Object(at) if cluster.held[at].is_core(need.kind)))
}

/// All of its keys, if they are known. Those that a user has declared stand for a store's.
fn keys(cluster: &Contents<'_>, need: &Need<'_>) -> Option<Vec<String>> {
    let offers = cluster.offers_of(need.kind, need.namespace, need.name);
    let (mut keys, mut is_open, mut is_declared) = (Vec::new(), false, false);
    for offer in offers {
        keys.extend(offer.keys.iter().flatten().map(|key| key.to_string()));
        match offer.by {
            Maker::Object(place) => {
                // Where Argo CD is told to ignore the data, something else writes it.
                let maker = &cluster.held[place];
                let ignored = maker.application.object["spec"]["ignoreDifferences"].items();
                let is_ignored = |it: &Value| {
                    it["kind"] == need.kind && it["name"].as_str().is_none_or(|it| it == need.name)
                };
                is_open |= offer.keys.is_none() || ignored.iter().any(is_ignored);
            }
            _ => is_declared |= offer.keys.is_some(),
        }
    }
    keys.sort_unstable();
    keys.dedup();
    (is_declared || !is_open).then_some(keys)
}

/// The numbers and the names of a Service's ports, if they are known.
fn ports(cluster: &Contents<'_>, need: &Need<'_>) -> Option<Vec<String>> {
    let mut known = Vec::new();
    for offer in cluster.offers_of(need.kind, need.namespace, need.name) {
        let Maker::Object(place) = offer.by else {
            return None;
        };
        let (service, spec) = (&cluster.held[place], &cluster.held[place].object["spec"]);
        if !service.is_core("Service") || spec["type"] == "ExternalName" {
            return None;
        }
        let parts = spec["ports"]
            .items()
            .iter()
            .flat_map(|it| [&it["port"], &it["name"]]);
        known.extend(parts.filter(|it| !it.is_null()).map(Value::scalar_text));
    }
    Some(known)
}
