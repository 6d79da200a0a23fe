use std::collections::{BTreeMap, BTreeSet};

use argosmith_argocd::hook::is_hook;
use argosmith_model::review::containers;
use argosmith_model::{Origin, Owner, Value, object};
use argosmith_plan::arc::scheduling::{Amounts, amount, peak};

use super::Inventory;
use super::inventory::{Contents, Held};
use crate::Report;
use crate::arc::{pods, show};

rule! {
    /// A namespace's objects need more than its ResourceQuota allows, leave out a request or a limit that
    /// the quota demands, or are outside its LimitRange.
    ///
    /// The workload is accepted, and its pods are refused. A workload counts with its `replicas`, or with
    /// its autoscaler's minimum, and a pool with its maximum. Quotas with scopes are not checked.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "ResourceQuota", "metadata": { "name": "shop" },
    ///         "spec": { "hard": { "requests.cpu": "2" } } }),
    ///     values!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web" },
    ///         "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0", "resources": { "requests": { "cpu": "3" } } }] } }),
    /// ]),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "ResourceQuota", "metadata": { "name": "shop" },
    ///         "spec": { "hard": { "requests.cpu": "4" } } }),
    ///     values!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web" },
    ///         "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0", "resources": { "requests": { "cpu": "3" } } }] } }),
    /// ]),
    /// ```
    name = "over-quota",
    level = Warning,
    objects = check,
}

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        let is_limit = |it: &Value| it["kind"] == "ResourceQuota" || it["kind"] == "LimitRange";
        let held = cluster.held.iter().map(|it| (it.namespace, it.object));
        let existing = (cluster.existing.iter()).map(|it| (it["metadata"]["namespace"].text(), it));
        let mut limits = BTreeMap::<_, Vec<_>>::new();
        for (namespace, object) in held.chain(existing).filter(|(_, it)| is_limit(it)) {
            limits.entry(namespace).or_default().push(object);
        }
        for (namespace, limits) in limits {
            check_namespace(cluster, namespace, &limits, report);
        }
    }
}

/// An object or a pool, and what it takes of a namespace.
struct User<'a> {
    name: String,
    owner: &'a Owner,
    origin: Origin,
    pods: Vec<Value>,
    usage: Amounts,
    knows_defaults: bool,
}

fn check_namespace(
    cluster: &Contents<'_>,
    namespace: &str,
    limits: &[&Value],
    report: &mut Report<'_>,
) {
    let ranges = limits.iter().flat_map(|it| it["spec"]["limits"].items());
    let ranges = Vec::from_iter(ranges.filter(|range| range["type"] == "Container"));
    let is_unscoped =
        |spec: &&Value| spec["scopes"].items().is_empty() && spec["scopeSelector"].is_null();
    let quotas = limits.iter().map(|it| &it["spec"]).filter(is_unscoped);
    let hard = quotas
        .flat_map(|spec| spec["hard"].entries())
        .map(|(key, most)| match &**key {
            "cpu" | "memory" | "ephemeral-storage" => (format!("requests.{key}"), most),
            _ => (key.trim_start_matches("count/").to_owned(), most),
        });
    let hard = Vec::from_iter(hard);
    // A LimitRange that is not seen may supply what a container leaves out.
    let has_ranges = limits
        .iter()
        .all(|it| it["kind"] != "LimitRange" || it["spec"].is_map());
    let mut users = Vec::from_iter(cluster.inside(namespace).map(|held| User {
        name: held.to_string(),
        owner: &held.application.owner,
        origin: held.object["metadata"]["name"].origin,
        pods: Vec::from_iter(held.pod().map(|pod| pod["spec"].clone())),
        usage: usage(cluster, held, &ranges),
        knows_defaults: has_ranges && !cluster.is_unseen(namespace),
    }));
    for pool in cluster.pools.iter().filter(|it| it.place().1 == namespace) {
        let (pods, mut usage) = (pods(pool), Amounts::new());
        let count = if pool.drained {
            0
        } else {
            pool.peak.unwrap_or(1)
        };
        (pods.iter()).for_each(|spec| add_pods(&mut usage, spec, count as f64, &ranges));
        users.push(User {
            name: format!("the pool `{}`", pool.placed.name),
            owner: &pool.placed.owner,
            origin: pool.values["maxRunners"].origin,
            pods,
            usage,
            // Its own chart is not seen, but has no LimitRange.
            knows_defaults: has_ranges && !cluster.unseen.is_everywhere,
        });
    }
    let (mut total, mut reported) = (Amounts::new(), BTreeSet::new());
    for user in users {
        let (owner, held) = (user.owner, &user.name);
        for container in user.pods.iter().flat_map(containers) {
            let (given, name) = (resources(container, &ranges), container["name"].text());
            let is_demanded = |key: &str| key.ends_with(".cpu") || key.ends_with(".memory");
            let lacked = hard.iter().map(|(key, _)| key.as_str());
            let lacked =
                Vec::from_iter(lacked.filter(|key| is_demanded(key) && given.get(key).is_none()));
            if user.knows_defaults && !lacked.is_empty() {
                let message = format!(
                    "the quota of `{namespace}` demands `{}`, which the container `{name}` of {held} lacks, so its pods would be refused",
                    lacked.join("` and `")
                );
                let help = "add it to the container's `resources`, or give the namespace a LimitRange with a default";
                report.add(
                    owner,
                    container["resources"].origin.or(container.origin),
                    message,
                    help,
                );
            }
            for (key, value) in given.entries() {
                let resource = key.split_once('.').map_or("", |(_, resource)| resource);
                let bounds = ranges
                    .iter()
                    .flat_map(|it| [("max", &it["max"][resource]), ("min", &it["min"][resource])]);
                for (side, bound) in bounds {
                    let (Some(asked), Some(edge)) = (amount(value), amount(bound)) else {
                        continue;
                    };
                    if if side == "max" {
                        asked > edge
                    } else {
                        asked < edge
                    } {
                        let message = format!(
                            "`{key}` of the container `{name}` of {held} is beyond the `{side}` of {} in the LimitRange of `{namespace}`, so its pods would be refused",
                            bound.scalar_text()
                        );
                        report.add(owner, value.origin, message, "change one of the two");
                    }
                }
            }
        }
        for (key, more) in user.usage {
            let sum = total.entry(key.clone()).or_default();
            *sum += more;
            for (_, most) in hard.iter().filter(|(limited, _)| key == **limited) {
                if amount(most).is_some_and(|most| *sum > most * (1.0 + 1e-9))
                    && reported.insert(key.clone())
                {
                    let resource = key.split_once('.').map_or(&*key, |(_, resource)| resource);
                    let message = format!(
                        "with {held}, `{namespace}` needs {}, and its quota for `{key}` is {}, so some would be refused",
                        show(resource, *sum),
                        most.scalar_text()
                    );
                    report.add(
                        owner,
                        user.origin,
                        message,
                        "ask for less, or raise the quota",
                    );
                }
            }
        }
    }
}

