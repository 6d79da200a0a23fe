use std::collections::HashSet;

use argosmith_argocd::hook::Step;
use argosmith_argocd::{Application, Deployment};
use argosmith_model::Value;

use super::projects::{KnownProject, Projects};
use super::{applications, known};
use crate::{Inventory, Report};

rule! {
    /// An Application deploys to a cluster or namespace that its project does not allow.
    ///
    /// Argo CD syncs nothing. The namespace of each object that is known is checked too.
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
    objects = check,
}

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    let deployment = inventory.deployment;
    let projects = Projects::new(deployment);
    for application in applications(deployment) {
        let Some(project) = projects.of(application).filter(|one| !one.is_in_doubt) else {
            continue;
        };
        let own = &application.destination()["namespace"];
        if !permits(deployment, application, project, own, report) {
            continue;
        }
        let mut judged = HashSet::new();
        for object in application.objects() {
            let namespace = &object["metadata"]["namespace"];
            if !namespace.text().is_empty()
                && namespace != own
                && Step::of(object).is_some()
                && inventory.is_cluster_scoped(application, object) != Some(true)
                && judged.insert(namespace.text())
            {
                permits(deployment, application, project, namespace, report);
            }
        }
    }
}

/// Reports the namespace unless the project allows it on the Application's cluster.
fn permits(
    deployment: &Deployment,
    application: &Application,
    project: &KnownProject<'_>,
    namespace: &Value,
    report: &mut Report<'_>,
) -> bool {
    let all = deployment.clusters.get(&application.instance.name);
    let Some(cluster) = all.and_then(|all| all.find(application.destination())) else {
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
    let place = project.place(report, "destinations");
    let add_to = |field: &str| {
        let field = report.advice(field, "destinations");
        format!("add it to the project's `{field}`{place}, or use another project")
    };
    let (origin, denied, help) = match project.rules.mentions(&cluster.argocd) {
        true => (
            namespace.origin,
            format!("the namespace `{}` on `{}`", namespace.text(), cluster.name),
            add_to("namespaces"),
        ),
        false => (
            Some(&application.object["spec"]["project"])
                .filter(|name| name.origin != project.name_origin())
                .map_or_else(Default::default, |name| name.origin),
            format!("the cluster `{}`", cluster.name),
            add_to("clusters"),
        ),
    };
    let message = format!(
        "the project `{}` does not allow {denied}, so Argo CD would not deploy there",
        project.name
    );
    report.add(&application.owner, origin, message, help);
    false
}
