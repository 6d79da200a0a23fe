//! What each cluster is said to offer.

use argosmith_argocd::Platform;
use argosmith_argocd::object::unlisted;
use argosmith_model::apps::{Existing, ExistingObject};
use argosmith_model::secrets::{Provider, Secret, Source};
use argosmith_model::{Field, File, Given, Str, Value, object};

use crate::Plan;
use crate::clusters::PlannedCluster;
use crate::secrets::Provision;

/// Runs once every use of a Secret is known.
pub(crate) fn lower(plan: &mut Plan) {
    let by_hand = Vec::from_iter(plan.fleet.all::<Secret>().flat_map(|it| by_hand(it)));
    for cluster in Vec::from_iter(plan.clusters.values().cloned()) {
        let declared = &cluster.cluster;
        let classes = declared.storage_classes.items().iter();
        let mut existing = listed(plan, &cluster);
        existing.extend(classes.map(|it| named("StorageClass", Value::NULL, it.name.value())));
        existing.extend(by_hand.iter().cloned());
        let apis = declared.api_versions.items().iter();
        let platform = Platform {
            kubernetes_version: declared.kubernetes_version.value(),
            api_versions: apis.map(|api| api.as_str().into()).collect(),
            existing,
        };
        (plan.deployment.platforms).insert(cluster.name.clone(), platform);
    }
    for ((cluster, _, _), used) in &plan.secrets.uses {
        let Some(platform) = plan.deployment.platforms.get_mut(cluster) else {
            continue;
        };
        let secret = named("Secret", used.namespace.clone(), used.name.clone());
        let keys = Some(used.known_keys()).filter(|keys| !keys.is_empty());
        let keys = keys.map_or_else(Vec::new, |_| used.keys());
        platform.existing.push(with_keys(secret, keys));
        // Neither can put a Secret into a namespace that is not there.
        if let Some(Provision::Terraform | Provision::Person) = used.provider() {
            let namespace = named("Namespace", Value::NULL, used.namespace.clone());
            platform.existing.push(namespace);
        }
    }
}

/// A Secret that a person provides needs no `also_in` to be there for an app.
fn by_hand(secret: &Secret) -> Vec<Value> {
    if !matches!(secret.provider.get(), Some(Source::Plain(Provider::Person))) {
        return Vec::new();
    }
    let of_kind = secret.kind.get().map_or(&[][..], |kind| kind.keys());
    let listed = secret.keys.items().iter().map(|key| Str::clone(key));
    let keys = of_kind.iter().map(|key| Str::from(*key)).chain(listed);
    let namespaces = secret.namespaces.items().iter().map(Value::from);
    let anywhere = (!secret.namespaces.is_set()).then_some(Value::NULL);
    let all = (namespaces.chain(anywhere)).map(|it| named("Secret", it, secret.name.value()));
    all.map(|it| with_keys(it, keys.clone())).collect()
}

/// The `existing` of a cluster and of each of its environments.
fn listed(plan: &mut Plan, cluster: &PlannedCluster) -> Vec<Value> {
    let lists = cluster.environments.iter().map(|it| &it.existing);
    let mut objects = Vec::new();
    for item in (lists.chain([&cluster.cluster.existing])).flat_map(|list| list.items()) {
        match &item.value {
            Existing::Object(one) => objects.push(described(one)),
            Existing::File(path) => {
                let field = Field::<File>::new(Given::Value(path.clone()), item.origin);
                let file = plan.read_field(&cluster.owner, &field);
                let documents = file.and_then(|file| plan.parse_yaml(&cluster.owner, &file));
                objects.extend(documents.iter().flatten().flat_map(unlisted).cloned());
            }
        }
    }
    objects
}

fn described(one: &ExistingObject) -> Value {
    let mut object = named(one.kind.text(), one.namespace.value(), one.name.value());
    object.entry("metadata").set("labels", &one.labels);
    with_keys(object, one.keys.items().iter().map(|key| Str::clone(key)))
}

fn named(kind: &str, namespace: Value, name: Value) -> Value {
    object! { "kind": kind, "metadata": object! { "name": name, "namespace": namespace } }
}

fn with_keys(mut object: Value, keys: impl IntoIterator<Item = Str>) -> Value {
    let data = Value::map(keys.into_iter().map(|key| (key, "")));
    object.set("data", data.non_empty());
    object
}
