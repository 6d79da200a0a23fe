//! The objects that a cluster has from somebody other than Argo CD, or stand-ins for them.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_argocd::object::{ObjectKey, PROJECT, is_built_in_group};
use argosmith_argocd::{Application, Cluster, Deployment, Instance, Platform};
use argosmith_model::{Value, object};
use argosmith_tree::Snapshot;
use sha2::{Digest, Sha256};

pub const CRD: &str = "CustomResourceDefinition";
const DUMMY: &str = "rehearsal";

fn core(kind: &str, namespace: &str, name: &str) -> Value {
    let namespace = Some(namespace).filter(|it| !it.is_empty());
    let metadata = object! { "name": name, "namespace": namespace };
    object! { "apiVersion": "v1", "kind": kind, "metadata": metadata }
}

pub fn namespace(name: &str) -> Value {
    core("Namespace", "", name)
}

/// Each declared Secret of an Argo CD's clusters, with its cluster. None has a label, so Argo CD
/// tries no dummy as a login.
pub fn secrets(snapshot: &Snapshot, argocd: &str) -> Vec<(String, Value)> {
    let list = snapshot.generated(&format!("{argocd}/secrets.yaml"));
    let mut given = Vec::new();
    for entry in list.map_or(Value::NULL, |it| it.value())["secrets"].items() {
        let [cluster, place, name] = ["cluster", "namespace", "name"].map(|it| entry[it].text());
        // Neither can put a Secret into a namespace that is not there.
        if matches!(entry["provider"].text(), "terraform" | "person") {
            given.push((cluster.into(), namespace(place)));
        }
        let mut secret = core("Secret", place, name);
        let keys = entry["keys"].items().iter();
        secret.set("stringData", Value::map(keys.map(|it| (it.text(), DUMMY))));
        given.push((cluster.into(), secret));
    }
    given
}

/// The Secrets of the clusters that Terraform, a person or an operator registers.
pub fn cluster_secrets(deployment: &Deployment, instance: &Instance) -> Vec<Value> {
    let synced = (deployment.objects_of("Secret")).filter(|it| it.instance.name == instance.name);
    let synced =
        BTreeSet::from_iter(synced.filter_map(|it| Some(Cluster::from_secret(&it.object)?.name)));
    let known = deployment.clusters.get(&instance.name).into_iter();
    let clusters = known.flat_map(|it| it.all()).map(|it| &it.argocd);
    let secret = |cluster: &Cluster| {
        let name = format!("cluster-{:.12x}", Sha256::digest(cluster.server.as_bytes()));
        let mut secret = core("Secret", &instance.namespace, &name);
        let metadata = secret.entry("metadata");
        metadata.set("labels", &cluster.labels);
        metadata.set("annotations", &cluster.annotations);
        let data = object! { "name": &cluster.name, "server": &cluster.server, "project": &cluster.project, "config": "{}" };
        secret.set("stringData", data);
        secret
    };
    let absent = clusters.filter(|it| !it.labels.is_null() && !synced.contains(&it.name));
    absent.map(secret).collect()
}

/// A project that allows everything, for one that is managed elsewhere.
pub fn project(instance: &Instance, name: &str) -> Value {
    let mut project = core(PROJECT, &instance.namespace, name);
    project.set("apiVersion", "argoproj.io/v1alpha1");
    let spec = object! {
        "sourceRepos": ["*"],
        "sourceNamespaces": ["*"],
        "destinations": [object! { "server": "*", "namespace": "*" }],
        "clusterResourceWhitelist": [object! { "group": "*", "kind": "*" }],
    };
    project.set("spec", spec);
    project
}

/// What the config says that the cluster has, as far as the API server or Argo CD would miss it.
pub fn existing(platform: &Platform) -> impl Iterator<Item = Value> {
    platform.existing.iter().filter_map(|object| {
        let (kind, metadata) = (object["kind"].text(), &object["metadata"]);
        let [place, name] = ["namespace", "name"].map(|key| metadata[key].text());
        let mut stand_in = match kind {
            // The lab is given no Secret's value.
            "Secret" => return None,
            _ if !object["apiVersion"].is_null() => {
                let mut whole = object.clone();
                whole.entry("metadata").remove("resourceVersion");
                return Some(whole);
            }
            "Namespace" => namespace(name),
            "ServiceAccount" if !place.is_empty() => core(kind, place, name),
            _ => return None,
        };
        stand_in
            .entry("metadata")
            .set("labels", &metadata["labels"]);
        Some(stand_in)
    })
}

