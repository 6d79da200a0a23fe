use argosmith_model::Value;
use argosmith_plan::arc::amount;
use argosmith_plan::arc::scheduling::{Label, peak, tolerates, unmet_label};

use super::Inventory;
use crate::Report;
use crate::arc::{is_set_by_autoscaler, is_tolerated_for_it, show};

rule! {
    /// Karpenter would make no node for a pool, or too few.
    ///
    /// Its runners would stay Pending, unless other nodes take them. This reads the NodePools among a cluster's
    /// objects, and only where the cluster declares no `nodes`.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "nodes", clusters = [ci()], namespace = "karpenter", objects = [
    ///     values!({ "apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": { "name": "ci" },
    ///         "spec": { "template": { "spec": { "taints": [{ "key": "ci", "effect": "NoSchedule" }] } } } }),
    /// ]),
    /// cluster!(api_versions = ["karpenter.sh/v1"], ..ci()),
    /// runner_pool!(name = "linux", cpu = "2", ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "nodes", clusters = [ci()], namespace = "karpenter", objects = [
    ///     values!({ "apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": { "name": "ci" },
    ///         "spec": { "template": { "spec": { "taints": [{ "key": "ci", "effect": "NoSchedule" }] } } } }),
    /// ]),
    /// cluster!(api_versions = ["karpenter.sh/v1"], ..ci()),
    /// runner_pool!(name = "linux", cpu = "2", tolerations = ["ci:NoSchedule"], ..standard()),
    /// ```
    name = "no-node-pool",
    level = Warning,
    plain = false,
    objects = check,
}

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        let all = cluster
            .held
            .iter()
            .map(|it| it.object)
            .chain(cluster.existing);
        let is_node_pool = |it: &&Value| {
            it["kind"] == "NodePool" && it["apiVersion"].text().starts_with("karpenter.sh/")
        };
        let all = Vec::from_iter(all.filter(is_node_pool));
        let pools = cluster.pools.iter().filter(|_| !all.is_empty());
        for pool in pools.filter(|it| !it.placed.cluster.cluster.nodes.is_set()) {
            let (owner, spec) = (&pool.placed.owner, pool.pod());
            let usable = Vec::from_iter(all.iter().filter(|it| misfit(spec, it).is_none()));
            if let Some(cause) = misfit(spec, all[0]).filter(|_| usable.is_empty()) {
                let message = format!(
                    "no NodePool of `{}` takes this pool's pods, so they could stay Pending: {cause}",
                    cluster.name
                );
                let help = "change its `tolerations` or `node_selector`; if other nodes take it, describe the cluster's `nodes`";
                report.add(
                    owner,
                    spec["tolerations"].origin.or(spec["nodeSelector"].origin),
                    message,
                    help,
                );
                continue;
            }
            for (resource, each) in peak(spec) {
                let limits = usable
                    .iter()
                    .map(|it| amount(&it["spec"]["limits"][resource.as_str()]));
                let needed = each * pool.peak.unwrap_or(1) as f64;
                if let Some(most) = limits.sum::<Option<f64>>().filter(|most| needed > *most) {
                    let message = format!(
                        "at its maximum the pool needs {}, and its NodePools stop at {}, so some runners would stay Pending",
                        show(&resource, needed),
                        show(&resource, most)
                    );
                    report.add(
                        owner,
                        pool.values["maxRunners"].origin,
                        message,
                        "lower the maximum, or raise their `limits`",
                    );
                }
            }
        }
    }
}

/// Why a NodePool makes no node for a pod.
fn misfit(spec: &Value, node_pool: &Value) -> Option<String> {
    let (name, template) = (
        node_pool["metadata"]["name"].text(),
        &node_pool["spec"]["template"],
    );
    let label = |key: &str| {
        let requirement =
            (template["spec"]["requirements"].items().iter()).find(|it| it["key"] == key);
        match (template["metadata"]["labels"][key].as_str(), requirement) {
            (Some(value), _) => Label::Is(value),
            (_, Some(it)) if it["operator"] == "In" => Label::OneOf(it["values"].items()),
            _ if key == "karpenter.sh/nodepool" => Label::Is(name),
            _ if requirement.is_some() || is_set_by_autoscaler(key) => Label::Unknown,
            _ => Label::Absent,
        }
    };
    if let Some((key, _)) = unmet_label(spec, label) {
        return Some(format!(
            "`{name}` does not offer the `{key}` that they ask for"
        ));
    }
    let taints = template["spec"]["taints"].items().iter();
    let mut taints = taints.map(|it| ["key", "value", "effect"].map(|part| it[part].text()));
    let [key, ..] = taints.find(|[key, value, effect]| {
        !tolerates(spec, key, value, effect) && !is_tolerated_for_it(spec, key, value)
    })?;
    Some(format!("`{name}` has the taint `{key}`"))
}
