//! Whether a pod fits a shape of node, as Kubernetes' scheduler would judge it.

use std::collections::BTreeMap;

use argosmith_model::arc::{Node, Toleration};
use argosmith_model::review::containers;
use argosmith_model::{Located, Origin, Str, Value};
use argosmith_plan::arc::{Pool, amount};

/// An amount of each resource.
pub(crate) type Amounts = BTreeMap<Str, f64>;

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
        "memory" | "ephemeral-storage" => {
            format!("{}Gi of {resource}", rounded(amount / f64::from(1 << 30)))
        }
        _ => format!("{} of {resource}", rounded(amount)),
    }
}

/// A container's requests. A limit stands in for a request that is not given.
fn requests(container: &Value) -> impl Iterator<Item = &(Str, Value)> {
    let (requests, limits) = (
        &container["resources"]["requests"],
        &container["resources"]["limits"],
    );
    requests.entries().iter().chain(
        limits
            .entries()
            .iter()
            .filter(|(resource, _)| requests.get(resource).is_none()),
    )
}

fn add(total: &mut Amounts, container: &Value) {
    for (resource, request) in requests(container) {
        *total.entry(resource.clone()).or_default() += amount(request).unwrap_or(0.0);
    }
}

/// The most that a pod needs at any time. Init containers run alone, beside the sidecars before them.
pub(crate) fn peak(spec: &Value) -> Amounts {
    let (mut running, mut moments) = (Amounts::new(), Vec::new());
    for container in spec["initContainers"].items() {
        if container["restartPolicy"] == "Always" {
            add(&mut running, container);
        } else {
            let mut moment = running.clone();
            add(&mut moment, container);
            moments.push(moment);
        }
    }
    spec["containers"]
        .items()
        .iter()
        .for_each(|container| add(&mut running, container));
    for (resource, amount) in moments.into_iter().flatten() {
        let most = running.entry(resource).or_default();
        *most = most.max(amount);
    }
    running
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
        // Kubernetes sets labels of its own, which nobody should have to list.
        let is_assumed = |key: &str| {
            key.split_once('/')
                .is_some_and(|(domain, _)| domain.ends_with("kubernetes.io"))
                && all.iter().all(|node| node.labels.entry(key).is_none())
        };
        let label = |key: &str| node.labels.entry(key).map(|value| value.as_str());
        let misfit = |key: &str, origin: Origin, cause| {
            let mut known: Vec<_> = all
                .iter()
                .filter_map(|node| Some(node.labels.entry(key)?.as_str()))
                .collect();
            known.sort_unstable();
            known.dedup();
            let (closeness, help) = match known[..] {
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
            Some(Misfit {
                closeness,
                origin,
                cause,
                help,
            })
        };
        for (key, wanted) in self.spec["nodeSelector"].entries() {
            if !is_assumed(key) && label(key) != wanted.as_str() {
                return misfit(
                    key,
                    wanted.origin,
                    format!(
                        "`{}` lacks the label `{key}={}`",
                        node.name.text(),
                        wanted.text()
                    ),
                );
            }
        }
        let fails = |expression: &&Value| {
            let key = expression["key"].text();
            let listed = label(key)
                .is_some_and(|value| expression["values"].items().iter().any(|one| *one == value));
            !is_assumed(key)
                && match expression["operator"].text() {
                    "In" => !listed,
                    "NotIn" => listed,
                    "Exists" => label(key).is_none(),
                    "DoesNotExist" => label(key).is_some(),
                    _ => false,
                }
        };
        // Any one term is enough.
        let terms =
            self.spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
                ["nodeSelectorTerms"]
                .items();
        let failed: Vec<_> = terms
            .iter()
            .map(|term| term["matchExpressions"].items().iter().find(fails))
            .collect::<Option<_>>()?;
        let (key, origin) = (failed.first()?["key"].text(), failed[0].origin);
        misfit(
            key,
            origin,
            format!(
                "`{}` does not meet the affinity for `{key}`",
                node.name.text()
            ),
        )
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
            effect == Some("PreferNoSchedule")
                || self.spec["tolerations"].items().iter().any(|toleration| {
                    let admits = |field: &str, wanted: &str| {
                        toleration[field].text().is_empty() || toleration[field] == wanted
                    };
                    admits("key", key)
                        && admits("effect", effect.unwrap_or_default())
                        && (toleration["operator"] == "Exists"
                            || toleration["value"].text() == value.unwrap_or_default())
                })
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
