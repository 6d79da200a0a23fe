use argosmith_model::apps::{App, Target, Workload};
use argosmith_model::arc::RunnerPool;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// The `clusters` of a pool or an app match no cluster.
    ///
    /// It is deployed nowhere, and where it ran before it is deleted.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", clusters = [selector!(labels = [("tier", "gpu")])], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", clusters = [ci()], ..standard())
    /// ```
    name = "clusters-match-nothing",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    of_kind::<RunnerPool>(plan, report);
    of_kind::<App>(plan, report);
}

fn of_kind<W: Workload>(plan: &Plan, report: &mut Report<'_>) {
    for declared in plan.fleet.all::<W>() {
        let targets = declared.delivery().clusters;
        let names_a_cluster = targets
            .items()
            .iter()
            .any(|target| matches!(target.value, Target::Cluster(_)));
        if targets.is_set() && !names_a_cluster && plan.targets(&targets).is_empty() {
            let message = "this matches no cluster, so nothing would be deployed";
            let help = "name a cluster, or say `enabled = false` if it is meant to run nowhere";
            report.add(&declared.owner, targets.origin(), message, help);
        }
    }
}
