use argosmith_argocd::Deployment;
use argosmith_model::RepoPath;
use argosmith_plan::arc::workflows::Folder;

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
    check = |plan, report| workflows(&plan.arc.workflows, report),
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for (application, source) in deployment.sources() {
        for file in source.folder.iter().flat_map(|folder| &folder.passed_over) {
            report.add(
                &application.owner,
                file.line(0),
                format!(
                    "Argo CD reads only lower-case endings, so it leaves out {}",
                    file.name
                ),
                rename(&file.path),
            );
        }
    }
}

pub(crate) fn workflows(folders: &[Folder], report: &mut Report<'_>) {
    for folder in folders {
        for (origin, path) in &folder.misnamed {
            let message = format!(
                "GitHub promises to run only workflows that end in .yml or .yaml, so it may leave out {path}"
            );
            report.add(&folder.owner, *origin, message, rename(path));
        }
    }
}

fn rename(path: &str) -> String {
    let (stem, ending) = RepoPath::name(path).rsplit_once('.').unwrap_or_default();
    format!("rename it to {stem}.{}", ending.to_ascii_lowercase())
}
