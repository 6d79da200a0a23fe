//! The fields that steer a pod to a node.

use argosmith_model::arc::{Affinity, Node, Os, RunnerPool, Toleration};
use argosmith_model::{Field, Kind, List, Located, Value, object};

use super::SCALE_SET_LABEL;

/// The label with a node's operating system.
pub const OS: &str = "kubernetes.io/os";
/// The label with a node's architecture.
pub const ARCH: &str = "kubernetes.io/arch";
/// How Karpenter, EKS, GKE and AKS label a spot node.
pub const SPOT_LABELS: [(&str, &str); 4] = [
    ("karpenter.sh/capacity-type", "spot"),
    ("eks.amazonaws.com/capacityType", "SPOT"),
    ("cloud.google.com/gke-spot", "true"),
    (AKS_SPOT, "spot"),
];
/// AKS also taints its spot nodes with this key.
const AKS_SPOT: &str = "kubernetes.azure.com/scalesetpriority";

/// Whether the pool says that it runs on Windows, or asks for such nodes.
pub fn is_windows(pool: &RunnerPool) -> bool {
    let is_it = |value: &str| value == "windows";
    if let Some(os) = pool.os.get() {
        return *os == Os::Windows;
    }
    let required = pool.affinity.get().and_then(|it| it.require.entry(OS));
    pool.node_selector.entry(OS).is_some_and(|it| is_it(it))
        || required.is_some_and(|it| matches!(it.items(), [only] if is_it(only)))
}

/// Whether a shape is labelled as one of Windows nodes.
pub fn runs_windows(node: &Node) -> bool {
    node.labels
        .entry(OS)
        .is_some_and(|it| it.as_str() == "windows")
}

pub(super) fn tolerations(tolerations: &Field<List<Toleration>>) -> Value {
    let toleration = |text: &Located<Toleration>| {
        let (key, value, effect) = Toleration::parts(text);
        let operator = if value.is_some() { "Equal" } else { "Exists" };
        object! { "key": (key != "*").then_some(key), "operator": operator, "value": value, "effect": effect }.at(text.origin)
    };
    Value::list(tolerations.items().iter().map(toleration))
        .at(tolerations.origin())
        .non_empty()
}

/// The selector, which also asks for `os` unless it names a system itself.
pub(super) fn selector(mut labels: Value, os: Option<&str>) -> Value {
    if labels[OS].is_null() {
        labels.set(OS, os);
    }
    labels.non_empty()
}

/// Sets what a pool's runners and its jobs' pods have in common.
pub(super) fn apply(pool: &RunnerPool, os: Option<&str>, spec: &mut Value) {
    spec.set("nodeSelector", selector(pool.node_selector.value(), os));
    spec.set("tolerations", tolerations(&pool.tolerations));
    if pool.spot.is(false) {
        let spot = object! { "key": AKS_SPOT, "operator": "Equal", "value": "spot", "effect": "NoSchedule" };
        spec.entry("tolerations").items_mut().push(spot);
    }
    if pool.affinity.is_set() || pool.spot.is_set() {
        let given = pool.affinity.get().cloned().unwrap_or_default();
        spec.set("affinity", affinity(&given, &pool.spot));
    }
    spec.set("priorityClassName", &pool.priority_class);
    spec.set("runtimeClassName", &pool.runtime_class);
}

fn affinity(affinity: &Affinity, spot: &Field<bool>) -> Value {
    let expression = |operator: &str, key: Value, values: Value| {
        let origin = values.origin;
        object! { "key": key, "operator": operator, "values": values }.at(origin)
    };
    let required = affinity
        .require
        .entries()
        .map(|(key, values)| expression("In", key.into(), values.into()));
    let excluded = affinity
        .exclude
        .entries()
        .map(|(key, values)| expression("NotIn", key.into(), values.into()));
    let all: Vec<_> = required.chain(excluded).collect();
    let of_spot = |operator| {
        SPOT_LABELS.map(|(key, value)| {
            expression(operator, key.into(), Value::from([value]).at(spot.origin()))
        })
    };
    // A node must meet one term, and every expression of it.
    let terms = match spot.get() {
        Some(true) => of_spot("In").map(|one| [&all[..], &[one]].concat()).into(),
        Some(false) => vec![[&all[..], &of_spot("NotIn")].concat()],
        None => Vec::from_iter((!all.is_empty()).then_some(all)),
    };
    let terms = Value::list(
        terms
            .into_iter()
            .map(|it| object! { "matchExpressions": it }),
    );
    let preferred = affinity.prefer.entries().map(|(key, values)| {
        let expressions = [expression("In", key.into(), values.into())];
        object! { "weight": 100, "preference": object! { "matchExpressions": expressions } }
    });
    let nodes = object! {
        "requiredDuringSchedulingIgnoredDuringExecution": object! { "nodeSelectorTerms": terms.non_empty() }.non_empty(),
        "preferredDuringSchedulingIgnoredDuringExecution": Value::list(preferred).non_empty(),
    };
    object! { "nodeAffinity": nodes.non_empty() }
        .at(affinity.origin())
        .non_empty()
}

pub(super) fn spread(pool: &RunnerPool) -> Value {
    let constraint = |key| {
        // The controller puts this label on each runner's pod.
        let labels = Value::map([(SCALE_SET_LABEL, pool.name.text())]);
        object! {
            "topologyKey": Value::from(key),
            "maxSkew": 1,
            "whenUnsatisfiable": "ScheduleAnyway",
            "labelSelector": object! { "matchLabels": labels },
        }
    };
    Value::list(pool.spread.items().iter().map(constraint)).non_empty()
}

/// The pool's `pod_annotations`, after those that keep autoscalers from evicting a pod.
pub(super) fn annotations(pool: &RunnerPool) -> Value {
    let guard = || object! { "cluster-autoscaler.kubernetes.io/safe-to-evict": "false", "karpenter.sh/do-not-disrupt": "true" };
    let mut annotations = Value::from((!pool.evictable.is(true)).then(guard));
    for (key, value) in pool.pod_annotations.entries() {
        annotations.set(key, value);
    }
    annotations
}