/// CRDs without a schema, for the APIs that the cluster is said to serve and that nothing here
/// defines. With `has_gaps`, an app that is not rehearsed may define any.
pub fn crds(platform: &Platform, applications: &[&Application], has_gaps: bool) -> Vec<Value> {
    let objects = || applications.iter().flat_map(|it| it.objects());
    let is_crd = |it: &&Value| it["kind"] == CRD;
    let crds = objects().chain(&platform.existing).filter(is_crd);
    let defined = BTreeSet::from_iter(crds.map(|it| it["spec"]["group"].text()));
    let named = platform.existing.iter().filter(is_crd);
    let named = named.filter_map(|it| Some(it["metadata"]["name"].text().split_once('.')?.1));
    let apis = (platform.api_versions.iter()).map(|it| Vec::from_iter(it.split('/')));
    let declared = BTreeSet::from_iter(apis.clone().map(|it| it[0]).chain(named));

    // By group and kind: the versions, and whether it has namespaces.
    let mut kinds = BTreeMap::<(String, String), (BTreeSet<&str>, bool)>::new();
    for application in applications {
        for object in application.objects() {
            let (key, api) = (ObjectKey::of(object, "any"), object["apiVersion"].text());
            if !key.is_argo_cd() && (has_gaps || declared.contains(key.group.as_str())) {
                let entry = kinds.entry((key.group, key.kind)).or_default();
                entry.0.extend(api.rsplit('/').next());
                entry.1 = !key.namespace.is_empty();
            }
        }
    }
    // A chart may ask for these.
    for api in apis {
        if let [group, version, kind @ ..] = &api[..] {
            let id = (
                (*group).into(),
                (*kind.first().unwrap_or(&"Placeholder")).into(),
            );
            (kinds.entry(id).or_insert((BTreeSet::new(), true)).0).insert(version);
        }
    }
    // Argo CD's own group has other projects' kinds too.
    let is_defined = |(group, kind): &(String, String)| match &**group {
        "argoproj.io" => {
            objects().any(|it| it["spec"]["names"]["kind"] == kind.as_str())
                || kind.starts_with("App")
        }
        _ => defined.contains(&**group) || is_built_in_group(group) || !group.contains('.'),
    };
    let wanted = kinds.iter().filter(|(id, _)| !is_defined(id));
    Vec::from_iter(
        wanted.map(|((group, kind), (versions, scoped))| crd(group, kind, versions, *scoped)),
    )
}

/// Argo CD's own, for when its chart is out of reach.
pub fn argocd_crds() -> Vec<Value> {
    let of = |kind| crd("argoproj.io", kind, &["v1alpha1"].into(), true);
    let mut set = of("ApplicationSet");
    let version = &mut set.entry("spec").entry("versions").items_mut()[0];
    version.set("subresources", object! { "status": object! {} });
    vec![of("Application"), set, of(PROJECT)]
}

fn crd(group: &str, kind: &str, versions: &BTreeSet<&str>, is_namespaced: bool) -> Value {
    let singular = kind.to_lowercase();
    let plural = match singular.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e']) => format!("{stem}ies"),
        _ if singular.ends_with('s') => format!("{singular}es"),
        _ => format!("{singular}s"),
    };
    let anything = object! { "type": "object", "x-kubernetes-preserve-unknown-fields": true };
    let version = |(at, name): (usize, &&str)| {
        let schema = object! { "openAPIV3Schema": &anything };
        object! { "name": *name, "served": true, "storage": at == 0, "schema": schema }
    };
    object! {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": CRD,
        "metadata": object! {
            "name": format!("{plural}.{group}"),
            // A group under k8s.io needs it.
            "annotations": object! { "api-approved.kubernetes.io": "unapproved, a stand-in" },
        },
        "spec": object! {
            "group": group,
            "names": object! { "kind": kind, "plural": plural },
            "scope": if is_namespaced { "Namespaced" } else { "Cluster" },
            "versions": Value::list(versions.iter().enumerate().map(version)),
        },
    }
}
