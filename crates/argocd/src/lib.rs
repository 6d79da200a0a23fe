//! What Argo CD makes of an object: globs, templates, generators and projects.
//!
//! Everything here is a pure function that follows Argo CD 3.4 and 3.5. Each module names the Go code that
//! it imitates.

mod cluster;
mod expand;
mod generator;
pub mod glob;
mod problem;
mod project;
mod repo;
mod selector;
pub mod shape;
pub mod template;
mod template_patch;

pub use cluster::{Cluster, IN_CLUSTER_NAME, IN_CLUSTER_SERVER};
pub use expand::{Expansion, MAX_APPLICATIONS, RESOURCES_FINALIZER, expand};
pub use generator::{Nowhere, Surroundings};
pub use problem::{Problem, ProblemKind};
pub use project::Project;
pub use repo::{normalize_repo, same_repo};
pub use selector::Selector;
