//! The Secrets with which Argo CD reaches clusters and repositories. None holds a credential: it
//! names an identity, or its provider supplies the secret keys.

use std::collections::BTreeMap;
use std::sync::Arc;

use argosmith_argocd::object::WAVE;
use argosmith_argocd::{Object, Via};
use argosmith_model::apps::{Auth, ClusterAuth, Login, Repository};
use argosmith_model::credential::holds_private_key;
use argosmith_model::{Owner, Str, Value, object};
use base64::Engine;

use crate::clusters::{PlannedCluster, PlannedInstance};
use crate::{Content, Noted, Plan, wave};

const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";
const EXEC_VERSION: &str = "client.authentication.k8s.io/v1beta1";

pub(super) fn lower(plan: &mut Plan) {
    let mut registered_elsewhere: BTreeMap<Str, Vec<Value>> = BTreeMap::new();
    for cluster in plan.clusters.clone().values() {
        if !register(plan, cluster) && !cluster.is_local() {
            registered_elsewhere.entry(cluster.instance.name.clone()).or_default().push(object! {
                "name": cluster.argocd_name(),
                "server": cluster.server(),
                "labels": cluster.labels.value().non_empty(),
                "annotations": cluster.cluster.annotations.value().non_empty(),
                "provider": if matches!(cluster.cluster.auth.get(), Some(ClusterAuth::Secret(_))) { "secret" } else { "elsewhere" },
            });
        }
    }
    for instance in plan.instances.clone().values() {
        if let Some(clusters) = registered_elsewhere.remove(&instance.name) {
            let list = object! { "format": 1, "clusters": clusters };
            plan.emit(
                format!("{}/clusters.yaml", instance.name),
                &instance.owner,
                Content::Yaml(vec![list]),
            );
        }
        instance
            .argocd
            .repositories
            .items()
            .iter()
            .for_each(|one| repository(plan, instance, one));
    }
}

impl PlannedCluster {
    /// Whether its cluster Secret names an identity, and so is generated whole.
    pub fn has_generated_secret(&self) -> bool {
        !matches!(
            self.cluster.auth.get(),
            None | Some(ClusterAuth::Secret(_) | ClusterAuth::Plain(Auth::External))
        )
    }

    /// The labels of its cluster Secret; none for Argo CD's own cluster, if that needs no Secret.
    pub fn secret_labels(&self) -> Option<Value> {
        let (own, cluster) = (self.labels.value().non_empty(), &self.cluster);
        if self.is_local()
            && own.is_null()
            && !cluster.annotations.is_set()
            && !cluster.argocd_name.is_set()
        {
            return None;
        }
        let mut labels = Value::map([(SECRET_TYPE, "cluster")]);
        labels.merge(&own.or(Value::object([])));
        Some(labels)
    }
}

/// Whether the root syncs the cluster's Secret itself.
fn register(plan: &mut Plan, cluster: &PlannedCluster) -> bool {
    let Some(labels) = cluster.secret_labels() else {
        return false;
    };
    let annotations = cluster.cluster.annotations.value().non_empty();
    let mut data = object! { "name": cluster.argocd_name(), "server": cluster.server() };
    let auth = &cluster.cluster.auth;
    let mut config = match auth.get() {
        _ if cluster.is_local() => Value::NULL,
        Some(ClusterAuth::Secret(secret)) => {
            let name = Value::from(secret.name()).at(auth.origin());
            if let Some(used) =
                plan.use_argocd_secret(&cluster.owner, &cluster.instance, &name, &["config"])
            {
                (used.labels, used.annotations, used.literals) = (labels, annotations, data);
            }
            return false;
        }
        Some(ClusterAuth::Aws(aws)) => object! {
            "awsAuthConfig": object! { "clusterName": &aws.cluster_name, "roleARN": &aws.role_arn, "profile": &aws.profile },
        },
        Some(ClusterAuth::Exec(one)) => exec(
            one.command.value(),
            one.args.value(),
            one.env.value(),
            one.api_version.value(),
        ),
        Some(ClusterAuth::Plain(Auth::Gcp)) => exec(
            "argocd-k8s-auth".into(),
            ["gcp"].into(),
            Value::NULL,
            Value::NULL,
        ),
        Some(ClusterAuth::Plain(Auth::Azure)) => {
            let env = object! { "AAD_LOGIN_METHOD": "workloadidentity" };
            exec("argocd-k8s-auth".into(), ["azure"].into(), env, Value::NULL)
        }
        _ => return false,
    };
    if !config.is_null() {
        config.set(
            "tlsClientConfig",
            object! { "caData": authority(plan, cluster) }.non_empty(),
        );
        let json = serde_json::to_string_pretty(&config).unwrap_or_default() + "\n";
        data.set("config", Value::from(json).at(auth.origin()));
    }
    let name = Value::from(format!("cluster-{}", cluster.name)).at(cluster.cluster.name.origin());
    push_secret(
        plan,
        &cluster.instance,
        &cluster.owner,
        name,
        labels,
        annotations,
        data,
    );
    true
}

