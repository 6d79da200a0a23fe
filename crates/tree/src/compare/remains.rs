//! Indexes of what the new version deploys. Each is built on first use, since it reads every file.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use argosmith_argocd::object::ObjectKey;
use argosmith_model::Value;

use crate::state::{App, InstanceState};

/// A Secret's cluster, namespace and name.
pub(super) type SecretKey = (String, String, String);

/// What brings a Secret to its namespace.
#[derive(Clone, Copy)]
pub(super) enum Provider<'a> {
    /// Argo CD, by syncing this object of this app.
    ArgoCd(&'a App, &'a Value),
    /// Terraform, at its next apply.
    Terraform,
    /// Someone who is not told by a merge.
    Person,
}

pub(super) struct Remains<'a> {
    instances: &'a BTreeMap<String, InstanceState>,
    owners: OnceCell<HashMap<(&'a str, &'a ObjectKey), &'a App>>,
    clusters: OnceCell<HashMap<&'a str, Vec<&'a App>>>,
    labels: OnceCell<HashSet<(String, String)>>,
    controllers: OnceCell<HashSet<&'a str>>,
    secrets: OnceCell<HashMap<SecretKey, Provider<'a>>>,
}

impl<'a> Remains<'a> {
    pub fn of(instances: &'a BTreeMap<String, InstanceState>) -> Remains<'a> {
        Remains {
            instances,
            owners: OnceCell::new(),
            clusters: OnceCell::new(),
            labels: OnceCell::new(),
            controllers: OnceCell::new(),
            secrets: OnceCell::new(),
        }
    }

    fn apps(&self) -> impl Iterator<Item = &'a App> + use<'a> {
        self.instances
            .values()
            .flat_map(|instance| instance.apps.values())
    }

    /// The app whose manifests hold this object.
    pub fn owner(&self, cluster: &'a str, object: &'a ObjectKey) -> Option<&'a App> {
        let owned = |app: &'a App| {
            app.objects()
                .keys()
                .map(move |key| ((&*app.cluster, key), app))
        };
        let owners = self
            .owners
            .get_or_init(|| self.apps().flat_map(owned).collect());
        owners.get(&(cluster, object)).copied()
    }

    /// The apps that deploy to a cluster.
    pub fn on(&self, cluster: &str) -> &[&'a App] {
        let clusters = self.clusters.get_or_init(|| {
            let mut clusters = HashMap::<_, Vec<_>>::new();
            for app in self.apps() {
                clusters.entry(&*app.cluster).or_default().push(app);
            }
            clusters
        });
        clusters.get(cluster).map_or(&[], |apps| apps)
    }

    /// Whether a pool takes the jobs of `scope` that ask for `label`, which GitHub reads in any case.
    pub fn serves(&self, scope: &str, label: &str) -> bool {
        let labels = self.labels.get_or_init(|| {
            let pools = self
                .apps()
                .filter_map(App::pool)
                .filter(|pool| !pool.is_drained());
            pools
                .flat_map(|pool| {
                    pool.labels()
                        .map(|label| (pool.scope(), label.to_lowercase()))
                })
                .collect()
        });
        let organisation = scope.rsplit_once('/').map_or(scope, |(above, _)| above);
        [scope, organisation]
            .iter()
            .any(|scope| labels.contains(&(scope.to_string(), label.to_lowercase())))
    }

    pub fn has_controller(&self, cluster: &str) -> bool {
        let controllers = self.controllers.get_or_init(|| {
            let controllers = self.apps().filter(|app| app.controller_version().is_some());
            controllers.map(|app| app.cluster.as_str()).collect()
        });
        controllers.contains(cluster)
    }

    pub fn provider(&self, secret: &SecretKey) -> Option<Provider<'a>> {
        let all = || self.instances.values().flat_map(providers).collect();
        self.secrets.get_or_init(all).get(secret).copied()
    }
}

/// The Secrets that an instance's manifests provide or list.
pub(super) fn providers(instance: &InstanceState) -> HashMap<SecretKey, Provider<'_>> {
    let mut providers = HashMap::new();
    let list = instance
        .secrets
        .as_ref()
        .map(|file| file.value())
        .unwrap_or_default();
    for secret in list["secrets"].items() {
        let [cluster, namespace, name] =
            ["cluster", "namespace", "name"].map(|key| secret[key].text().to_owned());
        let provider = match secret["provider"].text() {
            "terraform" => Provider::Terraform,
            _ => Provider::Person,
        };
        providers.insert((cluster, namespace, name), provider);
    }
    for app in instance.apps.values() {
        for (key, object) in app.objects() {
            if let Some(name) = secret_made_by(key, object) {
                let secret = (app.cluster.clone(), key.namespace.clone(), name.into());
                providers.insert(secret, Provider::ArgoCd(app, object));
            }
        }
    }
    providers
}

/// The name of the Secret that an object is, or that an operator makes of it.
pub(super) fn secret_made_by<'a>(key: &'a ObjectKey, object: &'a Value) -> Option<&'a str> {
    let is_one = ["Secret", "ExternalSecret", "SealedSecret", "SopsSecret"].contains(&&*key.kind);
    is_one.then(|| {
        object["spec"]["target"]["name"]
            .as_str()
            .unwrap_or(&key.name)
    })
}
