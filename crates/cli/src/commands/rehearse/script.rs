//! What passes between the two processes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use argosmith_argocd::object::ObjectKey;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The rehearsal of one Argo CD.
#[derive(Default, Serialize, Deserialize)]
pub struct Script {
    /// Its namespace.
    pub namespace: String,
    /// Each gets an API server. The first is Argo CD's own.
    pub clusters: Vec<String>,
    /// Which of them answers for each address.
    pub servers: BTreeMap<String, String>,
    /// Argo CD's CRDs.
    pub crds: Vec<Value>,
    /// The data of argocd-cmd-params-cm.
    pub params: BTreeMap<String, String>,
    /// The Applications that Argo CD is to sync. Any other is reported as Synced and Healthy.
    pub rehearsed: BTreeSet<String>,
    /// The sets whose generators need what is out of reach.
    pub unseen_sets: BTreeSet<String>,
    /// The custom kinds, as `group_Kind`.
    pub custom_kinds: BTreeSet<String>,
    /// The CRDs that name a conversion webhook.
    pub converted: BTreeSet<String>,
    pub operators: BTreeSet<Operator>,
    pub supplies: Supplies,
    /// The base, if there is one, and then the work tree.
    pub acts: Vec<Act>,
    /// Whether to open the door at this port afterwards.
    pub door: Option<u16>,
}

/// What the lab serves in the internet's place.
#[derive(Default, Serialize, Deserialize)]
pub struct Supplies {
    /// The clone that holds each act's commit.
    pub clone: PathBuf,
    /// The URLs that it answers for.
    pub urls: BTreeSet<String>,
    /// The references that lead to the act's commit. `HEAD` is the first.
    pub references: Vec<String>,
    /// By repository: each archive, with its Chart.yaml.
    pub charts: BTreeMap<String, BTreeMap<PathBuf, Value>>,
    /// By URL.
    pub files: BTreeMap<String, PathBuf>,
}

/// One version of the repository.
#[derive(Serialize, Deserialize)]
pub struct Act {
    pub commit: String,
    /// The text of bootstrap.yaml.
    pub bootstrap: String,
    /// The data of argocd-cm.
    pub settings: Value,
    /// Whether Argo CD syncs that itself.
    pub is_self_managed: bool,
    /// The cluster of each Application that should come to exist.
    pub applications: BTreeMap<String, String>,
    /// What somebody other than Argo CD puts on each cluster.
    pub given: Vec<(String, Value)>,
}

/// What would take a finalizer off, if its pods ran.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Operator {
    pub cluster: String,
    /// See [`domain`].
    pub domain: String,
    /// Its workload, unless it is installed elsewhere.
    pub workload: Option<Key>,
}

/// The last two labels of an API group, or of a finalizer's name up to its `/`.
pub fn domain(name: &str) -> &str {
    let host = name.split('/').next().unwrap_or(name);
    let start = host.rmatch_indices('.').nth(1);
    &host[start.map_or(0, |(at, _)| at + 1)..]
}

/// An object on a cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Key {
    pub kind: String,
    pub group: String,
    pub namespace: String,
    pub name: String,
}

impl From<ObjectKey> for Key {
    fn from(key: ObjectKey) -> Key {
        Key {
            kind: key.kind,
            group: key.group,
            namespace: key.namespace,
            name: key.name,
        }
    }
}

impl Key {
    /// That of an entry in an Application's status.
    pub fn of(resource: &Value) -> Key {
        Key::deserialize(resource).unwrap_or_default()
    }

    pub fn object_key(&self) -> ObjectKey {
        let key = self.clone();
        ObjectKey {
            kind: key.kind,
            group: key.group,
            namespace: key.namespace,
            name: key.name,
        }
    }
}

/// What the inner process says.
#[derive(Serialize, Deserialize)]
pub enum Event {
    Progress(String),
    /// The lab has failed, which says nothing of the fleet.
    Broke(String),
    Ended(Played),
}

/// What came of a script.
#[derive(Default, Serialize, Deserialize)]
pub struct Played {
    /// One for each act.
    pub endings: Vec<Ending>,
    /// What the last act did to the objects of the one before.
    pub changes: Vec<Change>,
    /// How to reach it, if the door is open.
    pub access: Option<Access>,
}

/// How one act ended.
#[derive(Default, Serialize, Deserialize)]
pub struct Ending {
    pub faults: Vec<Fault>,
    /// The rehearsed Applications that are Synced, each with its health.
    pub synced: BTreeMap<String, String>,
    /// Every Application that exists.
    pub present: BTreeSet<String>,
    /// Those for which a person's part was played.
    pub helped: BTreeSet<(Help, String)>,
}

/// What a person would have had to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Help {
    /// Sync an Application that has no automated sync.
    Sync,
    /// Sync one that Argo CD had given up on.
    SyncAgain,
    /// Confirm a deletion.
    Confirm,
}

/// Why an Application or a set is not at rest.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fault {
    /// The Application's name, or the set's.
    pub subject: String,
    pub kind: FaultKind,
    pub object: Option<Key>,
    /// Argo CD's words, or the API server's by way of it.
    pub said: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FaultKind {
    /// The object could not be applied.
    Refused,
    /// The sync has failed otherwise, or cannot start.
    Failed,
    /// The sync waits for the object.
    Waits,
    /// The object differs from Git after a sync.
    Drifts,
    /// This Application holds the object too.
    Fights(String),
    /// These finalizers hold the object.
    Hangs(String),
    /// The set reports an error.
    Set,
    /// Nothing has moved for this many seconds.
    Stalls(u64),
}

/// What happened to one object.
#[derive(Serialize, Deserialize)]
pub struct Change {
    pub cluster: String,
    pub application: String,
    pub object: Key,
    /// One of the words that `plan` has for it.
    pub action: String,
}

#[derive(Serialize, Deserialize)]
pub struct Access {
    pub kubeconfig: PathBuf,
    /// Whether this build of Argo CD has its web page.
    pub has_page: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finalizer_and_its_operators_group_have_one_domain() {
        assert_eq!(domain("finalizer.keda.sh"), domain("keda.sh"));
        assert_eq!(domain("cnpg.io/delete.all"), domain("postgresql.cnpg.io"));
        assert_eq!(domain("foregroundDeletion"), "foregroundDeletion");
    }
}
