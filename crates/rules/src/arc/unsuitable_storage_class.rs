use argosmith_model::nearest;
use argosmith_plan::Plan;
use argosmith_plan::arc::amount;

use super::claims::claims;
use crate::Report;

rule! {
    /// A pool's claim does not suit the storage classes that its cluster declares.
    ///
    /// It names a class that the cluster lacks, names none where there is no default, or is larger than the
    /// class provides. The claim is never bound, and the runner never starts.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", storage_classes = [storage_class!(name = "fast")], ..ci()),
    /// runner_pool!(name = "linux", kubernetes = kubernetes!(require_job_container = true, work = ephemeral_claim!(size = "10Gi", storage_class = "fats")), ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", storage_classes = [storage_class!(name = "fast")], ..ci()),
    /// runner_pool!(name = "linux", kubernetes = kubernetes!(require_job_container = true, work = ephemeral_claim!(size = "10Gi", storage_class = "fast")), ..standard()),
    /// ```
    name = "unsuitable-storage-class",
    level = Error,
    allowable = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let (owner, cluster) = (&pool.placed.owner, &pool.placed.cluster);
        let names = || {
            cluster
                .cluster
                .storage_classes
                .items()
                .iter()
                .map(|class| class.name.text())
        };
        for (claim, class) in claims(pool) {
            let (named, size) = (
                &claim["storageClassName"],
                &claim["resources"]["requests"]["storage"],
            );
            let Some(class) = class else {
                let lacks = named
                    .as_str()
                    .map_or("default storage class".into(), |name| {
                        format!("storage class `{name}`")
                    });
                let help = match nearest(named.text(), names()) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => format!(
                        "set `storage_class` to one of its classes: {}",
                        names().collect::<Vec<_>>().join(", ")
                    ),
                };
                report.add(
                    owner,
                    named.origin.or(claim.origin),
                    format!(
                        "`{}` has no {lacks}, so no runner would start",
                        cluster.name
                    ),
                    help,
                );
                continue;
            };
            if amount(size)
                .zip(amount(&class.max_size.value()))
                .is_some_and(|(size, limit)| size > limit)
            {
                let message = format!(
                    "the class `{}` provides at most {}, so no runner would start",
                    class.name.text(),
                    class.max_size.text()
                );
                report.add(
                    owner,
                    size.origin,
                    message,
                    "ask for less, or use another class",
                );
            }
        }
    }
}
