use argosmith_argocd::Application;
use argosmith_argocd::object::is_cluster_scoped;
use argosmith_model::Value;
use argosmith_plan::Plan;

use super::projects::{PlannedProject, Projects};
use super::{applications, known};
use crate::Report;

rule! {
    /// An Application deploys to a cluster or namespace that its project does not allow.
    ///
    /// Argo CD syncs nothing. The namespace of each object in the repository's plain manifests is
    /// checked too.
    ///
    /// # Example
    /// ```rust
    /// project!(
    ///     name = "team",
    ///     clusters = [ci()],
    ///     namespaces = ["team-*"],
    /// ),
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     project = "team",
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// project!(
    ///     name = "team",
    ///     clusters = [ci()],
    ///     namespaces = ["team-*", "web"],
    /// ),
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     project = "team",
    /// )
    /// ```
    name = "project-denies-destination",
    level = Error,
    allowable = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let projects = Projects::new(plan);
    for application in applications(plan) {
        let Some(project) = projects.of(application).filter(|one| !one.has_bad_pattern) else {
            continue;
        };
        let own = &application.object["spec"]["destination"]["namespace"];
        if !permits(plan, application, project, own, report) {
            continue;
        }
        for object in application.objects() {
            let namespace = &object["metadata"]["namespace"];
            if !namespace.text().is_empty()
                && namespace != own
                && is_cluster_scoped(object) != Some(true)
            {
                permits(plan, application, project, namespace, report);
            }
        }
    }
}

/// Reports the namespace unless the project allows it on the Application's cluster.
fn permits(
    plan: &Plan,
    application: &Application,
    project: &PlannedProject<'_>,
    namespace: &Value,
    report: &mut Report<'_>,
) -> bool {
    let all = plan.deployment.clusters.get(&application.instance.name);
    let Some(cluster) = all.and_then(|all| all.find(&application.object["spec"]["destination"]))
    else {
        return true;
    };
    let allowed = project.rules.object()["spec"]["destinations"].items();
    let depends_on_server = !cluster.is_server_known
        && allowed.iter().any(|item| {
            !matches!(
                item["server"].text(),
                "" | "*" | argosmith_argocd::IN_CLUSTER_SERVER
            )
        });
    let is_templated = !namespace.is_null() && known(namespace).is_none();
    if is_templated
        || depends_on_server
        || project
            .rules
            .permits_destination(&cluster.argocd, namespace.text())
    {
        return true;
    }
    let place = project.place(plan, "destinations");
    let (origin, denied, help) = match project.rules.mentions(&cluster.argocd) {
        true => (
            namespace.origin,
            format!("the namespace `{}` on `{}`", namespace.text(), cluster.name),
            format!("add it to the project's `namespaces`{place}, or use another project"),
        ),
        false => (
            Some(&application.object["spec"]["project"])
                .filter(|name| name.origin != project.name_origin())
                .map_or_else(Default::default, |name| name.origin),
            format!("the cluster `{}`", cluster.name),
            format!("add it to the project's `clusters`{place}, or use another project"),
        ),
    };
    let message = format!(
        "the project `{}` does not allow {denied}, so Argo CD would not deploy there",
        project.name
    );
    report.add(&application.owner, origin, message, help);
    false
}
