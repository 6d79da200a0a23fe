//! What Argo CD makes of a repository: [`read`] turns a [`Repository`] into a [`Deployment`].
//!
//! Everything here is a pure function that follows Argo CD 3.4 and 3.5. Each module names the Go code that
//! it imitates.

mod cluster;
mod deployment;
mod expand;
mod generator;
pub mod glob;
pub mod hook;
pub mod jq;
pub mod object;
mod problem;
mod project;
mod read;
pub mod references;
mod repo;
mod repository;
mod selector;
pub mod shape;
mod source;
pub mod template;
mod template_patch;

pub use cluster::{Cluster, IN_CLUSTER_NAME, IN_CLUSTER_SERVER};
pub use deployment::{
    Application, Clusters, Deployment, Instance, KnownCluster, Object, Platform, Refusal,
    RefusalKind, Set, Settings, Via,
};
pub use expand::{Expansion, MAX_APPLICATIONS, RESOURCES_FINALIZER, expand};
pub use generator::{Nowhere, Surroundings};
pub use problem::{Problem, ProblemKind};
pub use project::Project;
pub use read::{Around, Job, Reader, Renderer, Repositories, read};
pub use repo::{normalize_repo, same_repo};
pub use repository::{Checkout, Content, Entry, File, Found, Kind, Overlay, Repository, Stored};
pub use selector::Selector;
pub use source::{
    Chart, Doubt, Folder, HelmRelease, KUSTOMIZATION_FILES, Kustomization, Kustomized, Manifest,
    Part, Predicted, Prediction, Rendering, Source, Tool, Unseen, ValueFiles, chart_files,
    inline_values, is_manifest_name, remote_parts, set_parameter, sources,
};
