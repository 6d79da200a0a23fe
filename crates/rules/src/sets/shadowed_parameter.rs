use argosmith_argocd::{Deployment, ProblemKind};

use crate::Report;

rule! {
    /// A value that a set gives is silently replaced by another.
    ///
    /// Where both generators of a matrix give a parameter, the first wins. A project that
    /// `template_patch` sets is ignored. Allow this rule where the second generator holds defaults
    /// on purpose.
    ///
    /// # Example
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [matrix_generator!(
    ///         first = cluster_generator!(),
    ///         second = list_generator!(elements = [values!({ "name": "web" })]),
    ///     )],
    ///     template = app!(
    ///         name = param("name"),
    ///         namespace = "web",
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
    ///     generators = [matrix_generator!(
    ///         first = cluster_generator!(),
    ///         second = list_generator!(elements = [values!({ "team": "web" })]),
    ///     )],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    /// )
    /// ```
    name = "shadowed-parameter",
    level = Error,
    allowable = true,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for (set, problem) in deployment.set_problems(ProblemKind::ShadowedParameter) {
        report.add(
            &set.template.owner,
            problem.origin,
            &problem.message,
            &problem.help,
        );
    }
}
