use argosmith_argocd::{Deployment, ProblemKind};

use crate::Report;

rule! {
    /// A generator of an ApplicationSet fails.
    ///
    /// A matrix takes exactly two generators, a merge at least two and keys that tell their results
    /// apart, and either may be nested only once. A Git generator's files must be YAML or JSON
    /// maps. While one generator fails, Argo CD creates and updates none of the set's Applications.
    ///
    /// # Example
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [merge_generator!(
    ///         keys = ["team"],
    ///         base = list_generator!(elements = [values!({ "team": "web" })]),
    ///         overrides = [list_generator!(elements = [values!({ "team": "web", "size": "s" }), values!({ "team": "web", "size": "l" })])],
    ///     )],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [merge_generator!(
    ///         keys = ["team"],
    ///         base = list_generator!(elements = [values!({ "team": "web" })]),
    ///         overrides = [list_generator!(elements = [values!({ "team": "web", "size": "l" })])],
    ///     )],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    /// )
    /// ```
    name = "invalid-generator",
    level = Error,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    super::word(deployment, ProblemKind::Generator, report);
}
