//! Each Argo CD, and the clusters that it deploys to. All else is lowered onto them.

mod cluster;
mod instance;
pub mod versions;

pub use cluster::PlannedCluster;
pub(crate) use cluster::lower;
pub(crate) use instance::instances;
pub use instance::{PlannedInstance, StatedFolder};
