use argosmith_argocd::{Instance, same_repo};
use argosmith_model::apps::Repository;
use argosmith_model::{Owner, Value};
use argosmith_plan::Plan;

use super::generators::of_type;
use super::{applications, known};
use crate::Report;

rule! {
    /// An Application or a Git generator reads a repository whose only credentials belong to another project.
    ///
    /// Argo CD then reads it without any. A generator has the project of its set's template, and none if
    /// that is a parameter.
    ///
    /// # Example
    /// ```rust
    /// secret!(name = "login", provider = Provider::Person),
    /// cluster!(
    ///     argocd = argocd!(repositories = [repository!(url = "https://github.com/acme/shop", credentials = secret!(name = "login"), project = "shop")]),
    ///     ..ci()
    /// ),
    /// project!(name = "shop", clusters = [ci()]),
    /// application_set!(
    ///     name = "shop",
    ///     managed_by = ci(),
    ///     generators = [git_generator!(repo = "https://github.com/acme/shop", revision = "v1.0.0", directories = ["shop/*"])],
    ///     template = app!(
    ///         name = param("path.basename"),
    ///         namespace = "shop",
    ///         project = param("path.segments.0"),
    ///         source = directory!(repo = "https://github.com/acme/shop", revision = "v1.0.0", path = param("path.path")),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// secret!(name = "login", provider = Provider::Person),
    /// cluster!(
    ///     argocd = argocd!(repositories = [repository!(url = "https://github.com/acme/shop", credentials = secret!(name = "login"), project = "shop")]),
    ///     ..ci()
    /// ),
    /// project!(name = "shop", clusters = [ci()]),
    /// application_set!(
    ///     name = "shop",
    ///     managed_by = ci(),
    ///     generators = [git_generator!(repo = "https://github.com/acme/shop", revision = "v1.0.0", directories = ["shop/*"])],
    ///     template = app!(
    ///         name = param("path.basename"),
    ///         namespace = "shop",
    ///         project = "shop",
    ///         source = directory!(repo = "https://github.com/acme/shop", revision = "v1.0.0", path = param("path.path")),
    ///     ),
    /// )
    /// ```
    name = "credentials-out-of-scope",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let mut repositories = plan
        .instances
        .values()
        .flat_map(|it| it.argocd.repositories.items());
    if !repositories.any(|it| it.project.is_set()) {
        return;
    }
    let mut judge = |instance: &Instance, owner: &Owner, url: &Value, project: &Value| {
        let all = plan
            .planned(instance)
            .argocd
            .repositories
            .items()
            .iter()
            .map(|it| &it.value);
        let is_for = |it: &&Repository| match it.match_prefix.is(false) {
            true => url.text().starts_with(it.url.text()),
            false => same_repo(url.text(), it.url.text().trim_start_matches("oci://")),
        };
        let serves = |it: &Repository| {
            it.match_prefix.is(false) || !it.project.is_set() || *project == it.project.text()
        };
        let mut matching = all.filter(is_for);
        if let Some(first) = matching.clone().next().filter(|_| !matching.any(serves)) {
            let scope = first.project.text();
            let cause = known(project).map_or("a parameter".into(), |name| format!("`{name}`"));
            let message = format!(
                "the credentials for `{}` belong to the project `{scope}` and this project is {cause}, so Argo CD would read it without them",
                url.text()
            );
            let help =
                format!("write `project = {scope:?}`, or take `project` off the `repository!`");
            report.add(owner, url.origin, message, help);
        }
    };
    for set in plan.deployment.objects_of("ApplicationSet") {
        let spec = &set.object["spec"];
        for git in of_type(spec, "git") {
            judge(
                &set.instance,
                &set.owner,
                &git["repoURL"],
                &spec["template"]["spec"]["project"],
            );
        }
    }
    for one in applications(&plan.deployment) {
        let project = &one.object["spec"]["project"];
        for source in one
            .written_sources()
            .iter()
            .filter(|_| known(project).is_some())
        {
            judge(&one.instance, &one.owner, &source["repoURL"], project);
        }
    }
}
