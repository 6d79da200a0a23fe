use argosmith_model::RepoPath;
use argosmith_model::install::Install;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// `install_manifest` names a file outside the kustomization's folder.
    ///
    /// Kustomize reads a file only from its own folder or from a URL, so the install would not build.
    /// It does read another folder that has a `kustomization.yaml` of its own.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", argocd = argocd!(
    ///     repo = "https://github.com/acme/gitops",
    ///     revision = "main",
    ///     install = Install::Kustomize,
    ///     install_manifest = "vendor/argocd/install.yaml",
    /// ))
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", argocd = argocd!(
    ///     repo = "https://github.com/acme/gitops",
    ///     revision = "main",
    ///     install = Install::Kustomize,
    ///     install_manifest = "vendor/argocd",
    /// ))
    /// ```
    /// ```yaml vendor/argocd/kustomization.yaml
    /// resources: [https://mirror.example/install.yaml]
    /// ```
    name = "manifest-outside-kustomization",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for instance in plan
        .instances
        .values()
        .filter(|instance| instance.install() == Install::Kustomize)
    {
        let location = &instance.argocd.install_manifest;
        let (path, folder) = (
            RepoPath::join([location.text()]),
            format!("manifests/{}/install/", instance.name),
        );
        let is_file = [".yaml", ".yml", ".json"]
            .iter()
            .any(|extension| path.ends_with(extension));
        if is_file && !location.text().contains("://") && !path.starts_with(&folder) {
            report.add(
                &instance.owner,
                location.origin(),
                format!("Kustomize refuses to read a file outside {folder}, so the install would not build"),
                "name a folder whose kustomization.yaml lists the file, or give a URL",
            );
        }
    }
}
