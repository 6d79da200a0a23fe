use argosmith_argocd::Deployment;

use super::applications;
use crate::Report;

rule! {
    /// An Application has labels or annotations for its namespace, and does not create that
    /// namespace.
    ///
    /// Argo CD applies `managedNamespaceMetadata` only with `CreateNamespace=true`.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     sync = sync!(create_namespace = false),
    ///     patch = patch!(application = values!({ "spec": { "syncPolicy": {
    ///         "managedNamespaceMetadata": { "labels": { "team": "web" } },
    ///     } } })),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     patch = patch!(application = values!({ "spec": { "syncPolicy": {
    ///         "managedNamespaceMetadata": { "labels": { "team": "web" } },
    ///     } } })),
    /// )
    /// ```
    name = "unused-namespace-metadata",
    level = Warning,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for application in applications(deployment) {
        let policy = &application.object["spec"]["syncPolicy"];
        let metadata = &policy["managedNamespaceMetadata"];
        let Some((_, first)) = metadata.entries().first() else {
            continue;
        };
        if !policy["syncOptions"]
            .items()
            .iter()
            .any(|option| *option == "CreateNamespace=true")
        {
            report.add(
                &application.owner,
                metadata.origin.or(first.origin),
                "Argo CD does not create this namespace, so it would not put these on it",
                report.advice("say `sync!(create_namespace = true)`, or set them wherever the namespace is made", "add the sync option `CreateNamespace=true`, or set them wherever the namespace is made"),
            );
        }
    }
}
