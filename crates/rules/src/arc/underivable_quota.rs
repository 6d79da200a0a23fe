use std::collections::HashMap;

use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A pool asks for a quota in a namespace whose needs are not known.
    ///
    /// The quota is the sum over all pools of the namespace, so each needs a maximum. It would also refuse the
    /// controller and the listeners, if they ran there.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", runners = 2.., quota = true, ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", runners = 2..=20, quota = true, ..standard())
    /// ```
    name = "underivable-quota",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let asking = plan
        .arc
        .pools
        .iter()
        .filter(|it| it.placed.workload.quota.is(false));
    let asking: HashMap<_, _> = asking.map(|pool| (pool.place(), &pool.placed)).collect();
    for pool in plan.arc.pools.iter().filter(|_| !asking.is_empty()) {
        let (cluster, namespace) = pool.place();
        let Some(asker) = asking.get(&(cluster, namespace)) else {
            continue;
        };
        let (owner, origin) = (&asker.owner, asker.workload.quota.origin());
        if pool.peak.is_none() {
            let message = format!(
                "`{}` has no maximum, so the quota of `{namespace}` would refuse its runners",
                pool.placed.name
            );
            report.add(
                owner,
                origin,
                message,
                "give that pool a maximum in `runners`",
            );
        }
        if (plan.arc.controllers.get(cluster)).is_some_and(|it| it.namespace == namespace) {
            let message = format!(
                "the controller and the listeners run in `{namespace}` too, and this quota would refuse them"
            );
            report.add(
                owner,
                origin,
                message,
                "give the pool a namespace of its own",
            );
        }
    }
}
