use std::collections::HashMap;

use argosmith_argocd::Deployment;

use super::projects::Projects;
use super::{applications, known};
use crate::Report;

rule! {
    /// An Application reads from a repository that its project does not allow.
    ///
    /// Argo CD reports an invalid spec and syncs nothing. It compares URLs in lower case and
    /// without `.git`. A `*` stops at `/`, and `**` does not. An OCI registry that holds a `chart`
    /// is written without `oci://`.
    ///
    /// # Example
    /// ```rust
    /// project!(
    ///     name = "team",
    ///     clusters = [ci()],
    ///     sources = ["https://github.com/acme/*"],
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
    ///     sources = ["https://github.com/acme/*", "https://charts.example.com"],
    /// ),
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     project = "team",
    /// )
    /// ```
    name = "project-denies-source",
    level = Error,
    allowable = true,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    let projects = Projects::new(deployment);
    let mut verdicts = HashMap::new();
    for application in applications(deployment) {
        let Some(project) = projects.of(application).filter(|one| !one.is_in_doubt) else {
            continue;
        };
        let dry_source = &application.object["spec"]["sourceHydrator"]["drySource"];
        for source in application.written_sources().iter().chain([dry_source]) {
            let Some(url) = known(&source["repoURL"]).filter(|url| !url.is_empty()) else {
                continue;
            };
            let key = (&application.instance.name, project.name, url);
            if *verdicts
                .entry(key)
                .or_insert_with(|| project.rules.permits_source(url))
            {
                continue;
            }
            let is_default = source["repoURL"].origin == application.instance.repo.origin;
            report.add(
                &application.owner,
                if is_default { source.origin } else { source["repoURL"].origin },
                format!("the project `{}` does not allow the repository {url}, so Argo CD would refuse the Application", project.name),
                format!("add \"{url}\" to the project's `{}`{}; a `*` there stops at `/`", report.advice("sources", "sourceRepos"), project.place(report, "sourceRepos")),
            );
        }
    }
}
