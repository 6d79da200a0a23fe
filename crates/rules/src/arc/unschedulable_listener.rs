use argosmith_model::Value;
use argosmith_plan::Plan;

use super::fit::Demand;
use crate::Report;

rule! {
    /// A pool's listener fits none of the node shapes that its cluster declares, though the controller does.
    ///
    /// A listener takes its tolerations neither from the controller nor from its runners. It would stay
    /// Pending, and jobs would queue.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     arc = arc!(version = "0.14.2", tolerations = ["ci:NoSchedule"]),
    ///     nodes = [node!(name = "ci", cpu = "8", memory = "32Gi", taints = ["ci:NoSchedule"])],
    ///     ..ci()
    /// ),
    /// runner_pool!(name = "linux", tolerations = ["ci:NoSchedule"], ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     arc = arc!(version = "0.14.2", tolerations = ["ci:NoSchedule"]),
    ///     nodes = [node!(name = "ci", cpu = "8", memory = "32Gi", taints = ["ci:NoSchedule"])],
    ///     ..ci()
    /// ),
    /// runner_pool!(name = "linux", tolerations = ["ci:NoSchedule"], listener = listener!(tolerations = ["ci:NoSchedule"]), ..standard()),
    /// ```
    name = "unschedulable-listener",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let cluster = &pool.placed.cluster;
        let nodes = cluster.cluster.nodes.items();
        let Some(controller) = plan
            .arc
            .controllers
            .get(&cluster.name)
            .filter(|_| !nodes.is_empty())
        else {
            continue;
        };
        // Where the controller fits no shape either, the list leaves out the nodes that run it.
        let fits = |spec: &Value| {
            nodes
                .iter()
                .any(|it| Demand::alone(spec).misfit(it, nodes).is_none())
        };
        let spec = &pool.values["listenerTemplate"]["spec"];
        if fits(spec) || !fits(&controller.values) {
            continue;
        }
        let misfits = nodes
            .iter()
            .filter_map(|it| Demand::alone(spec).misfit(it, nodes));
        if let Some(closest) = misfits.min_by(|a, b| b.closeness.total_cmp(&a.closeness)) {
            let message = format!(
                "no node of `{}` can take this pool's listener, so jobs would queue: {}",
                cluster.name, closest.cause
            );
            let help =
                "give the pool a `listener!` with the `node_selector` and `tolerations` of a shape";
            report.add(&pool.placed.owner, closest.origin, message, help);
        }
    }
}
