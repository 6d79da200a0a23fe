use argosmith_argocd::{Deployment, Via};
use argosmith_model::{Origin, RepoPath};
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A folder of plain manifests has none where Argo CD looks.
    ///
    /// Without `recurse`, Argo CD reads no subfolder. The Application is then Synced and Healthy,
    /// and deploys nothing. That includes the root, whose files are all in subfolders.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = directory!(path = "apps/web"),
    /// )
    /// ```
    /// ```yaml apps/web/base/settings.yaml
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
    ///     source = directory!(path = "apps/web", recurse = true),
    /// )
    /// ```
    /// ```yaml apps/web/base/settings.yaml
    /// apiVersion: v1
    /// kind: ConfigMap
    /// metadata: {name: web}
    /// ```
    name = "no-manifests",
    level = Error,
    allowable = true,
    check = check_roots,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for (application, source) in deployment.sources() {
        let is_empty = source.unseen().is_none() && source.objects().next().is_none();
        let Some(folder) = source.folder.as_ref().filter(|_| is_empty) else {
            continue;
        };
        // A source that lends its values files has a use without any manifest.
        let mut values = application
            .sources
            .iter()
            .flat_map(|it| &it.value_files.found);
        let lends = !source.spec["ref"].text().is_empty()
            || source.rendering.is_none()
                && values.any(|it| RepoPath::parent(&it.path) == folder.path);
        if source.problems().next().is_some() || lends {
            continue;
        }
        let help = match &folder.deeper {
            Some(file) => format!("set `recurse` to true to read subfolders, which hold {file}"),
            None if source.rendering.is_some() => "switch some of its objects on, or remove the source".into(),
            None => "Argo CD reads .yaml, .yml and .json files whose objects have `apiVersion`, `kind` and `metadata`".into(),
        };
        let message = format!(
            "Argo CD would find no manifests in {}, and deploy nothing from it",
            folder.path
        );
        report.add(
            &application.owner,
            source.spec["path"].origin,
            message,
            help,
        );
    }
}

fn check_roots(plan: &Plan, report: &mut Report<'_>) {
    for root in plan
        .deployment
        .applications
        .iter()
        .filter(|application| application.via == Via::Bootstrap)
    {
        let instance = plan.planned(&root.instance);
        let folder = instance.repo_path(&format!("{}/argocd", instance.name));
        for source in root
            .written_sources()
            .iter()
            .filter(|source| source["path"] == folder.as_str())
        {
            let recurse = &source["directory"]["recurse"];
            if *recurse != true {
                let patch = instance
                    .argocd
                    .patch
                    .get()
                    .map_or(Origin::NONE, |patch| patch.application.origin());
                let message = "the root would not read its subfolders, so it would prune every project, app and pool";
                report.add(
                    &root.owner,
                    recurse.origin.or(patch),
                    message,
                    "leave `directory.recurse` on",
                );
            }
        }
    }
}
