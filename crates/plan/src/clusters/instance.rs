//! An Argo CD, and where it finds `manifests/`.

use std::ops::Deref;
use std::sync::Arc;

use argosmith_argocd::Instance;
use argosmith_model::apps::Cluster;
use argosmith_model::install::{ArgoCd, Install};
use argosmith_model::{Declared, Kind, RepoPath, Value, Version, object};
use serde::{Deserialize, Serialize};

use crate::Plan;

/// One Argo CD, with what the config says of it.
pub struct PlannedInstance {
    /// It as Argo CD's objects know it. Its name is also that of its folder in `manifests/`.
    pub deployed: Arc<Instance>,
    /// What was declared.
    pub argocd: ArgoCd,
    /// The folder of that repository that holds `manifests/`; `.` for its root.
    pub folder: String,
}

/// The folder that a config states, for `generate` to check against Git.
#[derive(Serialize, Deserialize)]
pub struct StatedFolder {
    /// From the repository's root.
    pub folder: String,
    /// Where it is stated, or could be.
    pub place: String,
}

impl PlannedInstance {
    pub(crate) fn new(cluster: &Declared<Cluster>) -> PlannedInstance {
        let argocd = cluster.argocd.get().cloned().unwrap_or_default();
        let deployed = Instance {
            name: cluster.name.text().into(),
            namespace: argocd.namespace.text_or("argocd").into(),
            repo: argocd.repo.value(),
            revision: argocd.revision.value(),
            default_branch: None,
            version: Some(release(&argocd)),
            owner: cluster.owner.clone(),
        };
        PlannedInstance {
            deployed: Arc::new(deployed),
            folder: RepoPath::join([argocd.folder.text()]),
            argocd,
        }
    }

    /// How it gets onto its cluster.
    pub fn install(&self) -> Install {
        self.argocd.install.get().copied().unwrap_or(Install::Helm)
    }

    /// Its version of Argo CD, without a `v`.
    pub fn version(&self) -> &str {
        version(&self.argocd)
    }

    /// The name of the Application through which it manages itself, if it does.
    pub fn own_application(&self) -> Option<&str> {
        let manages = self.argocd.self_managed.is(true) && self.install() != Install::External;
        manages.then(|| self.argocd.app_name.text_or("argocd"))
    }

    /// The path in the repository of `path` under `manifests/`.
    pub fn repo_path(&self, path: &str) -> String {
        RepoPath::join([self.folder.as_str(), "manifests", path])
    }

    /// From the repository's root: `path`, which starts at the workspace unless it starts with `/`.
    pub fn source_path(&self, path: &str) -> String {
        let start = if path.starts_with('/') {
            ""
        } else {
            &self.folder
        };
        RepoPath::join([start, path])
    }

    /// The path from the workspace of a path in the repository.
    pub fn local_path(&self, repo_path: &str) -> String {
        RepoPath::between(&self.folder, &RepoPath::join([repo_path]))
    }

    /// The source that lets another one name the repository's files as `$values/…`.
    pub fn values_source(&self) -> Value {
        object! { "repoURL": &self.repo, "targetRevision": &self.revision, "ref": "values" }
    }
}

impl Deref for PlannedInstance {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        &self.deployed
    }
}

fn version(argocd: &ArgoCd) -> &str {
    let stated = argocd.version.get();
    stated.map_or(super::versions::DEFAULT_VERSION, |version| version.bare())
}

/// The release that both its image and its CRDs have reached.
fn release(argocd: &ArgoCd) -> (u32, u32) {
    let chart = argocd.chart_version.get();
    let of_chart = chart.and_then(|pin| super::versions::installed_by(pin));
    let both = [Some(version(argocd)), of_chart];
    let older = both.into_iter().flatten().map(Version::parse).min();
    older
        .flatten()
        .map_or((0, 0), |(major, minor, _)| (major, minor))
}

pub(crate) fn instances(plan: &mut Plan) {
    let fleet = plan.fleet.clone();
    let mut folders = Vec::new();
    for cluster in fleet
        .all::<Cluster>()
        .filter(|cluster| cluster.argocd.is_set())
    {
        let instance = PlannedInstance::new(cluster);
        let place = plan.place(instance.argocd.folder.origin().or(instance.argocd.origin()));
        folders.push(StatedFolder {
            folder: instance.folder.clone(),
            place,
        });
        plan.instances
            .entry(instance.name.clone())
            .or_insert(Arc::new(instance));
    }
    plan.fact("folders", &folders);
}
