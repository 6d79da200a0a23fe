use argosmith_model::Str;
use argosmith_plan::Plan;
use argosmith_plan::secrets::Provision;

use crate::Report;

rule! {
    /// An app holds a Namespace or a Secret that the generated Terraform module also creates.
    ///
    /// Each tool undoes what the other wrote, and whichever drops the object deletes it under the
    /// other. Terraform owns each namespace in which it puts a Secret.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", ..standard()),
    /// app!(
    ///     name = "namespaces",
    ///     clusters = [ci()],
    ///     namespace = "default",
    ///     objects = [values!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": "arc-runners" } })],
    /// ),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ..standard())
    /// ```
    name = "terraform-owns-object",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for application in &plan.deployment.applications {
        let (cluster, destination) = (&application.cluster, application.destination());
        for object in application.objects() {
            let (kind, name) = (object["kind"].text(), &object["metadata"]["name"]);
            let namespace = object["metadata"]
                .get("namespace")
                .unwrap_or(&destination["namespace"]);
            let shared = match kind {
                "Namespace" => plan.secrets.terraform_owns(cluster, name.text()),
                "Secret" | "ExternalSecret" | "SealedSecret" => {
                    let key = (
                        cluster.clone(),
                        Str::from(namespace.text()),
                        Str::from(name.text()),
                    );
                    plan.secrets
                        .uses
                        .get(&key)
                        .is_some_and(|used| used.provider() == Some(Provision::Terraform))
                }
                _ => false,
            };
            if shared {
                let message = format!(
                    "Terraform also creates `{}` on `{cluster}`, so it and this {kind} would overwrite and delete each other",
                    name.text()
                );
                report.add(
                    &application.owner,
                    name.origin,
                    message,
                    "remove it here, or give the Secret another `provider`",
                );
            }
        }
    }
}
