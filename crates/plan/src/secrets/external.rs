//! ExternalSecrets.

use argosmith_argocd::object::WAVE;
use argosmith_argocd::template::escape;
use argosmith_argocd::{Object, Via};
use argosmith_model::secrets::ExternalSecret;
use argosmith_model::{Owner, Value, object};

use super::SecretUse;
use crate::clusters::PlannedCluster;
use crate::{Content, Plan, wave};

pub(super) fn lower(
    plan: &mut Plan,
    cluster: &PlannedCluster,
    used: &SecretUse,
    source: &ExternalSecret,
    owner: &Owner,
) {
    let mut object = external_secret(used, source);
    if used.labels.is_null() {
        let folder = format!(
            "{}/rendered/{}/{}",
            cluster.instance.name,
            cluster.name,
            super::app_name(used)
        );
        plan.emit(
            format!("{folder}/external-secret.yaml"),
            owner,
            Content::Yaml(vec![object]),
        );
        return super::deploy(
            plan,
            cluster,
            used,
            cluster.instance.repo_path(&folder).into(),
            None,
            owner,
        );
    }
    // The root may itself install the operator, so its dry run must not stop at an unknown kind.
    let annotations = [
        (WAVE, wave::CREDENTIALS.to_string()),
        (
            "argocd.argoproj.io/sync-options",
            "SkipDryRunOnMissingResource=true".into(),
        ),
    ];
    object
        .entry("metadata")
        .set("annotations", Value::map(annotations));
    plan.deployment.objects.push(Object {
        instance: cluster.instance.deployed.clone(),
        via: Via::Root,
        object,
        owner: owner.clone(),
    });
}

/// The operator's defaults inside lists are written out. Argo CD would see them as a difference.
fn external_secret(used: &SecretUse, source: &ExternalSecret) -> Value {
    let remote = |key: Value| object! { "key": key, "conversionStrategy": "Default", "decodingStrategy": "None", "metadataPolicy": "None" };
    let data = source
        .entries
        .entries()
        .map(|(key, entry)| object! { "secretKey": key, "remoteRef": remote(entry.into()) });
    let data_from = source
        .entry
        .is_set()
        .then(|| [object! { "extract": remote(source.entry.value()) }]);
    // The operator reads each of these as a Go template.
    let plain = |map: &Value| {
        Value::map(
            map.entries()
                .iter()
                .map(|(key, text)| (key, escape(text.text()))),
        )
        .non_empty()
    };
    let mut template = object! {
        "type": used.secret_type(),
        "metadata": object! { "labels": plain(&used.labels), "annotations": plain(&used.annotations) }.non_empty(),
        "data": plain(&used.literals),
    };
    template.set(
        "mergePolicy",
        (!template.entries().is_empty()).then_some("Merge"),
    );
    let store_kind = if source.namespaced_store.is(false) {
        "SecretStore"
    } else {
        "ClusterSecretStore"
    };
    object! {
        "apiVersion": if source.v1beta1.is(false) { "external-secrets.io/v1beta1" } else { "external-secrets.io/v1" },
        "kind": "ExternalSecret",
        "metadata": object! { "name": &used.name, "namespace": &used.namespace },
        "spec": object! {
            "refreshInterval": source.refresh_interval.text_or("1h"),
            "secretStoreRef": object! { "kind": store_kind, "name": &source.store },
            "target": object! { "name": &used.name, "template": template.non_empty() },
            "data": Value::list(data).non_empty(),
            "dataFrom": data_from,
        },
    }
}
