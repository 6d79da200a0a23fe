use argosmith_argocd::{Deployment, ProblemKind};

use crate::Report;

rule! {
    /// A folder, value file or kustomization resource that an Application needs is not in the repository that holds the
    /// config.
    ///
    /// Argo CD produces no manifests. Only the revision that Argo CD follows is checked, against
    /// the files that Git would commit. A value file after `$ref/` starts at the repository's root, and any other
    /// at its chart.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = directory!(path = "apps/wbe"),
    /// )
    /// ```
    /// ```yaml apps/web/settings.yaml
    /// apiVersion: v1
    /// kind: ConfigMap
    /// metadata: {name: web}
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = directory!(path = "apps/web"),
    /// )
    /// ```
    /// ```yaml apps/web/settings.yaml
    /// apiVersion: v1
    /// kind: ConfigMap
    /// metadata: {name: web}
    /// ```
    name = "missing-source-file",
    level = Error,
    allowable = true,
    yields_to = ["parameter-outside-set"],
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for (application, source) in deployment.sources() {
        for problem in (source.problems()).filter(|one| one.kind == ProblemKind::MissingFile) {
            let message = format!(
                "{}, so Argo CD would have no manifests to sync",
                problem.message
            );
            let origin = problem.origin.or(source.spec["path"].origin);
            report.add(&application.owner, origin, message, &problem.help);
        }
    }
}
