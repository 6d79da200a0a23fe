//! Kubernetes' own kinds: their types in each version, and what the API server asks beyond those.
//!
//! What it asks of one field is in `data/constraints.txt`. What it asks of several is in the modules here.

mod access;
mod catalog;
mod container;
mod definition;
mod metadata;
mod network;
mod pod;
mod shared;
mod storage;
mod workload;

pub use catalog::{Kind, OLDEST, definition, groups, has_group, is_retired, kinds, newest};
pub use metadata::identity;

use crate::at::At;
use definition::Hold;
use shared::{at_most_one, exactly_one};

/// Checks a map of the type `name` as Kubernetes 1.`minor` does.
pub fn validate(name: &str, at: &At<'_>, minor: u32, hold: Hold<'_>) {
    let (group, name) = name.split_once('.').unwrap_or_default();
    match (group, name.split_once('.').unwrap_or_default().1) {
        ("meta", "ObjectMeta") => metadata::annotations(at),
        ("meta", "LabelSelectorRequirement") | ("core", "NodeSelectorRequirement") => {
            shared::requirement(at)
        }
        ("core", "Container") => container::container(at),
        ("core", "ResourceRequirements") => container::resources(at),
        ("core", "EnvVar") => container::variable(at),
        ("core", "EnvFromSource") => exactly_one(at, &["configMapRef", "secretRef"]),
        ("core", "Probe") => exactly_one(at, &["httpGet", "tcpSocket", "exec", "grpc"]),
        ("core", "LifecycleHandler") => exactly_one(at, &["exec", "httpGet", "sleep", "tcpSocket"]),
        ("core", "SecurityContext") => container::security(at),
        ("core", "SeccompProfile" | "AppArmorProfile") => container::profile(at),
        ("core", "ResourceFieldSelector") => container::resource_field(at),
        ("core", "Pod") => pod::mounts(&at.key("spec"), &[]),
        ("core", "PodTemplate") => pod::mounts(&at.at("template.spec"), &[]),
        ("core", "PodSpec") => pod::spec(at),
        ("core", "Toleration") => pod::toleration(at),
        ("core", "Volume") => pod::volume(at),
        ("core", "DownwardAPIVolumeFile") => pod::downward_file(at),
        ("core", "ConfigMap") => storage::config_map(at),
        ("core", "Secret") => storage::secret(at),
        ("core", "PersistentVolumeClaimSpec") => storage::claim(at),
        ("core", "PersistentVolumeSpec") => storage::volume(at),
        ("core", "ResourceQuotaSpec") => storage::quota(at),
        ("core", "LimitRangeSpec") => {
            shared::unique(at.key("limits").each().map(|it| it.key("type")))
        }
        ("core", "LimitRangeItem") => storage::limit_range(at),
        ("core", "ServiceSpec") => network::service(at),
        ("networking", "IngressSpec") => network::ingress(at),
        ("networking", "HTTPIngressPath") => network::path(at),
        ("networking", "IngressBackend") => exactly_one(at, &["service", "resource"]),
        ("networking", "ServiceBackendPort") => exactly_one(at, &["number", "name"]),
        ("networking", "NetworkPolicySpec") => network::policy(at),
        ("networking", "NetworkPolicyPeer") => network::peer(at),
        ("networking", "NetworkPolicyPort") => network::port_range(at),
        ("networking", "IngressClassSpec") => network::class(at),
        ("apps", "DeploymentSpec") => workload::deployment(at),
        ("apps", "DaemonSetSpec") => workload::daemon_set(at),
        ("apps", "StatefulSetSpec") => workload::stateful_set(at),
        ("apps", "ReplicaSetSpec") => workload::replicated(at, &[]),
        ("batch", "CronJobSpec") => workload::cron_job(at, minor),
        ("batch", "JobSpec") => workload::job(at),
        ("autoscaling", "HorizontalPodAutoscalerSpec") => workload::autoscaler(at, minor),
        ("autoscaling", "HPAScalingRules") => workload::scaling(at),
        ("autoscaling", "MetricSpec") => workload::metric(at),
        ("policy", "PodDisruptionBudgetSpec") => {
            at_most_one(at, &["minAvailable", "maxUnavailable"])
        }
        ("scheduling", "PriorityClass") => workload::priority(at),
        ("rbac", "Role" | "ClusterRole") => access::role(at),
        ("rbac", "RoleBinding" | "ClusterRoleBinding") => access::binding(at),
        (
            "admissionregistration",
            "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration",
        ) => access::webhooks(at),
        ("admissionregistration", "RuleWithOperations") => access::wildcards(at),
        ("admissionregistration" | "apiextensions", "WebhookClientConfig") => access::client(at),
        ("apiregistration", "APIService") => definition::api_service(at),
        ("apiextensions", "CustomResourceDefinition") => definition::custom(at, hold),
        _ => {}
    }
}
