//! Names and annotations (`ValidateObjectMeta` in apimachinery, and each kind's rule for its name).

use argosmith_argocd::object::{group, is_cluster_scoped};

use super::catalog::has_group;
use super::shared::require;
use crate::apply::MAX_ANNOTATION_BYTES;
use crate::at::At;
use crate::forms;

/// Checks the name, the namespace and the finalizers of a whole object.
pub fn identity(at: &At<'_>, minor: u32) {
    let (metadata, kind) = (at.key("metadata"), at.value["kind"].text());
    let own_kind = if has_group(group(at)) { kind } else { "" };
    let form = match own_kind {
        "Service" if minor < 36 => "service-name",
        "Service" | "Namespace" => "name",
        "StatefulSet" if minor >= 27 => "name",
        "Role"
        | "ClusterRole"
        | "RoleBinding"
        | "ClusterRoleBinding"
        | "PodDisruptionBudget"
        | "APIService"
        | "CSIDriver"
        | "CertificateSigningRequest"
        | "ClusterTrustBundle"
        | "Event"
        | "IPAddress" => "segment",
        _ => "subdomain",
    };
    let name = metadata.key("name");
    let (limit, why) = match own_kind {
        "CronJob" => (52, "its Jobs add 11"),
        "Job" if at["spec"]["manualSelector"] != true => (63, "it becomes a label's value"),
        _ => (usize::MAX, ""),
    };
    if name.text().len() > limit {
        name.refuse(
            format!("must have at most {limit} characters, since {why}"),
            "shorten it",
        );
    } else if name.is_set() {
        forms::check(form, &name);
    } else if !metadata.key("generateName").is_set() && own_kind != "LimitRange" {
        name.missing("");
    }
    // Argo CD takes the namespace off what has none, and of a custom kind only the cluster knows that.
    let namespace = metadata.key("namespace");
    if namespace.is_set() && is_cluster_scoped(at) != Some(true) {
        forms::check("name", &namespace);
    }
    for finalizer in metadata.key("finalizers").each() {
        require(&finalizer, "");
        forms::check("label-key", &finalizer);
    }
}

pub fn annotations(metadata: &At<'_>) {
    let entries = metadata["annotations"].entries().iter();
    let bytes: usize = entries
        .map(|(key, value)| key.len() + value.text().len())
        .sum();
    if bytes > MAX_ANNOTATION_BYTES {
        let what = format!(
            "has {} KiB, and may have {} KiB",
            bytes >> 10,
            MAX_ANNOTATION_BYTES >> 10
        );
        metadata
            .key("annotations")
            .refuse(what, "move the long text to a ConfigMap");
    }
}
