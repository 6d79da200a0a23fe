//! Whether a pod fits a shape of node, as Kubernetes' scheduler would judge it.

use std::collections::BTreeSet;

use argosmith_model::arc::{Node, Toleration};
use argosmith_model::review::containers;
use argosmith_model::{Located, Origin, Value};
use argosmith_plan::arc::Pool;
use argosmith_plan::arc::placement::{ARCH, OS, SPOT_LABELS};
use argosmith_plan::arc::scheduling::{
    Amounts, Label, amount, peak, requests, tolerates, unmet_label,
};

/// What one pod, or two that must share a node, ask of it.
pub(super) struct Demand<'a> {
    /// The spec that the scheduler sees.
    spec: &'a Value,
    /// The spec of the pod that follows it to its node, or null.
    follower: &'a Value,
    pub amounts: Amounts,
}

/// Why a pod does not fit a shape.
pub(super) struct Misfit {
    /// Larger for a shape that fails a later test, or by less.
    pub closeness: f64,
    pub origin: Origin,
    pub cause: String,
    pub help: String,
}

/// What one node has of `resource`; none if that is not known.
pub(super) fn provided(node: &Node, resource: &str) -> Option<f64> {
    match resource {
        "cpu" => amount(&node.cpu.value()),
        "memory" => amount(&node.memory.value()),
        "ephemeral-storage" => amount(&node.ephemeral_storage.value()),
        "nvidia.com/gpu" if node.gpus.is_set() => amount(&node.gpus.value()),
        _ => node
            .extended_resources
            .entry(resource)
            .map_or(Some(0.0), |given| amount(&given.into())),
    }
}

/// An amount for a message: `7.5 CPUs`, `30Gi of memory`.
pub(crate) fn show(resource: &str, amount: f64) -> String {
    let rounded = |amount: f64| (amount * 1000.0).round() / 1000.0;
    match resource {
        "cpu" => format!("{} CPUs", rounded(amount)),
        "memory" | "storage" | "ephemeral-storage" => {
            format!("{}Gi of {resource}", rounded(amount / f64::from(1 << 30)))
        }
        _ => format!("{} of {resource}", rounded(amount)),
    }
}

/// Whether a shape is spot capacity, by its field or by its cloud's label.
pub(super) fn is_spot(node: &Node) -> bool {
    let has = |(key, value): &(&str, &str)| {
        node.labels
            .entry(key)
            .is_some_and(|it| it.as_str() == *value)
    };
    node.spot.is(false) || SPOT_LABELS.iter().any(has)
}

/// Whether Kubernetes sets this label by itself, so that nobody should have to list it.
fn is_set_by_kubernetes(key: &str) -> bool {
    (key.split_once('/')).is_some_and(|(domain, _)| domain.ends_with("kubernetes.io"))
}

/// Whether Karpenter sets this label from the instance that it chooses.
pub(crate) fn is_set_by_autoscaler(key: &str) -> bool {
    is_set_by_kubernetes(key)
        || ["karpenter.", "topology.", "eks.amazonaws.com/"]
            .iter()
            .any(|it| key.starts_with(it))
}

/// Whether a managed cluster gives a pod the toleration of this taint as it is created: for a device
/// that it requests, and on GKE for the system, architecture or sandbox that it asks for.
pub(crate) fn is_tolerated_for_it(spec: &Value, key: &str, value: &str) -> bool {
    let requested = || {
        containers(spec)
            .flat_map(requests)
            .any(|(name, _)| name == key)
    };
    match key {
        ARCH => spec["nodeSelector"][ARCH] == value,
        "node.kubernetes.io/os" => spec["nodeSelector"][OS] == value,
        "sandbox.gke.io/runtime" => spec["runtimeClassName"] == value,
        _ => key.contains('/') && requested(),
    }
}

/// What a shape has of a label. `instance_types` are its Karpenter's, and `all` the cluster's shapes.
fn label<'n>(
    node: &'n Node,
    instance_types: &'n Value,
    all: &[Located<Node>],
    key: &str,
) -> Label<'n> {
    if let Some(value) = node.labels.entry(key) {
        return Label::Is(value);
    }
    let spot = SPOT_LABELS.iter().find(|(name, _)| *name == key);
    match (node.karpenter.is_set(), key, spot) {
        (true, "karpenter.sh/nodepool", _) => Label::Is(node.name.text()),
        (true, "node.kubernetes.io/instance-type", _) => Label::OneOf(instance_types.items()),
        (true, "karpenter.sh/capacity-type", _) if !node.spot.is(false) => Label::Is("on-demand"),
        (_, _, Some((_, value))) => node.spot.is(false).then_some(*value).into(),
        (true, OS, _) => Label::Is("linux"),
        (true, ..) if is_set_by_autoscaler(key) => Label::Unknown,
        _ if is_set_by_kubernetes(key) && all.iter().all(|it| it.labels.entry(key).is_none()) => {
            Label::Unknown
        }
        (_, OS, _) => Label::Is("linux"),
        _ => Label::Absent,
    }
}

