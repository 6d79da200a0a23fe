use argosmith_plan::Plan;
use argosmith_plan::arc::Release;

use crate::Report;

rule! {
    /// The cluster's version of ARC no longer has this setting.
    ///
    /// From 0.15 the controller updates a pool in place, and its chart ignores `update_strategy`.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.15.0", update_strategy = UpdateStrategy::Eventual), ..ci()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.15.0"), ..ci()),
    /// ```
    name = "removed-arc-setting",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for controller in plan.arc.controllers.values() {
        let (strategy, version) = (
            &controller.values["flags"]["updateStrategy"],
            controller.version,
        );
        if !strategy.is_null() && version >= Release::UPDATES_IN_PLACE {
            let message = format!("ARC {version} has no update strategy, so this has no effect");
            report.add(
                &controller.cluster.owner,
                strategy.origin,
                message,
                "remove it",
            );
        }
    }
}
