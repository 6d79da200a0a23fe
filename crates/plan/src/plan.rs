//! The plan: everything that a fleet would put on its clusters and in `manifests/`.

use std::collections::BTreeMap;
use std::sync::Arc;

use argosmith_argocd::{Deployment, Instance, Repository};
use argosmith_model::{Fleet, Origin, Owner, RepoPath, Str};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::apps::PlannedCluster;
use crate::checkouts::Checkouts;
use crate::install::PlannedInstance;
use crate::{Content, OutputFile, apps, arc, install, secrets, settings};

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
    /// Installs.
    pub install: install::Lowered,
    /// The Secrets in use.
    pub secrets: secrets::Lowered,
    /// argocd-cm and health checks.
    pub settings: settings::Lowered,
    /// What `generate` writes.
    pub outputs: Vec<OutputFile>,
    /// What commands need to know besides, by name.
    pub facts: BTreeMap<String, Box<RawValue>>,
    /// The faults that lowering ran into.
    pub problems: Vec<Problem>,
    /// The workspace. Its paths start at the folder that holds `manifests/`, and may lead above it.
    pub(crate) files: Arc<dyn Repository>,
    pub(crate) checkouts: Checkouts,
}

/// A fault, before `allow` and levels make a finding of it.
#[derive(Clone)]
pub struct Problem {
    /// The rule that it breaks.
    pub rule: Str,
    /// The declaration whose `allow` can silence it.
    pub owner: Owner,
    /// The offending value. If nobody wrote that, the owner's macro call stands in.
    pub origin: Origin,
    /// What would go wrong on the cluster.
    pub message: String,
    /// How to fix it.
    pub help: String,
}

impl Problem {
    /// A fault under `rule`.
    pub fn new(
        rule: &str,
        owner: &Owner,
        origin: Origin,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        let origin = origin.or(owner.call).or(owner.declare);
        Problem {
            rule: rule.into(),
            owner: owner.clone(),
            origin,
            message: message.into(),
            help: help.into(),
        }
    }
}

impl Plan {
    /// Records a fault that only lowering can see. `crates/rules` holds the rule's docs and level.
    pub(crate) fn problem(
        &mut self,
        rule: &str,
        owner: &Owner,
        origin: Origin,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.problems
            .push(Problem::new(rule, owner, origin, message, help));
    }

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