fn exec(command: Value, args: Value, env: Value, api_version: Value) -> Value {
    object! {
        "execProviderConfig": object! {
            "apiVersion": api_version.or(EXEC_VERSION),
            "command": command,
            "args": args.non_empty(),
            "env": env.non_empty(),
        },
    }
}

/// Why a `ca` file was left out of a cluster's Secret.
pub enum UnfitAuthority {
    /// It holds a private key.
    PrivateKey,
    /// It holds no PEM certificate.
    NoCertificate,
}

/// The certificates in the cluster's `ca` file, as `caData`.
fn authority(plan: &mut Plan, cluster: &PlannedCluster) -> Option<String> {
    let file = plan.read_field(&cluster.owner, &cluster.cluster.ca)?;
    let unfit = if holds_private_key(&file.text) {
        UnfitAuthority::PrivateKey
    } else if !file.text.contains("-----BEGIN CERTIFICATE-----") {
        UnfitAuthority::NoCertificate
    } else {
        let lines = file
            .text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty());
        let pem: String = lines.flat_map(|line| [line, "\n"]).collect();
        return Some(base64::engine::general_purpose::STANDARD.encode(pem));
    };
    let noted = Noted::new(&cluster.owner, file.line(0), unfit);
    plan.apps.unfit_authorities.push(noted);
    None
}

fn push_secret(
    plan: &mut Plan,
    instance: &Arc<PlannedInstance>,
    owner: &Owner,
    name: Value,
    labels: Value,
    own_annotations: Value,
    data: Value,
) {
    let mut annotations = Value::map([(WAVE, wave::CREDENTIALS.to_string())]);
    annotations.merge(&own_annotations.or(Value::object([])));
    let object = object! {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": object! { "name": name, "namespace": &instance.namespace, "labels": labels, "annotations": annotations },
        "stringData": data,
    };
    plan.deployment.objects.push(Object {
        instance: instance.deployed.clone(),
        via: Via::Root,
        object,
        owner: owner.clone(),
    });
}

fn repository(plan: &mut Plan, instance: &PlannedInstance, repository: &Repository) {
    let (url, credentials) = (repository.url.text(), &repository.credentials);
    let registry = url
        .strip_prefix("oci://")
        .map(|registry| registry.trim_end_matches('/'));
    let is_ssh = url.starts_with("ssh://") || !url.contains("://");
    let keys: &[&str] = match repository.login.get() {
        Some(Login::GitHubApp) => &[
            "githubAppID",
            "githubAppInstallationID",
            "githubAppPrivateKey",
        ],
        Some(Login::SshKey) => &["sshPrivateKey"],
        None if is_ssh => &["sshPrivateKey"],
        _ => &["username", "password"],
    };
    let is_helm = registry.is_some() || repository.helm.is(false);
    let data = object! {
        "type": if is_helm { "helm" } else { "git" },
        // Helm adds a repository under a name.
        "name": is_helm.then(|| credentials.text()),
        "url": Value::from(registry.unwrap_or(url)).at(repository.url.origin()),
        "enableOCI": registry.map(|_| "true"),
        "project": &repository.project,
        "proxy": &repository.proxy,
        "githubAppEnterpriseBaseUrl": &repository.github_api,
    };
    let labels = Value::map([(
        SECRET_TYPE,
        if repository.match_prefix.is(false) {
            "repo-creds"
        } else {
            "repository"
        },
    )]);
    let name = Value::from(credentials.get().map(|secret| secret.name())).at(credentials.origin());
    if let Some(used) = plan.use_argocd_secret(&instance.owner, instance, &name, keys) {
        (used.labels, used.literals) = (labels, data);
    }
}
