//! GitHub Actions runner pools, and the controller that runs them.

pub use crate::declarations::container::{
    ConfigMapKey, Container, Env, EnvValue, PodField, PodFieldPath, PodSecurity,
    PodSecurityContext, PullPolicy, Resources, Seccomp, SecretKey, SecurityContext,
    VARIABLE_FIELDS,
};
pub use crate::declarations::controller::{ArcController, LogLevel, UpdateStrategy};
pub use crate::declarations::modes::{Docker, Kubernetes};
pub use crate::declarations::pool::{PoolName, RunnerGroup, RunnerLabel, RunnerPool};
pub use crate::declarations::surroundings::{Listener, Proxy, WrapperChart};
pub use crate::declarations::volume::{
    AbsolutePath, AccessMode, Claim, ConfigMap, EmptyDir, EphemeralClaim, HostPath, Mount,
    MountValue, Mounts, Volume,
};
pub use crate::declarations::workflows::{ExternalRunners, Workflows};
pub use crate::parts::placement::{Affinity, Node, NodeLabels, StorageClass, Taint, Toleration};
pub use crate::parts::pool_set::{PoolSet, standalone};
pub use crate::parts::schedule::{Days, Period, Schedule, TimeOfDay};

exports! {
    kinds: [
        RunnerPool, Docker, Kubernetes, Schedule, Period, Container, Resources, SecretKey, ConfigMapKey, PodField,
        Mount, EmptyDir, HostPath, Claim, EphemeralClaim, ConfigMap, Affinity, SecurityContext, PodSecurityContext,
        Proxy, Listener, WrapperChart, ArcController, Node, StorageClass, Workflows, ExternalRunners,
    ],
    items: [standalone, AccessMode, LogLevel, PodSecurity, PullPolicy, Seccomp, UpdateStrategy],
}