impl<'a> Demand<'a> {
    /// One pod.
    pub fn alone(spec: &'a Value) -> Demand<'a> {
        Demand {
            spec,
            follower: &Value::NULL,
            amounts: peak(spec),
        }
    }

    /// The pods of one busy runner.
    pub fn of(pool: &'a Pool) -> Vec<Demand<'a>> {
        let (runner, job) = (pool.pod(), &pool.job_pod["spec"]);
        let alone = Demand::alone;
        if job.is_null() {
            return vec![alone(runner)];
        }
        if pool.mode() != "kubernetes" {
            return vec![alone(runner), alone(job)];
        }
        let mut both = Demand {
            follower: job,
            ..alone(runner)
        };
        for (resource, amount) in peak(job) {
            *both.amounts.entry(resource).or_default() += amount;
        }
        vec![both]
    }

    /// How many fit on one node; infinite if nothing is requested.
    pub fn per_node(&self, node: &Node) -> f64 {
        let asked = self.amounts.iter().filter(|(_, amount)| **amount > 0.0);
        let counts = asked.filter_map(|(resource, amount)| {
            Some((provided(node, resource)? / amount + 1e-9).floor())
        });
        counts.fold(f64::INFINITY, f64::min)
    }

    /// Why it does not fit `node`, which is one of `all`.
    pub fn misfit(&self, node: &Node, all: &[Located<Node>]) -> Option<Misfit> {
        self.wrong_labels(node, all)
            .or_else(|| self.too_large(node))
            .or_else(|| self.untolerated(node))
    }

    fn wrong_labels(&self, node: &Node, all: &[Located<Node>]) -> Option<Misfit> {
        let types = Value::from(node.karpenter.get().map(|it| &it.instance_types));
        let (key, wanted) = unmet_label(self.spec, |key| label(node, &types, all, key))?;
        let name = node.name.text();
        let known = all
            .iter()
            .filter_map(|it| Some(it.labels.entry(key)?.as_str()));
        let known = Vec::from_iter(known.collect::<BTreeSet<_>>());
        let (closeness, mut help) = match known[..] {
            [] => (
                0.5,
                format!(
                    "no shape has the label `{key}`: correct it, or add it to a node's `labels`"
                ),
            ),
            _ => (
                0.0,
                format!("the shapes have `{key}` = {}", known.join(", ")),
            ),
        };
        let cause = if SPOT_LABELS.iter().any(|it| it.0 == key) && known.is_empty() {
            help = "change the pool's `spot`, or add a shape with that `spot` to the cluster's `nodes`".into();
            format!(
                "`{name}` is {}spot capacity",
                if is_spot(node) { "" } else { "not " }
            )
        } else if let Some(value) = wanted.as_str() {
            format!("`{name}` lacks the label `{key}={value}`")
        } else {
            format!("`{name}` does not meet the affinity for `{key}`")
        };
        Some(Misfit {
            closeness,
            origin: wanted.origin,
            cause,
            help,
        })
    }

    fn too_large(&self, node: &Node) -> Option<Misfit> {
        let shares = self
            .amounts
            .iter()
            .filter_map(|(resource, needed)| Some((resource, *needed, provided(node, resource)?)));
        let short = shares.filter(|(_, needed, there)| *needed > there * (1.0 + 1e-9));
        let (resource, needed, there) = short.min_by(|a, b| (a.2 / a.1).total_cmp(&(b.2 / b.1)))?;
        let parts = containers(self.spec)
            .chain(containers(self.follower))
            .flat_map(requests)
            .filter(|(name, _)| name == resource);
        let size = |request: &Value| amount(request).unwrap_or(0.0);
        let (_, largest) = parts.max_by(|(_, a), (_, b)| size(a).total_cmp(&size(b)))?;
        Some(Misfit {
            closeness: 1.0 + there / needed,
            origin: largest.origin,
            cause: format!(
                "their containers request {} in all, and `{}` has {}",
                show(resource, needed),
                node.name.text(),
                show(resource, there)
            ),
            help: "request less, or add a larger shape to the cluster's `nodes`".into(),
        })
    }

    fn untolerated(&self, node: &Node) -> Option<Misfit> {
        let is_tolerated = |taint: &str| {
            let (key, value, effect) = Toleration::parts(taint);
            let value = value.unwrap_or_default();
            tolerates(self.spec, key, value, effect.unwrap_or_default())
                || effect == Some("NoSchedule") && is_tolerated_for_it(self.spec, key, value)
        };
        let taint = node
            .taints
            .items()
            .iter()
            .find(|taint| !is_tolerated(taint))?;
        Some(Misfit {
            closeness: 2.0,
            origin: self.spec["tolerations"]
                .origin
                .or(self.spec["nodeSelector"].origin),
            cause: format!("`{}` has the taint `{}`", node.name.text(), taint.value),
            help: format!("add \"{}\" to the pool's `tolerations`", taint.value),
        })
    }
}
