use std::collections::HashMap;

use argosmith_model::Value;
use argosmith_plan::arc::Pool;

use super::Inventory;
use super::inventory::Contents;
use crate::Report;
use crate::arc::has_several;
use crate::slip::is_slip;

rule! {
    /// A pool misspells the name of one of its cluster's objects, or shares a claim that only one node can mount.
    ///
    /// Its runners, or those on a second node, would never start. This covers claims, ConfigMaps, the service
    /// account, and priority and runtime classes.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "caches", clusters = [ci()], namespace = "arc-runners", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": { "name": "build-cache" },
    ///         "spec": { "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "50Gi" } } } }),
    /// ]),
    /// runner_pool!(name = "linux", caches = [("/home/runner/.cache", claim!(name = "build-cache"))], ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "caches", clusters = [ci()], namespace = "arc-runners", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": { "name": "build-cache" },
    ///         "spec": { "accessModes": ["ReadWriteMany"], "resources": { "requests": { "storage": "50Gi" } } } }),
    /// ]),
    /// runner_pool!(name = "linux", caches = [("/home/runner/.cache", claim!(name = "build-cache"))], ..standard()),
    /// ```
    name = "wrong-pool-reference",
    level = Warning,
    objects = check,
}

const CLAIM: &str = "PersistentVolumeClaim";

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        // Many pools name the same few things.
        let (mut slips, mut single) = (HashMap::new(), HashMap::new());
        for pool in &cluster.pools {
            for (kind, name) in references(pool) {
                let Some(text) = name.as_str() else { continue };
                let namespace = if kind.ends_with("Class") {
                    ""
                } else {
                    pool.place().1
                };
                let slip = slips.entry((kind, namespace, text));
                if let Some(meant) = slip.or_insert_with(|| meant(cluster, kind, namespace, text)) {
                    let message = format!(
                        "nothing on `{}` provides the {kind} `{text}`, so no runner would start",
                        cluster.name
                    );
                    let otherwise =
                        report.advice(" If not, add it to the cluster's `existing`", "");
                    let help = format!("did you mean `{meant}`?{otherwise}");
                    report.add(&pool.placed.owner, name.origin, message, help);
                }
                let is_single = || is_for_one_node(cluster, namespace, text);
                if kind == CLAIM
                    && has_several(pool)
                    && *single.entry((namespace, text)).or_insert_with(is_single)
                {
                    let message = format!(
                        "only one node can mount the claim `{text}`, so runners on any other would never start"
                    );
                    report.add(
                        &pool.placed.owner,
                        name.origin,
                        message,
                        report.advice(
                            "make it `ReadWriteMany`, or use an `ephemeral_claim!`",
                            "make it `ReadWriteMany`, or use an `ephemeral` volume",
                        ),
                    );
                }
            }
        }
    }
}

fn references(pool: &Pool) -> impl Iterator<Item = (&'static str, &Value)> {
    let pod = pool.pod();
    let volumes = pod["volumes"].items().iter().flat_map(|it| {
        [
            (CLAIM, &it["persistentVolumeClaim"]["claimName"]),
            ("ConfigMap", &it["configMap"]["name"]),
        ]
    });
    volumes.chain([
        (
            "ConfigMap",
            &pool.values["githubServerTLS"]["certificateFrom"]["configMapKeyRef"]["name"],
        ),
        ("ServiceAccount", &pod["serviceAccountName"]),
        (
            "ServiceAccount",
            &pool.job_pod["spec"]["serviceAccountName"],
        ),
        ("PriorityClass", &pod["priorityClassName"]),
        ("RuntimeClass", &pod["runtimeClassName"]),
    ])
}

/// What is all but named so, if nothing is. A name like no other may well be made by hand.
fn meant(cluster: &Contents<'_>, kind: &str, namespace: &str, name: &str) -> Option<String> {
    if cluster.offers_of(kind, namespace, name).next().is_some() {
        return None;
    }
    let others = cluster
        .offers
        .keys()
        .filter(|it| (it.0, it.1) == (kind, namespace));
    let joined = |name: &str| name.replace(['-', '.'], "");
    let near = others
        .map(|it| &*it.2)
        .filter(|it| joined(it) == joined(name) || is_slip(name, it));
    near.min().map(Into::into)
}

fn is_for_one_node(cluster: &Contents<'_>, namespace: &str, name: &str) -> bool {
    let claim = cluster
        .inside(namespace)
        .find(|it| it.is_core(CLAIM) && it.name == name);
    claim.is_some_and(|it| {
        (it.object["spec"]["accessModes"].items().iter()).all(|mode| !mode.text().ends_with("Many"))
    })
}
