use argosmith_plan::Plan;

use super::claims::claims;
use crate::Report;

rule! {
    /// Each runner claims a volume of a class that retains volumes.
    ///
    /// A runner lasts for one job, so every job leaves a disk behind.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", storage_classes = [storage_class!(name = "fast"), storage_class!(name = "kept", retain = true)], ..ci()),
    /// runner_pool!(name = "linux", kubernetes = kubernetes!(require_job_container = true, work = ephemeral_claim!(size = "10Gi", storage_class = "kept")), ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", storage_classes = [storage_class!(name = "fast"), storage_class!(name = "kept", retain = true)], ..ci()),
    /// runner_pool!(name = "linux", kubernetes = kubernetes!(require_job_container = true, work = ephemeral_claim!(size = "10Gi", storage_class = "fast")), ..standard()),
    /// ```
    name = "retained-volumes",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        for (claim, class) in claims(pool) {
            if let Some(class) = class.filter(|class| class.retain.is(false)) {
                let message = format!(
                    "the class `{}` retains its volumes, so every job would leave one behind",
                    class.name.text()
                );
                report.add(
                    &pool.placed.owner,
                    claim["storageClassName"].origin.or(claim.origin),
                    message,
                    "use a class whose `reclaimPolicy` is `Delete`",
                );
            }
        }
    }
}
