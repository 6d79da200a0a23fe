//! A cluster's own Argo CD: the Applications that it should have, and those that it has.

use anyhow::{Context, Result};
use argosmith_argocd::object::APPLICATION_SET;
use argosmith_argocd::{Application, Set, Via};
use argosmith_model::Value;
use argosmith_plan::install::{Installation, Installer, Site};

use crate::manifests;
use crate::project::Evaluation;
use crate::tools::kubectl::{Call, Kubectl};

pub const APPLICATIONS: &str = "applications.argoproj.io";
pub const ARGOCD_CRDS: [&str; 3] = [
    APPLICATIONS,
    "applicationsets.argoproj.io",
    "appprojects.argoproj.io",
];

/// One Argo CD, as it will be once the config's manifests are merged.
pub struct ArgoCd<'a> {
    pub installation: &'a Installation,
    pub root: Application,
    /// All that the root leads to, whether the config declares it or a file of the user's.
    pub applications: Vec<Application>,
    pub sets: Vec<Set>,
}

impl<'a> ArgoCd<'a> {
    /// None if the cluster is managed by another.
    pub fn of(site: &'a Site, evaluation: &Evaluation) -> Result<Option<ArgoCd<'a>>> {
        let Some(installation) = &site.argocd else {
            return Ok(None);
        };
        let snapshot = manifests::unrendered_snapshot(evaluation)?;
        let deployment = snapshot.only([site.cluster.clone()].into()).deployment();
        let mut applications = deployment.applications.into_iter();
        let root = applications.next().filter(|one| one.via == Via::Bootstrap);
        Ok(Some(ArgoCd {
            installation,
            root: root.with_context(|| format!("{} has no root Application", site.cluster))?,
            applications: applications.collect(),
            sets: deployment.sets,
        }))
    }

    /// The name by which this Argo CD knows an Application or a set.
    pub fn name_of(&self, object: &Value) -> String {
        self.root.instance.qualified_name(object)
    }

    /// The Applications that the cluster has, in the namespaces that matter.
    pub fn live(&self, kubectl: &Kubectl) -> Result<Vec<Application>> {
        let is_at_home = |one: &Application| *one.name() == one.qualified_name().as_str();
        let scope = match self.applications.iter().all(is_at_home) {
            true => format!("--namespace={}", self.installation.namespace),
            false => "--all-namespaces".to_owned(),
        };
        let objects = kubectl.get(&[APPLICATIONS, &scope])?;
        Ok(objects.into_iter().map(|it| self.found(it)).collect())
    }

    /// An Application from the cluster. One that nothing has created counts as applied by hand.
    pub fn found(&self, object: Value) -> Application {
        let mut owners = object["metadata"]["ownerReferences"].items().iter();
        let set = owners.find(|owner| owner["kind"] == APPLICATION_SET);
        let via = match set {
            // An owner is in the namespace of what it owns.
            Some(set) => {
                let mut metadata = object["metadata"].clone();
                metadata.set("name", set["name"].clone());
                Via::Set(self.name_of(&Value::map([("metadata", metadata)])).into())
            }
            None => self.parent_of(&object).unwrap_or(Via::Bootstrap),
        };
        Application::new(self.root.instance.clone(), object, via)
    }

    /// The Application that applied an object.
    pub fn parent_of(&self, object: &Value) -> Option<Via> {
        // A tracking id has `namespace_name` for `namespace/name`.
        let name = tracked_by(object)?.replace('_', "/");
        Some(match name == self.root.qualified_name() {
            true => Via::Root,
            false => Via::App(name.into()),
        })
    }

    /// Whether an expected Application comes to exist, and syncs, with no person's help.
    pub fn syncs_unaided(&self, application: &Application) -> bool {
        let mut via = &application.via;
        // The reader meets each Application once, so no chain of parents is a circle.
        while let Via::App(_) | Via::Set(_) = via {
            let is_it = |set: &&Set| set.template.via == *via;
            let parent = || self.applications.iter().find(|it| it.as_parent() == *via);
            via = match self.sets.iter().find(is_it) {
                Some(set) => &set.via,
                None => match parent().filter(|it| it.is_automated()) {
                    Some(parent) => &parent.via,
                    None => return false,
                },
            };
        }
        application.is_automated()
    }
}

/// The name of the Application that applied an object, as Argo CD has noted it there.
pub fn tracked_by(object: &Value) -> Option<&str> {
    let metadata = &object["metadata"];
    let id = metadata["annotations"]["argocd.argoproj.io/tracking-id"].as_str();
    id.or(metadata["labels"]["argocd.argoproj.io/instance"].as_str())?
        .split(':')
        .next()
}

/// The end of a sentence that says how Argo CD and the root get onto the cluster.
pub fn how_to_install(cluster: &str, argocd: &Installation, kubectl: &Kubectl) -> String {
    let context = format!("--context={}", kubectl.context);
    match argocd.installer {
        Installer::Terraform => {
            format!("run `tofu init` and `tofu apply` in manifests/{cluster}/terraform")
        }
        _ => format!(
            "run `{}`",
            Call::new(["cargo", "xtask", "bootstrap", cluster, &context])
        ),
    }
}
