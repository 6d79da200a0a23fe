use std::collections::BTreeSet;

use argosmith_argocd::glob::is_pattern;
use argosmith_model::{is_misspelling, nearest};
use argosmith_plan::Plan;
use argosmith_plan::settings::{NAMED_BY_PROJECT, Statement};

use crate::Report;

rule! {
    /// A permission has an app, a namespace or a misspelt name where a project belongs, or names an app
    /// under a project that it is not in.
    ///
    /// Applications are named `<project>/<name>`, so the permission matches no request. A project that is
    /// unlike anything in the fleet is taken to be declared elsewhere.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     argocd = argocd!(settings = settings!(rbac = rbac!(roles = [rbac_role!(name = "role:dev", grants = ["sync applications linux/*"])]))),
    ///     ..ci()
    /// ),
    /// runner_pool!(name = "linux", ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     argocd = argocd!(settings = settings!(rbac = rbac!(roles = [rbac_role!(name = "role:dev", grants = ["sync applications ci/linux"])]))),
    ///     ..ci()
    /// ),
    /// runner_pool!(name = "linux", ..standard()),
    /// ```
    name = "rbac-wrong-project",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let deployment = &plan.deployment;
    for (name, settings) in &plan.settings.instances {
        if settings.policy.is_empty()
            || !settings.is_whole
            || settings.rbac["policy.matchMode"] == "regex"
        {
            continue;
        }
        let applications = || {
            deployment
                .applications
                .iter()
                .filter(|it| it.instance.name == *name)
        };
        let declared = deployment
            .objects_of("AppProject")
            .filter(|it| it.instance.name == *name);
        let declared = declared.map(|it| it.object["metadata"]["name"].text());
        let used = applications()
            .chain(deployment.templates())
            .map(|it| it.project());
        let projects = BTreeSet::from_iter(declared.chain(used).chain(["default"]));
        for line in &settings.policy {
            let Ok(Statement::Permission(permission)) = Statement::parse(&line.text) else {
                continue;
            };
            let Some((project, rest)) = permission.object.split_once('/') else {
                continue;
            };
            if !NAMED_BY_PROJECT.contains(&permission.resource.as_str()) || is_pattern(project) {
                continue;
            }
            let app = |name: &str| applications().find(|it| *it.name() == name);
            let (cause, meant) = if projects.contains(project) {
                let other = app(rest).filter(|it| {
                    it.project() != project && permission.resource != "applicationsets"
                });
                let Some(one) = other else { continue };
                (
                    format!("`{rest}` is not in the project `{project}`"),
                    format!("{}/{rest}", one.project()),
                )
            } else if report.is_plain && !projects.iter().any(|it| is_misspelling(project, it)) {
                // It may be made elsewhere.
                continue;
            } else if let Some(one) = app(project) {
                (
                    format!("`{project}` is an app, and no project"),
                    format!("{}/{project}", one.project()),
                )
            } else if let Some(one) = applications().find(|it| it.namespace() == project) {
                (
                    format!("`{project}` is a namespace, and no project"),
                    format!("{}/{rest}", one.project()),
                )
            } else if let Some(near) =
                nearest(project, projects.iter().copied()).filter(|_| project.len() > 4)
            {
                (
                    format!("there is no project `{project}`"),
                    format!("{near}/{rest}"),
                )
            } else {
                continue;
            };
            let message = format!("`{}` would have no effect: {cause}", line.text);
            report.add(
                &settings.instance.owner,
                line.origin,
                message,
                format!("did you mean `{meant}`?"),
            );
        }
    }
}
