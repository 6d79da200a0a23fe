use argosmith_model::apps::{App, Workload};
use argosmith_model::arc::RunnerPool;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// `on` overrides fields for a cluster that the pool or app does not run on.
    ///
    /// The override changes nothing: `on` does not add a cluster.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "edge", ..ci()),
    /// runner_pool!(name = "linux", on = [(cluster!(name = "edge"), runner_pool!(runners = 0..=2))], ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", on = [(ci(), runner_pool!(runners = 0..=2))], ..standard())
    /// ```
    name = "unused-override",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    of_kind::<RunnerPool>(plan, report);
    of_kind::<App>(plan, report);
}

fn of_kind<W: Workload>(plan: &Plan, report: &mut Report<'_>) {
    for declared in plan.fleet.all::<W>() {
        // A prototype may hold overrides for clusters that only some of its users run on.
        let own = declared.split().1;
        if !own.overrides().is_set() {
            continue;
        }
        let clusters = plan.targets(&declared.delivery().clusters);
        for (name, _) in own.overrides().entries() {
            if clusters
                .binary_search_by(|cluster| cluster.name.cmp(name.name()))
                .is_err()
            {
                let message = format!(
                    "this does not run on `{}`, so its override there would change nothing",
                    name.name()
                );
                let help = "add the cluster to `clusters`, or remove the override";
                report.add(&declared.owner, name.origin, message, help);
            }
        }
    }
}
