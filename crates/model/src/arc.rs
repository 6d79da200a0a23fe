//! GitHub Actions runner pools, and the controller that runs them.

pub use crate::declarations::container::{
    ConfigMapKey, Container, Env, EnvValue, PodField, PodFieldPath, PodSecurity,
    PodSecurityContext, PullPolicy, Resources, Seccomp, SecretKey, SecurityContext,
    VARIABLE_FIELDS,
};
pub use crate::declarations::controller::{ArcController, LogLevel, UpdateStrategy};
pub use crate::declarations::modes::{BuildKit, Docker, Kubernetes};
pub use crate::declarations::pool::{PoolName, RunnerGroup, RunnerLabel, RunnerPool};
pub use crate::declarations::services::{Monitoring, RegistryMirror};
pub use crate::declarations::surroundings::{Listener, Proxy, WrapperChart};
pub use crate::declarations::volume::{
    AbsolutePath, AccessMode, Claim, ConfigMap, EmptyDir, EphemeralClaim, HostPath, Mount,
    MountValue, Mounts, Volume,
};
pub use crate::declarations::workflows::{ExternalRunners, Workflows};
pub use crate::parts::identity::{
    AwsIdentity, AzureIdentity, GcpIdentity, GoogleAccount, Guid, Identity, RoleArn,
};
pub use crate::parts::network::{Cidr, Ipv4Cidr, NetworkPolicy};
pub use crate::parts::placement::{
    Affinity, Karpenter, Node, NodeClass, NodeLabels, Os, Price, StorageClass, Taint, Toleration,
};
pub use crate::parts::pool_set::{PoolSet, standalone};
pub use crate::parts::schedule::{Days, Period, Schedule, TimeOfDay};

exports! {
    kinds: [
        RunnerPool, Docker, BuildKit, Kubernetes, Schedule, Period, Container, Resources, SecretKey, ConfigMapKey, PodField,
        Mount, EmptyDir, HostPath, Claim, EphemeralClaim, ConfigMap, Affinity, SecurityContext, PodSecurityContext,
        AwsIdentity, GcpIdentity, AzureIdentity, NetworkPolicy, Proxy, Listener, WrapperChart, ArcController,
        Monitoring, RegistryMirror, Node, Karpenter, StorageClass, Workflows, ExternalRunners,
    ],
    items: [standalone, AccessMode, LogLevel, NodeClass, Os, PodSecurity, PullPolicy, Seccomp, UpdateStrategy],
}
