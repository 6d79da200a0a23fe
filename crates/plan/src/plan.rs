//! The plan: everything that a fleet would put on its clusters and in `manifests/`.

use std::collections::BTreeMap;
use std::sync::Arc;

use argosmith_model::{Fleet, Origin, Owner, RepoPath, Str, Value};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::apps::PlannedCluster;
use crate::install::Instance;
use crate::{Content, Files, OutputFile, apps, arc, install, secrets, sets, settings};

/// The sync waves of what the root Application holds.
pub mod wave {
    /// The annotation that holds a wave.
    pub const ANNOTATION: &str = "argocd.argoproj.io/sync-wave";
    /// Projects come first and go last: an Application cannot finish deleting without its own.
    pub const PROJECTS: i64 = -3;
    /// The Secrets with which Argo CD reaches clusters and repositories.
    pub const CREDENTIALS: i64 = -2;
    /// ARC's controller, which brings the CRDs.
    pub const CONTROLLER: i64 = -1;
    /// Pools and their sets. Apps start here too, so that pools do not wait for them.
    pub const POOLS: i64 = 0;

    /// An object's wave.
    pub fn of(object: &argosmith_model::Value) -> i64 {
        let wave = object["metadata"]["annotations"][ANNOTATION].text();
        wave.parse().unwrap_or(0)
    }
}

/// A lowered fleet.
pub struct Plan {
    /// What was declared.
    pub fleet: Arc<Fleet>,
    /// The config crate's folder, beside `manifests/`.
    pub config_folder: String,
    /// Each Argo CD, by the name of its cluster.
    pub instances: BTreeMap<Str, Arc<Instance>>,
    /// Each cluster, by name.
    pub clusters: BTreeMap<Str, Arc<PlannedCluster>>,
    /// Every Application that would exist, generated ones included.
    pub applications: Vec<Application>,
    /// What the roots sync besides Applications: projects, sets, Secrets.
    pub objects: Vec<Object>,
    /// Apps and projects.
    pub apps: apps::Lowered,
    /// Pools and controllers.
    pub arc: arc::Lowered,
    /// Installs.
    pub install: install::Lowered,
    /// The Secrets in use.
    pub secrets: secrets::Lowered,
    /// The user's own sets.
    pub sets: sets::Lowered,
    /// argocd-cm and health checks.
    pub settings: settings::Lowered,
    /// What `generate` writes.
    pub outputs: Vec<OutputFile>,
    /// What commands need to know besides, by name.
    pub facts: BTreeMap<String, Box<RawValue>>,
    /// The faults that lowering ran into.
    pub problems: Vec<Problem>,
    pub(crate) files: Arc<dyn Files>,
}

/// One Argo CD Application.
#[derive(Clone)]
pub struct Application {
    /// The Argo CD that has it.
    pub instance: Arc<Instance>,
    /// The cluster that it deploys to; empty if that is none of the fleet's.
    pub cluster: Str,
    /// The whole object, after patches.
    pub object: Value,
    /// How it gets there.
    pub via: Via,
    /// The declaration behind it.
    pub owner: Owner,
}

impl Application {
    /// Its name, with the origin of what that was made from.
    pub fn name(&self) -> &Value {
        &self.object["metadata"]["name"]
    }
}

/// How an Application reaches its Argo CD.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Via {
    /// It is the root, which is applied once.
    Bootstrap,
    /// The root syncs it, from a file of its own.
    Root,
    /// The ApplicationSet of that name generates it.
    Set(Str),
}

/// An object that a root syncs.
#[derive(Clone)]
pub struct Object {
    /// The Argo CD whose root that is.
    pub instance: Arc<Instance>,
    /// The whole object, after patches.
    pub object: Value,
    /// The declaration behind it.
    pub owner: Owner,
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

    /// The objects of one kind that the roots sync.
    pub fn objects_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Object> {
        self.objects
            .iter()
            .filter(move |one| one.object["kind"] == kind)
    }
}
