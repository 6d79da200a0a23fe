use argosmith_argocd::{Deployment, ProblemKind};

use crate::Report;

rule! {
    /// A template renders, but leaves a placeholder, `<no value>` or Go's form of a map or a large
    /// number in the Application.
    ///
    /// Argo CD reports nothing, and the fault shows elsewhere. Allow this rule where a set without
    /// Go templates passes `{{…}}` on to a chart on purpose.
    ///
    /// # Example
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web", "account": 1234567 })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///         values = values!({ "account": param("account") }),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web", "account": "1234567" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///         values = values!({ "account": param("account") }),
    ///     ),
    /// )
    /// ```
    name = "unrendered-parameter",
    level = Error,
    allowable = true,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for (set, problem) in deployment.set_problems(ProblemKind::JunkText) {
        report.add(
            &set.template.owner,
            problem.origin,
            &problem.message,
            &problem.help,
        );
    }
}
