use argosmith_argocd::Application;
use argosmith_model::Value;
use argosmith_plan::Plan;
use argosmith_plan::clusters::PlannedInstance;
use argosmith_plan::settings::deployed;

use crate::Report;

rule! {
    /// An app other than Argo CD's own deploys or patches argocd-cm.
    ///
    /// The two owners overwrite each other, so the settings and health checks come and go, and
    /// removing the app deletes the ConfigMap. The rule sees manifests and kustomizations in this
    /// repository, Kustomize patches, and the argo-cd chart.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "tweaks", clusters = [ci()], namespace = "argocd", source = directory!(path = "tweaks"))
    /// ```
    /// ```yaml tweaks/argocd-cm.yaml
    /// apiVersion: v1
    /// kind: ConfigMap
    /// metadata:
    ///   name: argocd-cm
    /// data:
    ///   exec.enabled: "true"
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(keys = [("exec.enabled", "true")]),
    ///     ),
    /// )
    /// ```
    name = "argocd-cm-in-app",
    level = Error,
    allowable = true,
    check = check,
}

const HELP: &str = "move its keys to `argocd!(settings = settings!(…))`";

fn check(plan: &Plan, report: &mut Report<'_>) {
    for (application, object) in deployed(plan) {
        let metadata = &object["metadata"];
        if object["kind"] == "ConfigMap"
            && metadata["name"] == "argocd-cm"
            && beside(plan, application)
                .is_some_and(|instance| is_in(instance, application, &metadata["namespace"]))
        {
            let message = format!(
                "`{}` would be a second owner of argocd-cm, and the two would overwrite each other",
                application.name().text()
            );
            report.add(&application.owner, metadata["name"].origin, message, HELP);
        }
    }
    for application in &plan.deployment.applications {
        // Where Argo CD has no app of ours, the one that installs its chart is its own.
        if let Some(source) = application
            .written_sources()
            .iter()
            .find(|source| source["chart"] == "argo-cd")
            && beside(plan, application).is_some_and(|instance| {
                instance.own_application().is_some() && is_in(instance, application, &Value::NULL)
            })
        {
            let message = format!(
                "`{}` would install a second Argo CD over the first, and the two would overwrite argocd-cm",
                application.name().text()
            );
            report.add(
                &application.owner,
                source["chart"].origin,
                message,
                "remove the app, and give its values to `argocd!`, which manages Argo CD",
            );
        }
    }
}

/// The Argo CD on the cluster that `application` deploys to, unless it is that Argo CD's own.
fn beside<'a>(plan: &'a Plan, application: &Application) -> Option<&'a PlannedInstance> {
    let instance = plan.instances.get(&application.cluster)?;
    let is_own = instance.own_application() == Some(application.name().text());
    (!is_own).then_some(instance)
}

fn is_in(instance: &PlannedInstance, application: &Application, namespace: &Value) -> bool {
    namespace
        .clone()
        .or(&application.destination()["namespace"])
        == instance.namespace.as_str()
}
