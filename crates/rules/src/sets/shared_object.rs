use std::collections::HashMap;

use argosmith_argocd::Deployment;
use argosmith_argocd::object::{group, is_cluster_scoped};

use crate::Report;

rule! {
    /// Two Applications hold the same object on one cluster, or the same release of a chart.
    ///
    /// Each sync takes the object from the other, and removing either app deletes it. Objects are
    /// compared for plain manifests in the repository and for `objects`.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = directory!(path = "apps/web"),
    /// ),
    /// app!(
    ///     name = "shop",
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
    name = "shared-object",
    level = Error,
    allowable = true,
    yields_to = ["duplicate-application"],
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    let mut holders = HashMap::new();
    for (index, application) in deployment
        .applications
        .iter()
        .enumerate()
        .filter(|(_, one)| !one.cluster.is_empty())
    {
        let destination = application.namespace();
        // Pools have a rule of their own, and their objects are not named after the release.
        let charts = application
            .written_sources()
            .iter()
            .filter(|source| !matches!(source["chart"].text(), "" | "gha-runner-scale-set"));
        let releases = charts.filter_map(|source| {
            let release = source["helm"].get("releaseName")?;
            Some((
                (
                    source["chart"].text(),
                    "Helm release",
                    destination,
                    release.text(),
                ),
                release.origin,
            ))
        });
        let objects = application.objects().map(|object| {
            let (name, own) = (
                &object["metadata"]["name"],
                object["metadata"]["namespace"].text(),
            );
            let namespace = match is_cluster_scoped(object) {
                Some(true) => "",
                _ if own.is_empty() => destination,
                _ => own,
            };
            (
                (group(object), object["kind"].text(), namespace, name.text()),
                name.origin,
            )
        });
        for (identity @ (_, kind, namespace, name), origin) in releases.chain(objects) {
            let first = &deployment.applications[*holders
                .entry((&application.cluster, identity))
                .or_insert(index)];
            if name.is_empty() || first.name() == application.name() {
                continue;
            }
            let place = if namespace.is_empty() {
                String::new()
            } else {
                format!(" in `{namespace}`")
            };
            report.add(
                &application.owner,
                origin,
                format!(
                    "both `{}` and `{}` hold the {kind} `{name}`{place} on `{}`, so they would overwrite each other",
                    first.name().text(),
                    application.name().text(),
                    application.cluster,
                ),
                "leave it to one of them, or give it another name or namespace",
            );
        }
    }
}
