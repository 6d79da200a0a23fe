//! What one cluster should hold, for the commands that reach a cluster.

use argosmith_argocd::Via;
use argosmith_model::install::Install;
use argosmith_model::{Value, nearest};
use serde::{Deserialize, Serialize};

use super::{ArgoCdChart, SiteSecret, secrets_by_cluster};
use crate::Plan;
use crate::clusters::PlannedInstance;
use crate::settings::Check;

/// One cluster of the fleet.
#[derive(Serialize, Deserialize)]
pub struct Site {
    /// Its name.
    pub cluster: String,
    /// The cluster whose Argo CD deploys to it.
    pub manager: String,
    /// Its own Argo CD, if it runs one.
    pub argocd: Option<Installation>,
    /// Whether it runs ARC.
    pub arc: bool,
    /// Its scale sets, as `namespace/name`.
    pub scale_sets: Vec<String>,
    /// The names of the Applications that deploy to it, each of which may hold a scale set.
    pub deployers: Vec<String>,
    /// The Secrets that must exist on it.
    pub secrets: Vec<SiteSecret>,
    /// The health checks by which its objects are judged.
    pub checks: Vec<Check>,
}

/// One Argo CD.
#[derive(Serialize, Deserialize)]
pub struct Installation {
    /// How it gets onto the cluster.
    pub installer: Installer,
    /// Where it runs.
    pub namespace: String,
    /// The root Application.
    pub root: Value,
    /// The Application through which it manages itself, if it does.
    pub own_application: Option<String>,
    /// Every Application but the root, as far as the fleet alone tells.
    pub applications: Vec<SiteApplication>,
    /// The names of its ApplicationSets.
    pub sets: Vec<String>,
    /// Those of them whose Applications depend on more than the fleet.
    pub open_sets: Vec<String>,
    /// The data of argocd-cm: all of it, or the keys to add to one that is managed elsewhere.
    pub settings: Value,
}

/// How Argo CD gets onto its cluster.
#[derive(Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Installer {
    Terraform,
    Helm(ArgoCdChart),
    Kustomize,
    External,
}

/// An Application that should exist.
#[derive(Serialize, Deserialize)]
pub struct SiteApplication {
    /// As `namespace/name`.
    pub name: String,
    /// Whether it syncs by itself.
    pub automated: bool,
}

/// Answers the query `site CLUSTER`.
pub fn site(plan: &Plan, name: &str) -> Result<Value, String> {
    let site = Site::of(plan, name)?;
    serde_json::to_value(site)
        .and_then(serde_json::from_value)
        .map_err(|error| error.to_string())
}

impl Site {
    /// The cluster of that name, or a message that says which there are.
    pub fn of(plan: &Plan, name: &str) -> Result<Site, String> {
        let Some(cluster) = plan.clusters.get(name) else {
            let names: Vec<&str> = plan.clusters.keys().map(|name| name.as_str()).collect();
            let help = match nearest(name, names.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("it has {}", names.join(", ")),
            };
            return Err(format!("the fleet has no cluster `{name}`: {help}"));
        };
        let pools = plan
            .arc
            .pools
            .iter()
            .filter(|pool| pool.placed.cluster.name == name);
        let scale_sets = pools.map(|pool| {
            let namespace =
                &plan.deployment.applications[pool.application].object["spec"]["destination"]["namespace"];
            let name = pool.values["runnerScaleSetName"]
                .as_str()
                .unwrap_or(&pool.placed.name);
            format!(
                "{}/{}",
                pool.values["namespaceOverride"]
                    .as_str()
                    .unwrap_or(namespace.text()),
                name.replace('_', "-")
            )
        });
        let deployers = plan
            .deployment
            .applications
            .iter()
            .filter(|one| one.cluster == name);
        let settings = plan.settings.instances.get(&cluster.instance.name);
        let checks = settings.into_iter().flat_map(|settings| &settings.checks);
        Ok(Site {
            cluster: name.into(),
            manager: cluster.instance.name.to_string(),
            argocd: cluster
                .is_local()
                .then(|| Installation::of(plan, &cluster.instance)),
            arc: cluster.cluster.arc.is_set(),
            scale_sets: scale_sets.collect(),
            deployers: deployers.map(|one| one.name().text().into()).collect(),
            secrets: secrets_by_cluster(plan).remove(name).unwrap_or_default(),
            checks: checks.map(|check| Check::clone(check)).collect(),
        })
    }
}

impl Installation {
    fn of(plan: &Plan, instance: &PlannedInstance) -> Installation {
        let own = plan
            .deployment
            .applications
            .iter()
            .filter(|application| application.instance.name == instance.name);
        let (roots, others): (Vec<_>, Vec<_>) =
            own.partition(|application| application.via == Via::Bootstrap);
        let applications = others.iter().map(|application| {
            let namespace = application.object["metadata"]["namespace"]
                .as_str()
                .unwrap_or(&instance.namespace);
            SiteApplication {
                name: format!("{namespace}/{}", application.name().text()),
                automated: application.is_automated(),
            }
        });
        let sets: Vec<&Value> = plan
            .deployment
            .objects_of("ApplicationSet")
            .filter(|set| set.instance.name == instance.name)
            .map(|set| &set.object)
            .collect();
        let name = |set: &&Value| set["metadata"]["name"].text().to_owned();
        let is_open = |set: &&&Value| {
            set["spec"]["generators"]
                .items()
                .iter()
                .any(|generator| generator["list"].is_null())
        };
        Installation {
            installer: match instance.install() {
                Install::Terraform => Installer::Terraform,
                Install::Kustomize => Installer::Kustomize,
                Install::External => Installer::External,
                _ => Installer::Helm(ArgoCdChart::of(instance)),
            },
            namespace: instance.namespace.to_string(),
            root: roots.first().map(|root| &root.object).into(),
            own_application: instance.own_application().map(String::from),
            applications: applications.collect(),
            sets: sets.iter().map(name).collect(),
            open_sets: sets.iter().filter(is_open).map(name).collect(),
            settings: super::settings(plan, instance),
        }
    }
}
