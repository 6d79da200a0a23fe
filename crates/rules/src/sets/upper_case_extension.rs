use argosmith_argocd::Deployment;
use argosmith_model::RepoPath;

use crate::Report;

rule! {
    /// A manifest's or a workflow's name ends in `.YAML`, `.YML` or the like.
    ///
    /// Argo CD reads only lower-case endings. It leaves such a file out without a word, and shows
    /// the app as Synced. GitHub, too, promises to run only workflows that end in `.yml` or `.yaml`.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "web", source = directory!(path = "web"))
    /// ```
    /// ```yaml web/account.yaml
    /// {apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
    /// ```
    /// ```yaml web/settings.YAML
    /// {apiVersion: v1, kind: ConfigMap, metadata: {name: web}}
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "web", source = directory!(path = "web"))
    /// ```
    /// ```yaml web/account.yaml
    /// {apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
    /// ```
    /// ```yaml web/settings.yaml
    /// {apiVersion: v1, kind: ConfigMap, metadata: {name: web}}
    /// ```
    name = "upper-case-extension",
    level = Warning,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for (application, source) in deployment.sources() {
        for file in source.folder.iter().flat_map(|folder| &folder.passed_over) {
            let (stem, ending) = RepoPath::name(&file.path)
                .rsplit_once('.')
                .unwrap_or_default();
            report.add(
                &application.owner,
                file.line(0),
                format!(
                    "Argo CD reads only lower-case endings, so it leaves out {}",
                    file.name
                ),
                format!("rename it to {stem}.{}", ending.to_ascii_lowercase()),
            );
        }
    }
}
