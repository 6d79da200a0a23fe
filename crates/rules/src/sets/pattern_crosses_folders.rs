use argosmith_argocd::{Deployment, ProblemKind};

use crate::Report;

rule! {
    /// A `*` in a Git generator's `files` matches a file in a deeper folder.
    ///
    /// Argo CD hands these patterns to `git ls-files`, where `*` also matches `/`. The extra files
    /// give extra Applications, often with duplicate names.
    ///
    /// # Example
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [git_generator!(files = ["teams/*.yaml"])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    /// )
    /// ```
    /// ```yaml teams/web.yaml
    /// team: web
    /// ```
    /// ```yaml teams/old/shop.yaml
    /// team: shop
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [git_generator!(files = ["teams/*.yaml"], exclude = ["teams/old"])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    /// )
    /// ```
    /// ```yaml teams/web.yaml
    /// team: web
    /// ```
    /// ```yaml teams/old/shop.yaml
    /// team: shop
    /// ```
    name = "pattern-crosses-folders",
    level = Warning,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for (set, problem) in deployment.set_problems(ProblemKind::DeepMatch) {
        report.add(
            &set.template.owner,
            problem.origin,
            &problem.message,
            &problem.help,
        );
    }
}
