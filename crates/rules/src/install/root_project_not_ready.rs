use argosmith_argocd::{Deployment, Via};

use crate::Report;

rule! {
    /// The root Application belongs to a project that only the root creates.
    ///
    /// On a new cluster the project does not exist, so the root never syncs and never creates it.
    /// Allow this if something else creates the project first.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", argocd = argocd!(
    ///     repo = "https://github.com/acme/gitops",
    ///     revision = "main",
    ///     root_project = "ci",
    /// ))
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", argocd = argocd!(repo = "https://github.com/acme/gitops", revision = "main"))
    /// ```
    name = "root-project-not-ready",
    level = Error,
    allowable = true,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for root in deployment
        .applications
        .iter()
        .filter(|application| application.via == Via::Bootstrap)
    {
        let project = &root.object["spec"]["project"];
        // Argo CD creates `default` when it starts.
        let is_ours = |one: &argosmith_argocd::Object| {
            one.instance.name == root.instance.name && one.object["metadata"]["name"] == *project
        };
        if *project != "default" && deployment.objects_of("AppProject").any(is_ours) {
            report.add(
                &root.owner,
                project.origin,
                format!("the root would wait for ever on a new cluster for the project `{}`, which it creates itself", project.text()),
                "leave the root in the project `default`, or name one that exists before the root is applied",
            );
        }
    }
}
