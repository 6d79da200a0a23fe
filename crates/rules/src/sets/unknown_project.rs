use argosmith_model::nearest;
use argosmith_plan::Plan;

use super::projects::Projects;
use super::{applications, known};
use crate::Report;

rule! {
    /// An Application names a project that its Argo CD does not have.
    ///
    /// Argo CD syncs nothing, and cannot finish deleting an Application whose project has gone.
    ///
    /// # Example
    /// ```rust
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
    /// project!(name = "team", external = true),
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     project = "team",
    /// )
    /// ```
    name = "unknown-project",
    level = Error,
    allowable = true,
    yields_to = ["unknown-destination"],
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let projects = Projects::new(&plan.deployment);
    for application in applications(&plan.deployment) {
        let (instance, value) = (
            &application.instance.name,
            &application.object["spec"]["project"],
        );
        let Some(name) = known(value).filter(|name| !matches!(*name, "" | "default")) else {
            continue;
        };
        // A set's default project follows from its destination.
        let follows_unknown_cluster = application.cluster.is_empty() && value.origin.is_none();
        if projects.of(application).is_some()
            || follows_unknown_cluster
            || plan
                .apps
                .external_projects
                .contains(&(instance.clone(), name.into()))
        {
            continue;
        }
        let help = match nearest(name, projects.names(instance)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "declare a `project!` of that name with this cluster in its `clusters`, or with `external = true` if something else manages it".into(),
        };
        report.add(&application.owner, value.origin, format!("the Argo CD on `{instance}` has no project `{name}`, so it would refuse the Application"), help);
    }
}
