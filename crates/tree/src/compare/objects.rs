//! Changes to the plain manifests and other files that an Application reads.

use std::collections::BTreeMap;
use std::sync::Arc;

use argosmith_argocd::object::ObjectKey;
use argosmith_argocd::{Cluster, File};
use argosmith_model::Value;

use super::change::{Change, Subject};
use super::comparer::{Comparer, Placed, aligned};
use super::diff::{Difference, differences};
use super::typed;
use super::verdict::*;
use crate::state::App;

/// Kinds that serve no traffic and hold no data but what Git has. Charts add and drop them all the
/// time, and any other kind may be a workload or a database.
const REPLACEABLE: [&str; 15] = [
    "ClusterRole",
    "ClusterRoleBinding",
    "ConfigMap",
    "CronJob",
    "HorizontalPodAutoscaler",
    "Job",
    "LimitRange",
    "NetworkPolicy",
    "PodDisruptionBudget",
    "PodMonitor",
    "PrometheusRule",
    "Role",
    "RoleBinding",
    "ServiceAccount",
    "ServiceMonitor",
];

/// Whether the loss of an object is a plain update. What a cluster's Secret means has its own verdicts.
pub(super) fn is_replaceable(object: &Value) -> bool {
    REPLACEABLE.contains(&object["kind"].text()) || Cluster::from_secret(object).is_some()
}

impl<'a> Comparer<'a> {
    /// Reports the objects whose loss hurts, and returns the other differences.
    pub(super) fn objects(
        &mut self,
        placed: Placed<'a>,
        new: &'a App,
        subject: &Subject,
    ) -> Vec<Difference> {
        let (old, mut fields) = (placed.app, Vec::new());
        // Once a tool renders them, or they come from elsewhere, objects are unknown and not gone.
        let now_unseen = new.inputs.unseen.len() > old.inputs.unseen.len()
            && changed_files(&old.inputs.manifests, &new.inputs.manifests)
                .iter()
                .any(Difference::is_removal);
        if old.inputs.manifests == new.inputs.manifests || now_unseen {
            return fields;
        }
        self.shedding.push(placed);
        for (key, before, after) in aligned(old.objects(), new.objects()) {
            let whole = || Difference::opaque(key.to_string(), before.is_some(), after.is_some());
            match (before, after) {
                _ if key.is_argo_cd() || before == after => {}
                (Some(before), Some(after)) if !key.kind.ends_with("Secret") => {
                    fields.extend(differences(typed::OBJECT, before, after).into_iter().map(
                        |field| Difference {
                            name: format!("{key} {}", field.name),
                            ..field
                        },
                    ));
                }
                (Some(before), None) if !is_replaceable(before) => {
                    let change = |verdict, summary| Change::new(verdict, subject.clone(), summary);
                    let change = match self.remains.owner(&old.cluster, key) {
                        Some(heir) if new.prunes(before) => {
                            change(OBJECTS_HANDED_OVER, format!("{key} moves to {}", heir.name))
                        }
                        None if new.prunes(before) => {
                            change(OBJECTS_DELETED, format!("{key} is deleted"))
                                .with(self.evicted(old, key))
                        }
                        Some(_) => continue,
                        None => change(LEFT_RUNNING, format!("{key} leaves Git")),
                    };
                    self.changes.push(change);
                }
                _ => fields.push(whole()),
            }
        }
        fields
    }

    /// The apps that go on deploying to `object`, if it is a Namespace.
    pub(super) fn evicted(&self, owner: &'a App, object: &'a ObjectKey) -> Vec<String> {
        if object.kind != "Namespace" {
            return Vec::new();
        }
        let tenants = self.remains.tenants(&owner.cluster, &object.name);
        let line = |app: &&App| {
            format!(
                "deletes what {} runs in namespace {}",
                app.name, object.name
            )
        };
        tenants.iter().map(line).collect()
    }
}

/// The files that differ, by path alone.
pub(super) fn changed_files(old: &[Arc<File>], new: &[Arc<File>]) -> Vec<Difference> {
    fn by_path(files: &[Arc<File>]) -> BTreeMap<&str, &File> {
        files.iter().map(|file| (&*file.name, &**file)).collect()
    }
    aligned(&by_path(old), &by_path(new))
        .filter(|(_, old, new)| old != new)
        .map(|(path, old, new)| Difference::opaque(path.to_string(), old.is_some(), new.is_some()))
        .collect()
}
