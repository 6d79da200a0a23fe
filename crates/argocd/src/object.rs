//! What Argo CD asks of any object: its identity, its scope and its wave.

use std::fmt;

use argosmith_model::Value;

use crate::RESOURCES_FINALIZER;

/// The kind of an Application.
pub const APPLICATION: &str = "Application";
/// The kind of an ApplicationSet.
pub const APPLICATION_SET: &str = "ApplicationSet";
/// The kind of a project.
pub const PROJECT: &str = "AppProject";
const KINDS: [&str; 3] = [APPLICATION, APPLICATION_SET, PROJECT];

/// The annotation that holds a sync wave.
pub const WAVE: &str = "argocd.argoproj.io/sync-wave";

const CLUSTER_SCOPED: [&str; 34] = [
    "APIService",
    "CSIDriver",
    "CSINode",
    "CertificateSigningRequest",
    "ClusterRole",
    "ClusterRoleBinding",
    "ClusterTrustBundle",
    "CustomResourceDefinition",
    "DeviceClass",
    "DeviceTaintRule",
    "FlowSchema",
    "GatewayClass",
    "IPAddress",
    "IngressClass",
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PodSecurityPolicy",
    "PriorityClass",
    "PriorityLevelConfiguration",
    "ResourceSlice",
    "RuntimeClass",
    "ServiceCIDR",
    "StorageClass",
    "StorageVersion",
    "StorageVersionMigration",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
    "VolumeAttachment",
    "VolumeAttributesClass",
];

/// The API group of an object.
pub fn group(object: &Value) -> &str {
    object["apiVersion"]
        .text()
        .split_once('/')
        .map_or("", |(group, _)| group)
}

/// Whether Kubernetes itself serves this API group. Some groups under `k8s.io` come from CRDs.
pub fn is_built_in_group(group: &str) -> bool {
    const UNDER_K8S_IO: &str = "admissionregistration apiextensions apiregistration certificates \
        coordination discovery events flowcontrol.apiserver internal.apiserver networking node \
        rbac.authorization resource scheduling storage storagemigration";
    match group.strip_suffix(".k8s.io") {
        Some(name) => UNDER_K8S_IO.split(' ').any(|known| known == name),
        None => matches!(group, "" | "apps" | "autoscaling" | "batch" | "policy"),
    }
}

/// `None` for a custom kind, whose scope only its CRD says.
pub fn is_cluster_scoped(object: &Value) -> Option<bool> {
    let group = group(object);
    let is_listed = CLUSTER_SCOPED.contains(&object["kind"].text());
    (is_built_in_group(group) || is_listed && group.ends_with(".k8s.io")).then_some(is_listed)
}

/// Its kind, if it is an Application, an ApplicationSet or a project.
pub fn argocd_kind(object: &Value) -> Option<&'static str> {
    let mut kinds = KINDS.into_iter();
    kinds.find(|kind| object["kind"] == *kind && group(object) == "argoproj.io")
}

/// Whether an Application, set or project has Argo CD's resources finalizer.
pub fn has_finalizer(object: &Value) -> bool {
    let mut finalizers = object["metadata"]["finalizers"].items().iter();
    finalizers.any(|name| name.text().starts_with(RESOURCES_FINALIZER))
}

/// The objects that a document is or lists.
///
/// Any kind with `items` is a list, and one whose `items` is null is an empty one (`isNullList`).
pub fn unlisted(document: &Value) -> &[Value] {
    let is_bare = || document.get("spec").is_none() && document.get("status").is_none();
    match document
        .get("items")
        .filter(|_| !document["kind"].text().is_empty())
    {
        Some(items) if items.is_list() || items.is_null() && is_bare() => items.items(),
        _ => std::slice::from_ref(document),
    }
}

/// The annotation that holds its sync wave; null if it has none.
pub fn written_wave(object: &Value) -> &Value {
    &object["metadata"]["annotations"][WAVE]
}

/// Its sync wave.
pub fn sync_wave(object: &Value) -> i64 {
    written_wave(object).text().parse().unwrap_or(0)
}

/// What tells one object on a cluster from the others.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectKey {
    /// Its kind.
    pub kind: String,
    /// Its API group.
    pub group: String,
    /// As written, or else the Application's; empty for the kinds known to have none.
    pub namespace: String,
    /// Its name.
    pub name: String,
}

impl ObjectKey {
    /// The key of an object of an Application that deploys to `default_namespace`.
    pub fn of(object: &Value, default_namespace: &str) -> ObjectKey {
        let (kind, metadata) = (object["kind"].text(), &object["metadata"]);
        let written = metadata["namespace"].as_str().filter(|it| !it.is_empty());
        // A custom kind is judged by its name. A plain `Cluster` is a database, or the like.
        let sounds_cluster_wide =
            kind.starts_with("Cluster") && kind != "Cluster" || kind.ends_with("Class");
        let cluster_wide =
            is_cluster_scoped(object).unwrap_or(sounds_cluster_wide && written.is_none());
        let namespace = written.unwrap_or(default_namespace);
        ObjectKey {
            kind: kind.into(),
            group: group(object).into(),
            namespace: if cluster_wide { "" } else { namespace }.into(),
            name: metadata["name"].text().into(),
        }
    }

    /// Whether it is an Application, a set or a project.
    pub fn is_argo_cd(&self) -> bool {
        self.group == "argoproj.io" && KINDS.contains(&self.kind.as_str())
    }
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace.as_str() {
            "" => write!(f, "{} {}", self.kind, self.name),
            namespace => write!(f, "{} {namespace}/{}", self.kind, self.name),
        }
    }
}

/// A sync option as an object's annotation has it.
pub fn own_option<'a>(option: &str, object: &'a Value) -> Option<&'a str> {
    let options = object["metadata"]["annotations"]["argocd.argoproj.io/sync-options"].text();
    option_among(option, options.split(','))
}

pub(crate) fn option_among<'a>(
    option: &str,
    mut options: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    options.find_map(|text| text.trim().strip_prefix(option)?.strip_prefix('='))
}
