use argosmith_argocd::{Deployment, RESOURCES_FINALIZER};

use crate::Report;

rule! {
    /// A set has `preserveResourcesOnDeletion`, and its template has the resources finalizer.
    ///
    /// The finalizer wins: removing an Application from the set deletes all that it runs.
    ///
    /// # Example
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    ///     patch = patch!(set = values!({ "spec": { "syncPolicy": { "preserveResourcesOnDeletion": true } } })),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///         deletion = Deletion::Keep,
    ///     ),
    /// )
    /// ```
    name = "set-deletes-resources",
    level = Warning,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for set in deployment.objects_of("ApplicationSet") {
        let spec = &set.object["spec"];
        let preserves = &spec["syncPolicy"]["preserveResourcesOnDeletion"];
        let finalizers = spec["template"]["metadata"]["finalizers"].items();
        let cascading = finalizers
            .iter()
            .find(|finalizer| finalizer.text().starts_with(RESOURCES_FINALIZER));
        if let Some(finalizer) = cascading.filter(|_| *preserves == true) {
            report.add(
                &set.owner,
                preserves.origin.or(finalizer.origin),
                "the template's finalizer overrides `preserveResourcesOnDeletion`, so removing an Application would still delete what it runs",
                report.advice("say `deletion = Deletion::Keep` in the template, which writes both", "remove the finalizer from the template"),
            );
        }
    }
}
