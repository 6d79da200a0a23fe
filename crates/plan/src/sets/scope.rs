//! Whether an object is in a namespace.

use argosmith_model::Value;

const CLUSTER_SCOPED: [&str; 22] = [
    "APIService",
    "CSIDriver",
    "ClusterRole",
    "ClusterRoleBinding",
    "CustomResourceDefinition",
    "DeviceClass",
    "FlowSchema",
    "GatewayClass",
    "IngressClass",
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PriorityClass",
    "PriorityLevelConfiguration",
    "RuntimeClass",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
];

/// The API group of an object.
pub fn group(object: &Value) -> &str {
    object["apiVersion"]
        .text()
        .split_once('/')
        .map_or("", |(group, _)| group)
}

/// `None` for a custom kind, whose scope only its CRD says.
pub fn is_cluster_scoped(object: &Value) -> Option<bool> {
    let group = group(object);
    let is_namespaced_group = matches!(
        group,
        "" | "apps"
            | "batch"
            | "autoscaling"
            | "policy"
            | "networking.k8s.io"
            | "rbac.authorization.k8s.io"
    );
    if CLUSTER_SCOPED.contains(&object["kind"].text())
        && (group.is_empty() || group.ends_with(".k8s.io"))
    {
        Some(true)
    } else {
        is_namespaced_group.then_some(false)
    }
}
