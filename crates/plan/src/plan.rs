//! The plan: everything that a fleet would put on its clusters and in `manifests/`.

use std::collections::BTreeMap;
use std::sync::Arc;

use argosmith_argocd::{Deployment, Instance, Repository};
use argosmith_model::apps::Source;
use argosmith_model::{Fleet, Origin, Owner, RepoPath, Str};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::checkouts::Checkouts;
use crate::clusters::{PlannedCluster, PlannedInstance};
use crate::handover::Remarked;
use crate::{Content, IdlePatch, OutputFile, Unreadable, apps, arc, secrets, sets, settings};

/// The sync waves of what the root Application holds.
pub mod wave {
    /// Projects come first and go last: an Application cannot finish deleting without its own.
    pub const PROJECTS: i64 = -3;
    /// The Secrets with which Argo CD reaches clusters and repositories.
    pub const CREDENTIALS: i64 = -2;
    /// ARC's controller, which brings the CRDs.
    pub const CONTROLLER: i64 = -1;
    /// Pools and their sets. Apps start here too, so that pools do not wait for them.
    pub const POOLS: i64 = 0;
}

/// A lowered fleet.
pub struct Plan {
    /// What was declared.
    pub fleet: Arc<Fleet>,
    /// The config crate's folder, beside `manifests/`.
    pub config_folder: String,
    /// Each Argo CD, by the name of its cluster.
    pub instances: BTreeMap<Str, Arc<PlannedInstance>>,
    /// Each cluster, by name.
    pub clusters: BTreeMap<Str, Arc<PlannedCluster>>,
    /// What Argo CD would make of the generated files.
    pub deployment: Deployment,
    /// Apps and projects.
    pub apps: apps::Lowered,
    /// Pools and controllers.
    pub arc: arc::Lowered,
    /// The Secrets in use.
    pub secrets: secrets::Lowered,
    /// Sets and discovered folders.
    pub sets: sets::Lowered,
    /// argocd-cm and health checks.
    pub settings: settings::Lowered,
    /// What `generate` writes.
    pub outputs: Vec<OutputFile>,
    /// What commands need to know besides, by name.
    pub facts: BTreeMap<String, Box<RawValue>>,
    /// The files that are named and could not be read.
    pub unreadable: Vec<Noted<Unreadable>>,
    /// The paths that were not read because they leave the repository.
    pub paths_outside: Vec<Noted<String>>,
    /// The patches that were applied to nothing.
    pub idle_patches: Vec<Noted<IdlePatch>>,
    /// What rendering has shown of the charts; none unless the command line has rendered them all.
    pub remarks: Option<Vec<Noted<Remarked>>>,
    /// The workspace. Its paths start at the folder that holds `manifests/`, and may lead above it.
    pub(crate) files: Arc<dyn Repository>,
    pub(crate) checkouts: Checkouts,
}

/// Something that lowering came across, which cannot be told from its result.
pub struct Noted<T> {
    /// The declaration that was being lowered.
    pub owner: Owner,
    /// The value in question.
    pub origin: Origin,
    /// What there is to know about it.
    pub what: T,
}

impl<T> Noted<T> {
    pub(crate) fn new(owner: &Owner, origin: Origin, what: T) -> Self {
        Noted {
            owner: owner.clone(),
            origin,
            what,
        }
    }
}

impl Plan {
    /// Adds the file at `path` under `manifests/`.
    pub(crate) fn emit(&mut self, path: String, owner: &Owner, content: Content) {
        self.outputs.push(OutputFile {
            path,
            source: self.source_file(owner),
            content,
            owner: owner.clone(),
        });
    }

    /// What the config says of one of the deployment's Argo CDs.
    pub fn planned(&self, instance: &Instance) -> &PlannedInstance {
        // A cluster that no Argo CD manages has one that stands in.
        let declared = self.instances.get(&instance.name);
        declared.unwrap_or_else(|| &self.clusters[&instance.name].instance)
    }

    /// Each source of each placed app and of each set's template, as it is declared.
    pub fn declared_sources(&self) -> impl Iterator<Item = (&Owner, &Source)> {
        let placed = self
            .apps
            .apps
            .iter()
            .map(|app| (&app.placed.owner, &app.placed.workload));
        let sets = self.sets.sets.iter().map(|set| &set.declared);
        let templates = sets.filter_map(|set| Some((&set.owner, &set.template.get()?.0)));
        placed
            .chain(templates)
            .flat_map(|(owner, app)| apps::sources_of(app).map(move |source| (owner, source)))
    }

    /// The config file that declares `owner`, as headers name it.
    pub fn source_file(&self, owner: &Owner) -> String {
        let file = owner
            .declare
            .or(owner.call)
            .position()
            .map_or("", |at| at.file);
        RepoPath::join([self.config_folder.as_str(), file])
    }

    /// Where a value was written, for messages: `config/src/pools.rs:12`.
    pub fn place(&self, origin: Origin) -> String {
        match (origin.data(), origin.position()) {
            (None, Some(at)) => format!(
                "{}:{}",
                RepoPath::join([self.config_folder.as_str(), at.file]),
                at.line
            ),
            _ => origin.to_string(),
        }
    }

    /// Leaves plain data for a command, which reads it with [`crate::Output::fact`].
    pub(crate) fn fact(&mut self, name: &str, fact: &impl Serialize) {
        self.facts
            .insert(name.into(), to_raw_value(fact).unwrap_or_default());
    }
}
