use argosmith_argocd::{Application, RESOURCES_FINALIZER, Via};
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// The root Application, or the one that installs Argo CD, has the finalizer that deletes what
    /// it holds.
    ///
    /// Deleting that one object would delete the whole fleet, or Argo CD in the middle of the
    /// deletion, which then hangs.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     argocd = argocd!(root_patch = values!({
    ///         "metadata": { "finalizers": ["resources-finalizer.argocd.argoproj.io"] },
    ///     })),
    ///     ..ci()
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// ci()
    /// ```
    name = "cascading-root",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for application in &plan.deployment.applications {
        let victim = match application.via {
            Via::Bootstrap => "every project, app and pool",
            _ if installs_argocd(plan, application) => "Argo CD itself, and then hang",
            _ => continue,
        };
        let finalizers = application.object["metadata"]["finalizers"].items();
        if let Some(finalizer) = finalizers
            .iter()
            .find(|finalizer| finalizer.text().starts_with(RESOURCES_FINALIZER))
        {
            let message = format!(
                "with the resources finalizer, deleting `{}` would delete {victim}",
                application.name().text()
            );
            report.add(
                &application.owner,
                finalizer.origin,
                message,
                "remove the finalizer; for an app, say `deletion = Deletion::Keep`",
            );
        }
    }
}

fn installs_argocd(plan: &Plan, application: &Application) -> bool {
    let instance = plan.planned(&application.instance);
    let is_argocd = |source: &argosmith_model::Value| {
        source["chart"] == "argo-cd"
            || source["path"]
                == instance
                    .repo_path(&format!("{}/install", instance.name))
                    .as_str()
    };
    application.cluster == instance.name
        && instance.namespace == application.namespace()
        && application.written_sources().iter().any(is_argocd)
}
