//! Clusters, environments, projects, apps, and what pools and apps have in common.

pub use crate::declarations::app::App;
pub use crate::declarations::auth::{Auth, AwsAuth, ClusterAuth, ExecAuth};
pub use crate::declarations::cluster::{Cluster, Destination};
pub use crate::declarations::environment::Environment;
pub use crate::declarations::project::{
    Grant, GroupKind, Project, ProjectName, ProjectRole, SyncWindow, WindowKind,
};
pub use crate::declarations::repository::{Login, Repository};
pub use crate::declarations::target::{Selector, Target};
pub use crate::declarations::workload::{Delivery, Partial, Workload};
pub use crate::parts::existing::{Existing, ExistingObject};
pub use crate::parts::git::{FromGit, from_git};
pub use crate::parts::plugin::ConfigManagementPlugin;
pub use crate::parts::source::{
    ChartName, ChartRepo, DirectorySource, GitRef, HelmSource, HelmValues, KustomizeSource,
    PluginSource, Source, SourcePath, ValuesLayer,
};
pub use crate::parts::sync::{
    Deletion, Finalizer, Guard, IgnoreDifference, Propagation, Retry, SyncPolicy,
};

exports! {
    kinds: [
        Cluster, AwsAuth, ExecAuth, ExistingObject, Environment, Selector, App, HelmSource, KustomizeSource,
        DirectorySource, PluginSource, GitRef, SyncPolicy, Retry, IgnoreDifference, Project,
        ProjectRole, SyncWindow, Repository, ConfigManagementPlugin,
    ],
    items: [Auth, Deletion, Destination, Grant, Guard, Login, Propagation, WindowKind, from_git],
}
