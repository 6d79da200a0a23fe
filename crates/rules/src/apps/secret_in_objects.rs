use argosmith_argocd::object::unlisted;
use argosmith_model::credential::filled_keys;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// One of an app's `objects` is a Secret with data.
    ///
    /// The data would be committed to Git. A Secret that holds nothing secret can be named in the
    /// app's `public_secrets`.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "login",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     objects = [values!({ "apiVersion": "v1", "kind": "Secret", "metadata": { "name": "login" }, "stringData": { "password": "…" } })],
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// secret!(name = "login", provider = Provider::Terraform, keys = ["password"])
    /// ```
    name = "secret-in-objects",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for app in &plan.apps.apps {
        for object in app.objects.iter().flat_map(unlisted) {
            let name = object["metadata"]["name"].text();
            let is_public = app
                .placed
                .workload
                .public_secrets
                .items()
                .iter()
                .any(|public| public.as_str() == name);
            if !is_public && !filled_keys(object).is_empty() {
                let help = "declare a `secret!` that a provider fills, or name it in `public_secrets` if nothing in it is secret";
                report.add(
                    &app.placed.owner,
                    object.origin,
                    format!("the data of the Secret `{name}` would be committed to Git"),
                    help,
                );
            }
        }
    }
}
