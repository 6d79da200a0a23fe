//! What a repository deploys: each Argo CD with its clusters, Applications, sets and projects.

mod application;
mod clusters;
mod instance;
mod platform;

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::Arc;

pub use application::Application;
use argosmith_model::{Owner, Str, Value};
pub use clusters::{Clusters, KnownCluster};
pub use instance::Instance;
pub use platform::{Platform, Refusal, RefusalKind};

use crate::object::{PROJECT, argocd_kind};
use crate::{Problem, ProblemKind, Source};

/// What one version of a repository deploys.
///
/// Every value knows the config token or the line that it comes from. What could not be read is
/// here too: see [`Source::unseen`] and [`Set::unseen`].
#[derive(Clone, Default)]
pub struct Deployment {
    /// The clusters of each Argo CD, by the Argo CD's name, where all of them are known.
    pub clusters: BTreeMap<Str, Clusters>,
    /// What each cluster offers, by the fleet's name for it.
    pub platforms: BTreeMap<Str, Platform>,
    /// What each Argo CD is installed with, where that is known.
    pub settings: BTreeMap<Str, Settings>,
    /// Every Application: the roots, those that they sync, and those that sets generate.
    pub applications: Vec<Application>,
    /// What the Argo CDs are given besides: sets, projects, and Secrets for clusters and repositories.
    pub objects: Vec<Object>,
    /// What came of running each set's generators.
    pub sets: Vec<Set>,
    /// What the API servers would refuse; none until the objects have been validated.
    pub refusals: Vec<Refusal>,
}

impl Deployment {
    /// Those of [`objects`](Self::objects) that are of one kind.
    pub fn objects_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Object> {
        let is_it = move |one: &&Object| one.object["kind"] == kind;
        self.objects.iter().filter(is_it)
    }

    /// The template of each set whose Applications only Argo CD can know. Its strings may hold `{{`.
    pub fn templates(&self) -> impl Iterator<Item = &Application> {
        let is_telling = |set: &&Set| {
            // A patch may supply anything that the template lacks.
            set.object["spec"]["templatePatch"].is_null()
                && (set.problems.iter()).any(|problem| problem.kind == ProblemKind::Unknowable)
        };
        self.sets.iter().filter(is_telling).map(|set| &set.template)
    }

    /// The names of the Argo CDs that may have Applications, or destinations, that are not known.
    pub fn hiding_applications(&self) -> HashSet<&str> {
        fn identity(object: &Value) -> (&str, &str) {
            (object["kind"].text(), object["metadata"]["name"].text())
        }
        let read = (self.applications.iter().map(|one| &one.object))
            .chain(self.sets.iter().map(|set| &set.object));
        let followed = LazyCell::new(|| HashSet::<_>::from_iter(read.map(identity)));
        let is_unfollowed = |object: &Value| {
            argocd_kind(object).is_some_and(|kind| kind != PROJECT)
                && !followed.contains(&identity(object))
        };
        let applications = (self.applications.iter())
            .filter(|one| one.cluster.is_empty() || one.objects().any(is_unfollowed));
        let unseen = self.sets.iter().filter(|set| set.unseen().is_some());
        (applications.chain(unseen.map(|set| &set.template)))
            .map(|one| one.instance.name.as_str())
            .collect()
    }

    /// Each source of each Application.
    pub fn sources(&self) -> impl Iterator<Item = (&Application, &Source)> {
        let applications = self.applications.iter();
        applications.flat_map(|one| one.sources.iter().map(move |source| (one, source)))
    }

    /// The problems of one kind that running the sets' generators has met.
    pub fn set_problems(&self, kind: ProblemKind) -> impl Iterator<Item = (&Set, &Problem)> {
        let all = (self.sets.iter()).flat_map(|set| set.problems.iter().map(move |it| (set, it)));
        all.filter(move |(_, problem)| problem.kind == kind)
    }

    /// The cluster that an Application of `instance` deploys to.
    pub fn destination(&self, instance: &Instance, application: &Value) -> Option<&KnownCluster> {
        let clusters = self.clusters.get(&instance.name)?;
        clusters.find(&application["spec"]["destination"])
    }
}

/// The ConfigMaps that decide how an Argo CD treats Applications and sets.
#[derive(Clone, Default)]
pub struct Settings {
    /// The data of argocd-cm.
    pub settings: Value,
    /// The data of argocd-cmd-params-cm.
    pub params: Value,
    /// The services and triggers in argocd-notifications-cm; null if something else writes that.
    pub notifications: Value,
}

/// What creates and deletes an Application, a set or a project.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Via {
    /// Nothing does: it is the root, which is applied once.
    Bootstrap,
    /// The root syncs it.
    Root,
    /// The Application of this qualified name syncs it.
    App(Str),
    /// The ApplicationSet of this qualified name generates it.
    Set(Str),
}

impl fmt::Display for Via {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Via::Bootstrap | Via::Root => f.write_str("the root"),
            Via::App(name) => write!(f, "app {name}"),
            Via::Set(name) => write!(f, "set {name}"),
        }
    }
}

/// An object that an Argo CD acts on, other than an Application.
#[derive(Clone)]
pub struct Object {
    /// That Argo CD.
    pub instance: Arc<Instance>,
    /// The whole object.
    pub object: Value,
    /// What syncs it.
    pub via: Via,
    /// The declaration behind it, if a config declares it.
    pub owner: Owner,
}

/// An ApplicationSet whose generators have been run.
#[derive(Clone)]
pub struct Set {
    /// The whole object.
    pub object: Value,
    /// What syncs it.
    pub via: Via,
    /// Its template, as the Application that stands in for those that cannot be known.
    pub template: Application,
    /// What is wrong with it, or cannot be known about it.
    pub problems: Vec<Problem>,
}

impl Set {
    /// Why the controller may not create exactly the Applications that are known, if so.
    pub fn unseen(&self) -> Option<&Problem> {
        let mut problems = self.problems.iter();
        problems.find(|problem| problem.kind.hides_applications())
    }

    /// The first step of its `RollingSync` that takes one of its Applications, counted from 1.
    pub fn step_of(&self, application: &Application) -> Option<usize> {
        let (strategy, metadata) = (
            &self.object["spec"]["strategy"],
            &application.object["metadata"],
        );
        let selects = |step: &Value| {
            let mut expressions = step["matchExpressions"].items().iter();
            expressions.all(|it| holds(it, &metadata["labels"]))
        };
        let at = strategy["rollingSync"]["steps"]
            .items()
            .iter()
            .position(selects)?;
        (strategy["type"] == "RollingSync").then_some(at + 1)
    }
}

/// As `buildAppDependencyList` has it, which knows only two operators.
fn holds(expression: &Value, labels: &Value) -> bool {
    let operator = expression["operator"].text();
    match labels.get(expression["key"].text()) {
        None => operator != "In",
        Some(label) if expression["values"].items().contains(label) => operator == "In",
        Some(_) => operator == "NotIn",
    }
}
