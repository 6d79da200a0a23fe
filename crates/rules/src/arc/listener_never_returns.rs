use argosmith_model::Value;
use argosmith_plan::Plan;
use argosmith_plan::arc::{Controller, Pool, Release};

use crate::Report;

rule! {
    /// `UpdateStrategy::Eventual` meets a pool that keeps idle runners.
    ///
    /// When a schedule or a commit changes such a pool's counts, the controller deletes its listener,
    /// and makes a new one only once no runner is left. Nothing removes the idle ones, so the pool
    /// stops scaling, and Argo CD still shows it as Healthy.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.14.2", update_strategy = UpdateStrategy::Eventual), ..ci()),
    /// runner_pool!(name = "linux", runners = 2..=10, ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.14.2"), ..ci()),
    /// runner_pool!(name = "linux", runners = 2..=10, ..standard()),
    /// ```
    name = "listener-never-returns",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for (cluster, controller) in &plan.arc.controllers {
        let Some(strategy) = risky_strategy(controller) else {
            continue;
        };
        let is_at_risk = |pool: &&Pool| pool.placed.cluster.name == *cluster && keeps_idle(pool);
        if let Some(pool) = plan.arc.pools.iter().find(is_at_risk) {
            let message = format!(
                "`{}` keeps idle runners, so once its counts change this strategy leaves it without a listener",
                pool.placed.name
            );
            let help = report.advice(
                "remove the strategy, or give each pool and period a minimum of 0",
                "remove the strategy, or give each pool `minRunners: 0`",
            );
            report.add(&controller.cluster.owner, strategy.origin, message, help);
        }
    }
}

/// The controller's strategy, if it is one under which no pool may keep idle runners.
pub(crate) fn risky_strategy(controller: &Controller) -> Option<&Value> {
    let strategy = &controller.values["flags"]["updateStrategy"];
    (*strategy == "eventual" && controller.version < Release::UPDATES_IN_PLACE).then_some(strategy)
}

/// A drained pool counts as it will be afterwards.
fn keeps_idle(pool: &Pool) -> bool {
    let declared = &pool.placed.workload;
    let schedule = declared.schedule.get().into_iter();
    let periods = schedule.flat_map(|schedule| schedule.periods.items());
    let ranges = periods
        .map(|period| &period.runners)
        .chain([&declared.runners]);
    pool.values["minRunners"].as_i64() > Some(0)
        || ranges
            .filter_map(|range| range.get())
            .any(|range| range.min() > 0)
}
