//! How much the loss of an object hurts, by its kind.

use argosmith_argocd::Cluster;
use argosmith_argocd::object::{ObjectKey, group, is_built_in_group};
use argosmith_model::Value;

/// Kinds that serve no traffic and hold no data but what Git has. Charts add and drop them all the
/// time, and any other kind may be a workload or a database.
const REPLACEABLE: [&str; 24] = [
    "ClusterRole",
    "ClusterRoleBinding",
    "ConfigMap",
    "CronJob",
    "HorizontalPodAutoscaler",
    "Job",
    "LimitRange",
    "MutatingWebhookConfiguration",
    "NetworkPolicy",
    "PodDisruptionBudget",
    "PodMonitor",
    "PodSecurityPolicy",
    "PriorityClass",
    "PrometheusRule",
    "ResourceQuota",
    "Role",
    "RoleBinding",
    "ScaledObject",
    "ServiceAccount",
    "ServiceMonitor",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
    "VerticalPodAutoscaler",
];

/// Whether the loss of an object is a plain update. What a cluster's Secret means has its own verdicts.
pub(super) fn is_replaceable(object: &Value) -> bool {
    // A chart's Services for metrics and webhooks come and go with its switches.
    let is_charts_inner_service = object["kind"] == "Service"
        && group(object).is_empty()
        && matches!(object["spec"]["type"].text(), "" | "ClusterIP")
        && object["metadata"]["labels"]["app.kubernetes.io/managed-by"] == "Helm";
    REPLACEABLE.contains(&object["kind"].text())
        || is_charts_inner_service
        || Cluster::from_secret(object).is_some()
}

/// Whether it is a Service for which the cloud runs a load balancer.
pub(super) fn is_load_balancer(object: &Value) -> bool {
    object["kind"] == "Service" && object["spec"]["type"] == "LoadBalancer"
}

/// Whether an object that is deleted and created again lacks something that it had.
pub(super) fn has_state(object: &Value) -> bool {
    match object["kind"].text() {
        "CustomResourceDefinition" | "Namespace" | "PersistentVolume" | "PersistentVolumeClaim" => {
            true
        }
        "StatefulSet" => deletes_claims(object),
        _ => {
            is_load_balancer(object) || !is_built_in_group(group(object)) && !is_replaceable(object)
        }
    }
}

/// Whether a StatefulSet's claims are deleted with it.
pub(super) fn deletes_claims(set: &Value) -> bool {
    let spec = &set["spec"];
    !spec["volumeClaimTemplates"].items().is_empty()
        && spec["persistentVolumeClaimRetentionPolicy"]["whenDeleted"] == "Delete"
}

/// Whether nothing in it may be shown.
pub(super) fn holds_secret(key: &ObjectKey) -> bool {
    key.kind.ends_with("Secret")
}

/// Whether Argo CD applies it without the mark by which it finds what to prune (`GenerateManifests`).
pub(super) fn is_untracked(object: &Value) -> bool {
    object["kind"] == "CustomResourceDefinition"
        && object["metadata"]["annotations"]["argocd.argoproj.io/tracking-id"].is_null()
}
