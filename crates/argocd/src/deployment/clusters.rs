//! The clusters that an Argo CD knows, and which of them a destination means.

use std::collections::HashMap;

use argosmith_model::{Str, Value};

use crate::{Cluster, IN_CLUSTER_SERVER};

/// A cluster that an Argo CD can deploy to.
#[derive(Clone)]
pub struct KnownCluster {
    /// Its name in the fleet.
    pub name: Str,
    /// What its Secret says. Argo CD's own cluster may have none, and then has no labels.
    pub argocd: Cluster,
    /// If not, another tool knows its address, and `argocd.server` only stands in for that.
    pub is_server_known: bool,
    /// Whether the repository decides that it is registered.
    pub is_by_repository: bool,
}

/// The clusters of one Argo CD.
#[derive(Clone, Default)]
pub struct Clusters {
    all: Vec<KnownCluster>,
    /// Those that have a Secret, which is what a cluster generator reads.
    registered: Vec<Cluster>,
    has_nameless: bool,
    by_name: HashMap<Str, usize>,
    by_server: HashMap<Str, usize>,
}

impl Clusters {
    /// Adds the cluster that the fleet calls `name`. A Secret for Argo CD's own cluster takes the
    /// place of the entry that has none.
    pub fn add(&mut self, name: Str, mut argocd: Cluster, is_by_repository: bool) {
        // Its name comes from a store or is encoded, so no generator's answer can be known.
        if argocd.name.is_empty() {
            self.has_nameless = true;
            return;
        }
        let is_server_known = !argocd.server.is_empty();
        if !is_server_known {
            argocd.server = format!("https://{name}.invalid").into();
        }
        if !argocd.labels.is_null() {
            self.registered.push(argocd.clone());
        }
        let server = Str::from(argocd.server.trim_end_matches('/'));
        let is_default =
            |at: &&usize| self.all[**at].argocd.labels.is_null() && server == IN_CLUSTER_SERVER;
        let at = self
            .by_server
            .get(&server)
            .filter(is_default)
            .copied()
            .unwrap_or(self.all.len());
        self.by_server.insert(server, at);
        self.by_name.insert(argocd.name.clone(), at);
        let known = KnownCluster {
            name,
            argocd,
            is_server_known,
            is_by_repository,
        };
        match self.all.get_mut(at) {
            Some(default) => *default = known,
            None => self.all.push(known),
        }
    }

    /// Adds the cluster of a Secret in the repository of the Argo CD on the cluster `own`.
    pub fn register(&mut self, own: &Str, cluster: Cluster, is_by_repository: bool) {
        let name = match cluster.server == IN_CLUSTER_SERVER {
            true => own.clone(),
            false => cluster.name.clone(),
        };
        self.add(name, cluster, is_by_repository);
    }

    /// All of them, in the order in which they were added.
    pub fn all(&self) -> &[KnownCluster] {
        &self.all
    }

    /// Those that have a Secret, if all of them are known.
    pub fn registered(&self) -> Option<&[Cluster]> {
        (!self.has_nameless).then_some(&self.registered)
    }

    /// The cluster that an Application's `destination` means.
    pub fn find(&self, destination: &Value) -> Option<&KnownCluster> {
        let index = match destination["server"].text().trim_end_matches('/') {
            "" => self.by_name.get(destination["name"].text()),
            server => self.by_server.get(server),
        };
        index.map(|index| &self.all[*index])
    }
}
