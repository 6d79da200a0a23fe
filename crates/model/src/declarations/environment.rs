//! Environments.

use super::app::App;
use super::pool::RunnerPool;
use super::project::Project;
use super::workload::Partial;
use crate::parts::existing::Existing;
use crate::{LabelKey, LabelValue, List, Map, Name, Ref};

kind! {
    /// A group of clusters, with defaults for what runs on them.
    ///
    /// Settings apply in this order: the prototype, the environments from root to leaf, the
    /// declaration itself, then its `on` override for the cluster.
    declared Environment = environment {
        /// Its name.
        name: Name [required],
        /// The environment that it is a part of.
        parent: Ref<Environment>,
        /// Labels for each of its clusters.
        labels: Map<LabelKey, LabelValue>,
        /// The default project of its clusters. With a `name` they share it; without, each has its own.
        project: Partial<Project>,
        /// What each of its clusters has that the fleet does not deploy: see a cluster's `existing`.
        existing: List<Existing>,
        /// Defaults for every app on its clusters: `app!(render = true)`.
        apps: Partial<App>,
        /// Defaults for every pool on its clusters: `runner_pool!(runners = 0..=2)`.
        pools: Partial<RunnerPool>,
    }
}
