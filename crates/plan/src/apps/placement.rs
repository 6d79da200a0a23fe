//! Puts each pool or app on its clusters, with the layers that apply there.

use std::sync::Arc;

use argosmith_model::apps::{Delivery, Target, Workload};
use argosmith_model::{Declared, Field, List, Origin, Owner, Str, Value};

use crate::Plan;
use crate::clusters::PlannedCluster;

/// A workload on one cluster.
#[derive(Clone)]
pub struct Placed<W> {
    /// Its fields there. `layers()` gives each call that went into them.
    pub workload: W,
    /// The fields that all workloads share.
    pub delivery: Delivery,
    /// Its name.
    pub name: Str,
    /// The name of its Application, with the origin of what that was made from.
    pub app_name: Value,
    /// The cluster.
    pub cluster: Arc<PlannedCluster>,
    /// The declaration, with all that is allowed for it there.
    pub owner: Owner,
}

impl Plan {
    /// Each enabled workload of kind `W`, on each of its clusters.
    pub(crate) fn placed<W: Workload>(&self) -> Vec<Placed<W>> {
        let mut placed = Vec::new();
        for declared in self.fleet.all::<W>() {
            let clusters = self.targets(&declared.delivery().clusters).into_iter();
            let each = clusters.map(|cluster| resolve(declared, cluster));
            placed.extend(each.filter(|one| one.delivery.enabled.is(true)));
        }
        placed
    }

    /// The clusters that `target` stands for.
    pub fn clusters_of(&self, target: &Target) -> Vec<Arc<PlannedCluster>> {
        let all = self.clusters.values();
        match target {
            Target::Cluster(name) => self
                .clusters
                .get(name.name())
                .cloned()
                .into_iter()
                .collect(),
            Target::Environment(name) => all
                .filter(|one| {
                    one.environments
                        .iter()
                        .any(|is_in| name.name() == is_in.name.text())
                })
                .cloned()
                .collect(),
            Target::Selector(selector) => {
                let has = |one: &PlannedCluster, key: &str, value: &Str| {
                    one.labels
                        .entry(key)
                        .is_some_and(|own| *own.value == *value)
                };
                all.filter(|one| {
                    selector
                        .labels
                        .entries()
                        .all(|(key, value)| has(one, key, value))
                        && !selector
                            .except
                            .entries()
                            .any(|(key, value)| has(one, key, value))
                })
                .cloned()
                .collect()
            }
        }
    }

    /// The clusters that a `clusters` field stands for, each once and in order of name.
    pub fn targets(&self, targets: &Field<List<Target>>) -> Vec<Arc<PlannedCluster>> {
        let mut clusters: Vec<_> = targets
            .items()
            .iter()
            .flat_map(|target| self.clusters_of(target))
            .collect();
        clusters.sort_by(|a, b| a.name.cmp(&b.name));
        clusters.dedup_by(|a, b| a.name == b.name);
        clusters
    }
}

fn resolve<W: Workload>(declared: &Declared<W>, cluster: Arc<PlannedCluster>) -> Placed<W> {
    let mut workload = declared.value.clone();
    let defaults: Vec<_> = cluster
        .environments
        .iter()
        .filter_map(W::defaults)
        .cloned()
        .collect();
    if !defaults.is_empty() {
        let (prototype, own) = workload.split();
        let layers = prototype.into_iter().chain(defaults).chain([own]);
        workload = layers
            .reduce(|lower, upper| upper.over(&lower))
            .unwrap_or(workload);
    }
    if let Some(there) = workload.overrides().entry(&cluster.name) {
        workload = there.0.over(&workload);
    }
    let (delivery, name) = (workload.delivery(), workload.declared_name());
    let named_at = workload
        .lookup("name")
        .and_then(|name| name.written_at())
        .unwrap_or(Origin::NONE);
    let default_name = match delivery.app_prefix.get() {
        Some(prefix) => format!("{prefix}{}", cluster.qualify(&name)).into(),
        None => cluster.qualify(&name),
    };
    Placed {
        app_name: delivery
            .app_name
            .value()
            .or(Value::from(default_name).at(named_at)),
        owner: Owner {
            allow: workload.allowed().over(&cluster.owner.allow),
            ..declared.owner.clone()
        },
        workload,
        delivery,
        name,
        cluster,
    }
}