/// A container's requests and limits once defaults are filled in, under the keys of a quota.
fn resources(container: &Value, ranges: &[&Value]) -> Value {
    let own = &container["resources"];
    let defaults = |key: &'static str| ranges.iter().map(move |range| &range[key]);
    let limits = [&own["limits"]]
        .into_iter()
        .chain(defaults("default"))
        .chain(defaults("max"));
    let requests = [&own["requests"], &own["limits"]]
        .into_iter()
        .chain(defaults("defaultRequest"));
    let requests = requests.chain(limits.clone()).chain(defaults("min"));
    let mut all = Value::NULL;
    for (side, map) in limits
        .map(|it| ("limits", it))
        .chain(requests.map(|it| ("requests", it)))
    {
        for (resource, value) in map.entries() {
            let key = format!("{side}.{resource}");
            if all.get(&key).is_none() {
                all.set(&key, value);
            }
        }
    }
    all
}

/// What an object takes of a quota for as long as it is deployed.
fn usage(cluster: &Contents<'_>, held: &Held<'_>, ranges: &[&Value]) -> Amounts {
    let (spec, mut usage) = (&held.object["spec"], Amounts::new());
    if is_hook(held.object) || held.kind == "Job" {
        return usage;
    }
    let mut add = |key: &str, more: f64| *usage.entry(key.into()).or_default() += more;
    let storage =
        |claim: &Value| amount(&claim["spec"]["resources"]["requests"]["storage"]).unwrap_or(0.0);
    if held.kind != "Pod" {
        add(
            format!("{}s.{}", held.kind.to_lowercase(), held.group).trim_end_matches('.'),
            1.0,
        );
    }
    if held.is_core("PersistentVolumeClaim") {
        add("requests.storage", storage(held.object));
    }
    if held.is_core("Service") && spec["type"] == "LoadBalancer" {
        add("services.loadbalancers", 1.0);
    }
    if let Some(pod) = held.pod() {
        let scalers = cluster.inside(held.namespace).map(|it| &it.object["spec"]);
        let least =
            (scalers.filter(|it| it["scaleTargetRef"]["name"] == held.name)).find_map(|it| {
                it["minReplicas"]
                    .as_i64()
                    .or(it["minReplicaCount"].as_i64())
            });
        let count = least.unwrap_or(held.replicas()) as f64;
        for claim in spec["volumeClaimTemplates"].items() {
            add("persistentvolumeclaims", count);
            add("requests.storage", storage(claim) * count);
        }
        add_pods(&mut usage, &pod["spec"], count, ranges);
    }
    usage
}

fn add_pods(usage: &mut Amounts, spec: &Value, count: f64, ranges: &[&Value]) {
    let filled = |key: &str| {
        Value::list(spec[key].items().iter().map(|container| {
            object! {
                "restartPolicy": &container["restartPolicy"],
                "resources": object! { "requests": resources(container, ranges) },
            }
        }))
    };
    let pod =
        object! { "initContainers": filled("initContainers"), "containers": filled("containers") };
    for (key, each) in peak(&pod).into_iter().chain([("pods".into(), 1.0)]) {
        *usage.entry(key).or_default() += each * count;
    }
}
