//! What a cluster tells the charts that are rendered for it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use argosmith_argocd::{Application, Deployment, Platform};
use argosmith_model::{Str, Value};

use crate::repository::render::{Capabilities, Examination};

/// What the config says of its clusters and its Argo CDs. The default says nothing.
#[derive(Default)]
pub struct Clusters {
    platforms: BTreeMap<Str, Platform>,
    /// The data of each argocd-cm that the fleet writes.
    settings: BTreeMap<Str, Value>,
    /// The fleet's name for each destination of each Argo CD, which may have another for it.
    names: HashMap<(Str, String), Str>,
}

impl Clusters {
    pub(super) fn of(deployment: &Deployment, settings: &BTreeMap<Str, Value>) -> Clusters {
        let named = |one: &Application| (destination(one), one.cluster.clone());
        Clusters {
            platforms: deployment.platforms.clone(),
            settings: settings.clone(),
            names: deployment.applications.iter().map(named).collect(),
        }
    }

    /// The fleet's name for the cluster of `application`; empty if that is not known.
    pub fn name<'a>(&'a self, application: &'a Application) -> &'a str {
        let name = self.names.get(&destination(application));
        name.unwrap_or(&application.cluster)
    }

    /// What the cluster of this name offers.
    pub fn platform_of(&self, cluster: &str) -> Option<&Platform> {
        self.platforms.get(cluster)
    }

    fn platform(&self, application: &Application) -> Option<&Platform> {
        self.platform_of(self.name(application))
    }

    /// The objects that the cluster of `application` has from outside the fleet.
    pub(super) fn existing(&self, application: &Application) -> &[Value] {
        self.platform(application).map_or(&[], |it| &it.existing)
    }

    /// What that cluster declares, which is all that `generate` tells a chart.
    pub fn declared(&self, application: &Application) -> Capabilities {
        let platform = self.platform(application);
        let apis = platform.iter().flat_map(|it| &it.api_versions);
        Capabilities {
            kubernetes_version: platform
                .map_or("", |it| it.kubernetes_version.text())
                .into(),
            api_versions: apis.map(ToString::to_string).collect(),
            settings: self.settings.get(&application.instance.name).cloned(),
        }
    }

    /// What Argo CD would tell a chart, once the fleet has added these APIs.
    pub(super) fn served(&self, application: &Application, added: &Apis) -> Capabilities {
        let (mut capabilities, mut added) = (self.declared(application), added.clone());
        added.learn(self.existing(application));
        let own = argosmith_kube::own_apis(&capabilities.kubernetes_version);
        capabilities.api_versions.extend(own.chain(added.0));
        capabilities
    }

    /// Whether what was rendered with the `earlier` APIs could come out otherwise with those of `now`.
    pub(super) fn is_outdated(
        &self,
        application: &Application,
        made: &Examination,
        earlier: &Apis,
        now: &Apis,
    ) -> bool {
        let mut new = now
            .0
            .difference(&earlier.0)
            .filter(|api| made.depends_on(api));
        new.any(|api| !self.declared(application).api_versions.contains(api))
    }
}

fn destination(application: &Application) -> (Str, String) {
    let destination = application.destination();
    let place = destination["name"].clone().or(&destination["server"]);
    (application.instance.name.clone(), place.text().into())
}

/// The APIs that the fleet's objects add to one cluster, as `.Capabilities.APIVersions` has them.
#[derive(Clone, Default)]
pub(super) struct Apis(BTreeSet<String>);

impl Apis {
    /// Adds those of the CRDs and the APIServices among `objects`.
    pub fn learn<'a>(&mut self, objects: impl IntoIterator<Item = &'a Value>) {
        self.0.extend(objects.into_iter().flat_map(apis_of));
    }

    /// The groups in which it is not like `other`.
    pub fn differing_groups<'a>(&'a self, other: &'a Apis) -> impl Iterator<Item = &'a str> {
        self.0
            .symmetric_difference(&other.0)
            .filter_map(|api| api.split('/').next())
    }
}

fn apis_of(object: &Value) -> Vec<String> {
    let (spec, mut apis) = (&object["spec"], Vec::new());
    let group = spec["group"].text();
    match object["kind"].text() {
        "CustomResourceDefinition" => {
            for version in spec["versions"]
                .items()
                .iter()
                .filter(|it| it["served"] != false)
            {
                let api = format!("{group}/{}", version["name"].text());
                apis.extend([format!("{api}/{}", spec["names"]["kind"].text()), api]);
            }
        }
        "APIService" => apis.push(format!("{group}/{}", spec["version"].text())),
        _ => {}
    }
    apis
}
