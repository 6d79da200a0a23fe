use argosmith_plan::Plan;
use argosmith_plan::arc::{Controller, Pool, Written};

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
    plain = true,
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
                format!(
                    "give `{}` a name other than `default`",
                    report.advice("service_account", "serviceAccount")
                ),
            );
        }
    }
    let has_values = |pool: &&Pool| pool.is_patched() && pool.written != Some(Written::Object);
    for pool in plan.arc.pools.iter().filter(has_values) {
        let given = &pool.values["controllerServiceAccount"];
        let real = (plan.arc.controllers.get(pool.place().0)).map(Controller::service_account);
        let keys = ["name", "namespace"].into_iter();
        let lacked = keys.clone().find(|key| given[*key].text().is_empty());
        let wrong =
            (real.as_ref()).and_then(|real| keys.clone().find(|key| given[*key] != real[*key]));
        let [name, namespace] =
            ["name", "namespace"].map(|key| real.as_ref().map_or("…", |it| it[key].text()));
        let (key, message) = match (lacked, wrong) {
            (Some(key), _) => (
                key,
                format!(
                    "without `controllerServiceAccount.{key}` the chart looks for the controller on the cluster, which it cannot under Argo CD, so it would fail to render"
                ),
            ),
            (_, Some(key)) => (
                key,
                format!(
                    "the controller runs as `{namespace}/{name}`, so with any other account here it could not read the pool's Secret"
                ),
            ),
            _ => continue,
        };
        let help = report.advice(
            "remove this: it is derived from the cluster's `arc`",
            format!("write `controllerServiceAccount: {{name: {name}, namespace: {namespace}}}`"),
        );
        let origin = given[key].origin.or(pool.placed.workload.patch.origin());
        report.add(&pool.placed.owner, origin.or(given.origin), message, help);
    }
}
