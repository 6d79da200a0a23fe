//! GitHub Actions runner pools, and the controller that runs them.

#[macro_use]
pub(crate) mod support;

mod container;
mod controller;
mod modes;
mod placement;
mod pool;
mod schedule;
mod set;
mod surroundings;
mod volume;
mod workflows;

pub use container::{
    ConfigMapKey, Container, Env, EnvValue, PodField, PodFieldPath, PodSecurity,
    PodSecurityContext, PullPolicy, Resources, Seccomp, SecretKey, SecurityContext,
};
pub use controller::{ArcController, LogLevel, UpdateStrategy};
pub use modes::{Docker, Kubernetes};
pub use placement::{Affinity, Node, NodeLabels, StorageClass, Taint, Toleration};
pub use pool::{PoolName, RunnerGroup, RunnerLabel, RunnerPool};
pub use schedule::{Days, Period, Schedule, TimeOfDay};
pub use set::{PoolSet, standalone};
pub use surroundings::{Listener, Proxy, WrapperChart};
pub use volume::{
    AbsolutePath, AccessMode, Claim, ConfigMap, EmptyDir, EphemeralClaim, HostPath, Mount,
    MountValue, Mounts, Volume,
};
pub use workflows::{ExternalRunners, Workflows};

exports! {
    kinds: [
        RunnerPool, Docker, Kubernetes, Schedule, Period, Container, Resources, SecretKey, ConfigMapKey, PodField,
        Mount, EmptyDir, HostPath, Claim, EphemeralClaim, ConfigMap, Affinity, SecurityContext, PodSecurityContext,
        Proxy, Listener, WrapperChart, ArcController, Node, StorageClass, Workflows, ExternalRunners,
    ],
    items: [standalone, AccessMode, LogLevel, PodSecurity, PullPolicy, Seccomp, UpdateStrategy],
}
