use std::collections::HashMap;

use argosmith_argocd::Via;
use argosmith_model::apps::Deletion;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// Pools of one ApplicationSet disagree about what their removal does.
    ///
    /// Argo CD decides that for a whole set. Unless the set preserves resources, it adds the
    /// cascading finalizer to every Application, and a pool that should be kept is deleted.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", ..standard()),
    /// runner_pool!(name = "release", deletion = Deletion::Keep, ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ..standard()),
    /// runner_pool!(name = "release", deletion = Deletion::Keep, set = "kept-runners", ..standard()),
    /// ```
    name = "mixed-deletion",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let mut first = HashMap::new();
    for pool in &plan.arc.pools {
        let Via::Set(set) = &plan.deployment.applications[pool.application].via else {
            continue;
        };
        let placed = &pool.placed;
        let keeps = placed.delivery.deletion.get() == Some(&Deletion::Keep);
        let (earlier, earlier_keeps) = *first
            .entry((&placed.cluster.name, set))
            .or_insert((placed, keeps));
        if keeps != earlier_keeps {
            let kept = if keeps { placed } else { earlier };
            let message = format!(
                "the set `{set}` also holds pools that are deleted on removal, and Argo CD has one policy for a whole set"
            );
            report.add(
                &kept.owner,
                kept.delivery.deletion.origin(),
                message,
                "put the kept pools in a set of their own: `set = \"kept-runners\"`",
            );
        }
    }
}
