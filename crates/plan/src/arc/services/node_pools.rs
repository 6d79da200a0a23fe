//! Karpenter's NodePools, from a cluster's shapes of node.

use argosmith_model::arc::{Karpenter, Node, NodeClass, Toleration};
use argosmith_model::{Value, object};

use super::{Service, with_spec};
use crate::arc::placement::{ARCH, OS, SPOT_LABELS};
use crate::clusters::PlannedCluster;

pub(super) fn service(cluster: &PlannedCluster) -> Option<Service> {
    let nodes = cluster.cluster.nodes.items().iter();
    let pools = nodes.filter_map(|node| Some(node_pool(node, node.karpenter.get()?)));
    let pools = Vec::from_iter(pools);
    let name = Value::from("arc-node-pools").at(pools.first()?["metadata"]["name"].origin);
    // They are in no namespace, but a project may admit only some.
    let arc = cluster.cluster.arc.get();
    let namespace = arc.map(|arc| arc.namespace.value().or(crate::arc::controller::NAMESPACE));
    Some(Service::of_cluster(cluster, name, namespace.into()).with("node-pools", pools))
}

fn node_pool(node: &Node, karpenter: &Karpenter) -> Value {
    let (capacity_type, spot) = SPOT_LABELS[0];
    let mut required = object! {
        "node.kubernetes.io/instance-type": &karpenter.instance_types,
    };
    required.set(OS, ["linux"]);
    required.set(
        capacity_type,
        [if node.spot.is(false) {
            spot
        } else {
            "on-demand"
        }],
    );
    let mut labels = Value::NULL;
    for (key, value) in node.labels.entries() {
        // These follow from the instance that Karpenter chooses.
        let is_chosen = [OS, ARCH].contains(&key.as_str())
            || [
                "karpenter.",
                "topology.",
                "node.kubernetes.io/",
                "eks.amazonaws.com/",
            ]
            .iter()
            .any(|start| key.starts_with(start));
        match is_chosen {
            true => required.set(key, [value]),
            false => labels.set(key, value),
        }
    }
    let requirements = required.entries().iter();
    let requirements = requirements
        .map(|(key, values)| object! { "key": key, "operator": "In", "values": values });
    let taints = node.taints.items().iter().map(|taint| {
        let (key, value, effect) = Toleration::parts(taint);
        object! { "key": key, "value": value, "effect": effect }
    });
    let class = karpenter.node_class_kind.get().unwrap_or(&NodeClass::Ec2);
    let (group, kind) = class.as_ref().split_once('/').unwrap_or_default();
    let spec = object! {
        "template": object! {
            "metadata": object! { "labels": labels }.non_empty(),
            "spec": object! {
                "nodeClassRef": object! { "group": group, "kind": kind, "name": &karpenter.node_class },
                "requirements": Value::list(requirements),
                "taints": Value::list(taints).non_empty(),
            },
        },
        "limits": object! { "nodes": &node.max_count }.non_empty(),
        // To pack nodes more tightly, it would evict runners, and their jobs would be lost.
        "disruption": object! { "consolidationPolicy": "WhenEmpty", "consolidateAfter": "5m" },
    };
    let metadata = object! { "name": &node.name };
    with_spec("karpenter.sh/v1", "NodePool", &metadata, spec)
}
