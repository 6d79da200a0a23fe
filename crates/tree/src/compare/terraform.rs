//! What the next `tofu apply` would destroy.

use std::collections::BTreeSet;

use argosmith_plan::install::BUILT_IN_NAMESPACES;

use super::change::{Change, Subject};
use super::comparer::Comparer;
use super::fate::Versions;
use super::remains::{Provider, providers};
use super::verdict::NAMESPACE_DESTROYED;
use crate::state::InstanceState;

impl<'a> Comparer<'a> {
    /// A namespace that leaves the module, while something still runs in it.
    pub(super) fn terraform(&mut self, Versions { old, new }: Versions<'a>) {
        for (cluster, namespace) in namespaces(old).difference(&namespaces(new)) {
            let apps = new.apps.values();
            let tenants =
                apps.filter(|app| app.cluster == *cluster && app.namespace() == namespace);
            let lines: Vec<_> = tenants
                .map(|app| format!("deletes what {} runs there", app.name))
                .collect();
            if !lines.is_empty() {
                let subject = Subject::new("namespace", namespace, cluster);
                let change =
                    Change::new(NAMESPACE_DESTROYED, subject, "leaves the Terraform module");
                self.changes.push(change.with(lines));
            }
        }
    }
}

/// The namespaces that an instance's module creates, each with its cluster.
fn namespaces(instance: &InstanceState) -> BTreeSet<(String, String)> {
    let home = (instance.name.clone(), instance.namespace.clone());
    let installs = (instance.install.iter()).any(|file| file.path.ends_with("/terraform/main.tf"));
    providers(instance)
        .into_iter()
        .filter(|(_, provider)| matches!(provider, Provider::Terraform))
        .map(|((cluster, namespace, _), _)| (cluster, namespace))
        .filter(|place| *place != home && !BUILT_IN_NAMESPACES.contains(&&*place.1))
        .chain(installs.then(|| home.clone()))
        .collect()
}
