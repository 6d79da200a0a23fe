use argosmith_argocd::{Deployment, ProblemKind};

use crate::Report;

rule! {
    /// A template of an ApplicationSet does not parse, or fails for one of the generators' results.
    ///
    /// Most often it reads a parameter that is not there. Argo CD then creates and updates none of
    /// the set's Applications.
    ///
    /// # Example
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("taem"),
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
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    /// )
    /// ```
    name = "invalid-template",
    level = Error,
    allowable = true,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    super::word(deployment, ProblemKind::Template, report);
}
