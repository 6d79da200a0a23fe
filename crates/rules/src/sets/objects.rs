//! The Kubernetes objects that an Application is known to hold.

use argosmith_model::Value;
use argosmith_plan::Plan;
pub(super) use argosmith_plan::sets::{group, is_cluster_scoped};

/// The plain manifests of the Application at `index`.
pub(super) fn manifests(plan: &Plan, index: usize) -> impl Iterator<Item = &Value> {
    plan.sets
        .manifests
        .get(&index)
        .into_iter()
        .flatten()
        .flat_map(|objects| objects.iter())
}
