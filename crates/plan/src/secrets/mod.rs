//! Which Secret each namespace needs, and who provides it.

mod external;
mod file;
mod order;

use std::collections::{BTreeMap, BTreeSet};

use argosmith_argocd::Via;
use argosmith_model::apps::{Deletion, Delivery, SyncPolicy};
use argosmith_model::secrets::{Provider, Secret, SecretKind, Source};
use argosmith_model::{Declared, Field, Given, Origin, Owner, Str, Value, object};
pub use file::{Contents, SecretFile};
pub(crate) use order::finish;
use serde::{Deserialize, Serialize};

use crate::apps::{Draft, IGNORE_HEALTH, secret_retry};
use crate::clusters::{PlannedCluster, PlannedInstance};
use crate::{Content, Plan, wave};

/// The version of `secrets.yaml`.
const LIST_FORMAT: i64 = 1;

/// The Secrets in use.
#[derive(Default)]
pub struct Lowered {
    /// By cluster, namespace and name.
    pub uses: BTreeMap<(Str, Str, Str), SecretUse>,
    /// By Argo CD, the earliest wave to which a Secret's operator has brought apps forward. Its
    /// projects and cluster Secrets are no later.
    pub earliest_wave: BTreeMap<Str, i64>,
    terraform_namespaces: BTreeSet<(Str, Str)>,
    /// The places of the Secrets' own Applications in the deployment's `applications`.
    applications: Vec<usize>,
}

/// Who creates a Secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Provision {
    /// The generated module.
    Terraform,
    /// The External Secrets Operator.
    ExternalSecrets,
    /// An encrypted file.
    File,
    /// Someone with `kubectl`.
    Person,
}

/// A Secret that one namespace needs.
#[derive(Clone, Default)]
pub struct SecretUse {
    /// Its name, where the first declaration that needs it gives that.
    pub name: Value,
    /// The namespace, likewise.
    pub namespace: Value,
    /// That declaration.
    pub user: Owner,
    /// The Secret's own declaration.
    pub secret: Option<Declared<Secret>>,
    /// The keys that something reads, each with the first value that asks for it.
    pub needs: BTreeMap<Str, Origin>,
    /// The `credentials` of the first pool that signs in to GitHub with it.
    pub signs_in_to_github: Option<Origin>,
    /// The labels by which Argo CD finds it; null if it is not Argo CD's.
    pub labels: Value,
    /// Its annotations, or null.
    pub annotations: Value,
    /// The keys whose values are not secret and which the fleet knows, or null.
    pub literals: Value,
    /// Its encrypted file, if that could be read.
    pub file: Option<SecretFile>,
}

impl SecretUse {
    /// Records that something reads `key`.
    pub fn need(&mut self, key: &str, origin: Origin) {
        if !self.needs.contains_key(key) {
            self.needs.insert(key.into(), origin);
        }
    }

    /// Who creates it, if anybody does.
    pub fn provider(&self) -> Option<Provision> {
        Some(match self.secret.as_ref()?.provider.get()? {
            Source::Plain(Provider::Terraform) => Provision::Terraform,
            Source::Plain(_) => Provision::Person,
            Source::External(_) => Provision::ExternalSecrets,
            Source::File(_) => Provision::File,
        })
    }

    /// The keys that its `kind` and `keys` say that it has.
    pub fn declared_keys(&self) -> Vec<Str> {
        let Some(secret) = &self.secret else {
            return Vec::new();
        };
        let of_kind = secret
            .kind
            .get()
            .map_or(&[][..], |kind| kind.keys())
            .iter()
            .map(|key| Str::from(*key));
        let mut seen = BTreeSet::new();
        of_kind
            .chain(secret.keys.items().iter().map(|key| Str::clone(key)))
            .filter(|key| seen.insert(key.clone()))
            .collect()
    }

    /// The keys that it will have, if the config tells; none if it does not.
    pub fn known_keys(&self) -> Vec<Str> {
        match self
            .secret
            .as_ref()
            .and_then(|secret| secret.provider.get())
        {
            Some(Source::File(_)) => {
                let contents = self.file.iter().flat_map(|file| &file.contents);
                let entries = contents.flat_map(|contents| &contents.entries);
                entries.map(|(key, _)| key.clone()).collect()
            }
            Some(Source::External(source)) if !source.entry.is_set() => source
                .entries
                .entries()
                .map(|(key, _)| Str::clone(key))
                .collect(),
            _ => self.declared_keys(),
        }
    }

    /// The keys that its provider must supply. Terraform's default for a pool is a token.
    pub fn keys(&self) -> Vec<Str> {
        let mut keys = self.known_keys();
        if keys.is_empty()
            && self.signs_in_to_github.is_some()
            && self.provider() == Some(Provision::Terraform)
        {
            keys.extend(
                SecretKind::GitHubToken
                    .keys()
                    .iter()
                    .map(|key| Str::from(*key)),
            );
        }
        let more: Vec<_> = self
            .needs
            .keys()
            .filter(|key| !keys.contains(key))
            .cloned()
            .collect();
        [keys, more].concat()
    }

    /// Its type, unless that is `Opaque`.
    pub fn secret_type(&self) -> Option<&'static str> {
        self.keys()
            .iter()
            .any(|key| key == ".dockerconfigjson")
            .then_some("kubernetes.io/dockerconfigjson")
    }
}

