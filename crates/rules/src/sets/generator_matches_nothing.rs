use argosmith_argocd::{Deployment, ProblemKind};
use argosmith_plan::Cause;

use crate::Report;

rule! {
    /// A selector matches no cluster or result, or a Git pattern no folder or file.
    ///
    /// The generator then gives no Applications, and Argo CD deletes those that it gave before.
    ///
    /// # Example
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [cluster_generator!(labels = [("env", "prod")])],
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
    ///     generators = [cluster_generator!()],
    ///     template = app!(
    ///         name = param("name"),
    ///         namespace = "web",
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    /// )
    /// ```
    name = "generator-matches-nothing",
    level = Warning,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    let kinds = [ProblemKind::NoMatch, ProblemKind::NoCluster];
    for (set, problem) in kinds.iter().flat_map(|kind| deployment.set_problems(*kind)) {
        let message = format!(
            "{}, so it gives no Application and Argo CD deletes any that it gave before",
            problem.message
        );
        report.add(&set.template.owner, problem.origin, message, &problem.help);
        report.because((problem.kind == ProblemKind::NoCluster).then_some(Cause::NoCluster));
    }
}
