use argosmith_argocd::Deployment;
use argosmith_model::{Origin, RepoPath, Value};

use super::applications;
use crate::Report;

rule! {
    /// A source says too little to be fetched, names two tools, or mixes the two forms of an OCI
    /// chart.
    ///
    /// Argo CD produces no manifests. An OCI chart is either a registry path without a scheme and a
    /// `chart`, or an `oci://` URL of the chart itself and the `path` `.`.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     patch = patch!(application = values!({ "spec": { "source": { "repoURL": "oci://ghcr.io/acme/charts" } } })),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "web", version = "1.2.3"),
    /// )
    /// ```
    name = "invalid-source",
    level = Error,
    yields_to = ["invalid-argocd-field"],
    deployment = check,
}

const TOOLS: [&str; 4] = ["helm", "kustomize", "directory", "plugin"];

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for application in applications(deployment) {
        if report.is_incomplete(&application.owner) {
            continue;
        }
        let spec = &application.object["spec"];
        let mut add = |origin, fault: &str, help: &str| {
            report.add(
                &application.owner,
                origin,
                format!("{fault}, so Argo CD would have no manifests from it"),
                help,
            );
        };
        let is_one_of_several = !spec["sources"].items().is_empty();
        if is_one_of_several && spec["source"].is_map() {
            // What a patch adds comes last.
            let last = spec
                .entries()
                .iter()
                .rfind(|(key, _)| key == "source" || key == "sources");
            let origin = last.map_or(Origin::NONE, |(_, value)| value.origin);
            add(
                origin,
                "`source` is ignored beside `sources`",
                "keep only one of the two; a patch removes the other with `null`",
            );
        } else if application.written_sources().is_empty() && spec["sourceHydrator"].is_null() {
            add(spec.origin, "the Application has no source", "give it one");
        }
        for source in application
            .written_sources()
            .iter()
            .filter(|source| !source["repoURL"].is_null())
        {
            if let Some((origin, fault, help)) = fault(source, is_one_of_several) {
                add(origin.or(source.origin), &fault, help);
            }
        }
    }
}

fn fault(source: &Value, is_one_of_several: bool) -> Option<(Origin, String, &'static str)> {
    let [url, path, chart, revision] =
        ["repoURL", "path", "chart", "targetRevision"].map(|key| &source[key]);
    let has = |value: &Value| !value.text().is_empty();
    let tools: Vec<_> = source
        .entries()
        .iter()
        .filter(|(key, block)| TOOLS.contains(&key.as_str()) && !block.entries().is_empty())
        .collect();
    Some(if !has(url) {
        (
            url.origin,
            "the source's `repoURL` is empty".into(),
            "give it the repository's URL",
        )
    } else if !(has(path) || has(chart) || is_one_of_several && has(&source["ref"])) {
        (
            path.origin,
            "the source has neither a `path` nor a `chart`".into(),
            "give it one; the `path` of a repository's root is \".\"",
        )
    } else if has(chart) && !has(revision) {
        (
            revision.origin.or(chart.origin),
            "the chart has no version".into(),
            "give it a `targetRevision`",
        )
    } else if has(chart) && url.text().starts_with("oci://") {
        (
            url.origin,
            "an `oci://` URL is taken for the whole address, and its `chart` is not looked up"
                .into(),
            "drop `oci://` from the `repoURL`",
        )
    } else if let [(first, _), (second, block), ..] = tools[..] {
        (
            block.origin,
            format!("the source is for both `{first}` and `{second}`"),
            "keep one; in a patch, `null` removes the other",
        )
    } else if !has(chart)
        && (path.text().starts_with('/') || RepoPath::resolve(".", path.text()).is_none())
    {
        (
            path.origin,
            format!(
                "the path {} is absolute or leaves the repository",
                path.text()
            ),
            "write it from the repository's root",
        )
    } else {
        return None;
    })
}
