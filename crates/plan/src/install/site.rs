//! What one cluster should hold, for the commands that reach a cluster.

use argosmith_model::install::Install;
use argosmith_model::{Value, nearest};
use serde::{Deserialize, Serialize};

use super::{ArgoCdChart, SitePool, SiteSecret, secrets_by_cluster};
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
    /// Its pools.
    pub pools: Vec<SitePool>,
    /// The names of the Applications that deploy to it, each of which may hold a scale set.
    pub deployers: Vec<String>,
    /// The Secrets that must exist on it.
    pub secrets: Vec<SiteSecret>,
    /// The health checks by which its objects are judged.
    pub checks: Vec<Check>,
}

/// How one Argo CD is installed.
#[derive(Serialize, Deserialize)]
pub struct Installation {
    /// How it gets onto the cluster.
    pub installer: Installer,
    /// Where it runs.
    pub namespace: String,
    /// The Application through which it manages itself, if it does.
    pub own_application: Option<String>,
    /// The data of argocd-cm: all of it, or the keys to add to one that is managed elsewhere.
    pub settings: Value,
    /// The keys that the fleet sets in argocd-cmd-params-cm.
    pub params: Value,
    /// Its version, without a `v`.
    pub version: String,
    /// The chart that has its CRDs, whether or not that installs it.
    pub chart: ArgoCdChart,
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
            pools: pools.map(|pool| SitePool::of(plan, pool)).collect(),
            deployers: deployers.map(|one| one.name().text().into()).collect(),
            secrets: secrets_by_cluster(plan).remove(name).unwrap_or_default(),
            checks: checks.map(|check| Check::clone(check)).collect(),
        })
    }
}

impl Installation {
    fn of(plan: &Plan, instance: &PlannedInstance) -> Installation {
        Installation {
            installer: match instance.install() {
                Install::Terraform => Installer::Terraform,
                Install::Kustomize => Installer::Kustomize,
                Install::External => Installer::External,
                _ => Installer::Helm(ArgoCdChart::of(instance)),
            },
            namespace: instance.namespace.to_string(),
            own_application: instance.own_application().map(String::from),
            settings: super::settings(plan, instance),
            params: plan.settings.instances[&instance.name].params.clone(),
            version: instance.version().into(),
            chart: ArgoCdChart::of(instance),
        }
    }
}