impl Lowered {
    /// Whether Terraform creates the namespace, which it does if it puts a Secret there.
    pub fn terraform_owns(&self, cluster: &Str, namespace: &str) -> bool {
        self.terraform_namespaces
            .contains(&(cluster.clone(), namespace.into()))
    }
}

impl Plan {
    /// Records that `user` needs the Secret `name` in `namespace`. It must be called before [`lower`].
    pub(crate) fn use_secret(
        &mut self,
        user: &Owner,
        cluster: &Str,
        namespace: &Value,
        name: &Value,
    ) -> Option<&mut SecretUse> {
        let text = name.as_str().filter(|text| !text.is_empty())?;
        let entry =
            self.secrets
                .uses
                .entry((cluster.clone(), namespace.text().into(), text.into()));
        Some(entry.or_insert_with(|| SecretUse {
            name: name.clone(),
            namespace: namespace.clone(),
            user: user.clone(),
            secret: self.fleet.get(text).cloned(),
            ..SecretUse::default()
        }))
    }

    /// Like `use_secret`, for one whose `keys` Argo CD itself reads. The caller sets its `labels`.
    pub fn use_argocd_secret(
        &mut self,
        user: &Owner,
        instance: &PlannedInstance,
        name: &Value,
        keys: &[&str],
    ) -> Option<&mut SecretUse> {
        let used = self.use_secret(
            user,
            &instance.name,
            &Value::from(&instance.namespace),
            name,
        )?;
        keys.iter().for_each(|key| used.need(key, name.origin));
        Some(used)
    }
}

pub(crate) fn lower(plan: &mut Plan) {
    for secret in plan.fleet.clone().all::<Secret>() {
        for (cluster, namespaces) in secret.also_in.entries() {
            for namespace in namespaces.items() {
                plan.use_secret(
                    &secret.owner,
                    cluster.name(),
                    &namespace.into(),
                    &secret.name.value(),
                );
            }
        }
    }
    let mut uses = std::mem::take(&mut plan.secrets.uses);
    let by_terraform = uses
        .iter()
        .filter(|(_, used)| used.provider() == Some(Provision::Terraform));
    plan.secrets.terraform_namespaces = by_terraform
        .map(|((cluster, namespace, _), _)| (cluster.clone(), namespace.clone()))
        .collect();
    let mut lists: BTreeMap<Str, Vec<Value>> = BTreeMap::new();
    for ((cluster, namespace, name), used) in &mut uses {
        let (Some(cluster), Some(secret)) =
            (plan.clusters.get(cluster).cloned(), used.secret.clone())
        else {
            continue;
        };
        match secret.provider.get() {
            Some(Source::External(source)) => {
                external::lower(plan, &cluster, used, source, &secret.owner)
            }
            Some(Source::File(source)) => file::lower(plan, &cluster, used, source, &secret.owner),
            _ => {}
        }
        lists
            .entry(cluster.instance.name.clone())
            .or_default()
            .push(object! {
                "cluster": &cluster.name,
                "namespace": namespace,
                "name": name,
                "provider": serde_json::to_value(used.provider()).unwrap_or_default().as_str(),
                "keys": Value::from(used.keys()).non_empty(),
            });
    }
    plan.secrets.uses = uses;
    for (instance, secrets) in lists {
        let list = object! { "format": LIST_FORMAT, "secrets": secrets };
        plan.emit(
            format!("{instance}/secrets.yaml"),
            &Owner::default(),
            Content::Yaml(vec![list]),
        );
    }
}

/// What a Secret's Application and its folder are called.
fn app_name(used: &SecretUse) -> String {
    format!("secret-{}-{}", used.namespace.text(), used.name.text())
}

/// Deploys the files at `path` that provide a Secret.
///
/// They stay when the Application goes, because ARC needs a pool's credentials to finish deleting it.
fn deploy(
    plan: &mut Plan,
    cluster: &PlannedCluster,
    used: &SecretUse,
    path: Value,
    file: Option<&str>,
    owner: &Owner,
) {
    let source = object! {
        "repoURL": &cluster.instance.repo,
        "targetRevision": &cluster.instance.revision,
        "path": path,
        "directory": object! { "include": file }.non_empty(),
    };
    // It is created no later than what reads it.
    let controller = plan
        .arc
        .controllers
        .get(&cluster.name)
        .filter(|controller| controller.namespace == used.namespace);
    let wave = match controller {
        _ if !used.labels.is_null() => wave::CREDENTIALS,
        Some(_) => wave::CONTROLLER,
        None => wave::POOLS,
    };
    let mut application = plan.application(Draft {
        name: Value::from(cluster.qualify(&app_name(used))).at(used.name.origin),
        delivery: &Delivery {
            deletion: Field::new(Given::Value(Deletion::Keep), Origin::NONE),
            ..Delivery::default()
        },
        sync: &SyncPolicy::default().retry(secret_retry(&cluster.instance), Origin::NONE),
        cluster,
        namespace: used.namespace.clone(),
        sources: vec![source],
        wave: Some(wave),
        via: Via::Root,
        owner,
    });
    // Its operator may come in a later wave. What needs the Secret waits for that by itself.
    let annotations = application.object.entry("metadata").entry("annotations");
    annotations.set(IGNORE_HEALTH, "true");
    plan.secrets
        .applications
        .push(plan.deployment.applications.len());
    plan.deployment.applications.push(application);
}
