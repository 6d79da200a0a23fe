use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// The controller has no service account of its own, or a pool names another one than the controller's.
    ///
    /// The controller's chart refuses `default` and an account without a name. A pool that grants its rights
    /// to the wrong account syncs, but the controller cannot read its Secret and it stays Pending.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", patch = patch!(values = values!({ "controllerServiceAccount": { "name": "arc-controller" } })), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ..standard())
    /// ```
    name = "controller-account-mismatch",
    level = Error,
    allowable = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for controller in plan
        .arc
        .controllers
        .values()
        .filter(|controller| controller.application.is_some())
    {
        let account = &controller.values["serviceAccount"];
        if matches!(account["name"].text(), "" | "default") {
            let message = "the controller needs a service account of its own, so its chart would fail to render";
            let origin = account["name"].origin.or(account["create"].origin);
            report.add(
                &controller.cluster.owner,
                origin,
                message,
                "give `service_account` a name other than `default`",
            );
        }
    }
    for pool in plan.arc.pools.iter().filter(|pool| pool.is_patched()) {
        let Some(controller) = plan.arc.controllers.get(&pool.placed.cluster.name) else {
            continue;
        };
        let (given, real) = (
            &pool.values["controllerServiceAccount"],
            controller.service_account(),
        );
        if let Some(key) = ["name", "namespace"]
            .into_iter()
            .find(|key| given[*key] != real[*key])
        {
            let (namespace, name) = (real["namespace"].text(), real["name"].text());
            let message = format!(
                "the controller runs as `{namespace}/{name}`, so with any other account here it could not read the pool's Secret"
            );
            let origin = given[key].origin.or(pool.placed.workload.patch.origin());
            report.add(
                &pool.placed.owner,
                origin,
                message,
                "remove this: it is derived from the cluster's `arc`",
            );
        }
    }
}
