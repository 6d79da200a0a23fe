use argosmith_argocd::Deployment;

use crate::Report;

rule! {
    /// An ignored difference names objects and none of their fields.
    ///
    /// Argo CD ignores nothing, and undoes whatever changes them.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", ignore_differences = [ignore_difference!(kind = "ServiceAccount")], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ignore_differences = [ignore_difference!(kind = "ServiceAccount", json_pointers = ["/imagePullSecrets"])], ..standard())
    /// ```
    name = "ignores-nothing",
    level = Error,
    allowable = true,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for application in &deployment.applications {
        for ignored in application.object["spec"]["ignoreDifferences"].items() {
            if ["jsonPointers", "jqPathExpressions", "managedFieldsManagers"]
                .iter()
                .all(|key| ignored[*key].items().is_empty())
            {
                let message = "this names no field, so Argo CD would ignore nothing";
                report.add(
                    &application.owner,
                    ignored.origin,
                    message,
                    report.advice(
                        "add `json_pointers`, `jq_paths` or `managers`",
                        "add `jsonPointers`, `jqPathExpressions` or `managedFieldsManagers`",
                    ),
                );
            }
        }
    }
}
