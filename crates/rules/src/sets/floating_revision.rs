use argosmith_argocd::{Deployment, same_repo};
use argosmith_model::Value;
use argosmith_model::review::containers;
use argosmith_plan::apps::is_exact_version;

use super::{applications, known};
use crate::Report;

rule! {
    /// An app follows a range of chart versions, the main branch of another repository, or an
    /// image's `latest`.
    ///
    /// What runs then changes with no commit here, and reverting a commit does not bring it back.
    /// The repository that holds the config is meant to be followed, and is not reported.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.x"),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    /// )
    /// ```
    name = "floating-revision",
    level = Warning,
    deployment = check,
}

/// A tag cannot be told from a branch, so only the usual names of branches count.
const BRANCHES: [&str; 7] = ["", "HEAD", "main", "master", "develop", "trunk", "latest"];

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    let field = report.advice("revision", "targetRevision");
    let pin = format!("give `{field}` a tag or a commit");
    let mut add = |owner, at: &Value, what: String, help: &str| {
        report.add(
            owner,
            at.origin,
            format!("{what}, so what runs would change without a commit here"),
            help,
        );
    };
    for application in applications(deployment) {
        for source in application.written_sources() {
            let (url, value) = (&source["repoURL"], &source["targetRevision"]);
            let (revision, is_chart) = (value.text(), !source["chart"].text().is_empty());
            if revision.contains("{{") || known(url).is_none_or(str::is_empty) {
                continue;
            }
            let is_range =
                revision.contains(['*', '^', '~', '<', '>', '|']) || revision.ends_with(".x");
            if is_chart
                && !revision.is_empty()
                && !is_exact_version(revision)
                && (is_range || revision.split('.').count() < 3)
            {
                add(
                    &application.owner,
                    value,
                    format!("`{revision}` is a range of versions"),
                    "name one version, such as \"1.2.3\"",
                );
            } else if !is_chart
                && (is_range || BRANCHES.contains(&revision))
                && !same_repo(url.text(), application.instance.repo.text())
            {
                let at = if value.origin.is_none() { url } else { value };
                add(
                    &application.owner,
                    at,
                    format!("this follows the newest commit or tag of {}", url.text()),
                    &pin,
                );
            }
            for image in source["kustomize"]["images"]
                .items()
                .iter()
                .filter(|image| image.text().ends_with(":latest"))
            {
                add(
                    &application.owner,
                    image,
                    "the tag `latest` moves".into(),
                    "name a version or a digest",
                );
            }
        }
    }
    for application in &deployment.applications {
        // GitHub refuses a runner that is not recent, so a pool does well to follow `latest`.
        let is_pinnable = |object: &&Value| object["kind"] != "AutoscalingRunnerSet";
        for object in application.objects().filter(is_pinnable) {
            let spec = &object["spec"];
            let pods = [
                spec,
                &spec["template"]["spec"],
                &spec["jobTemplate"]["spec"]["template"]["spec"],
            ];
            for image in pods
                .into_iter()
                .flat_map(containers)
                .map(|container| &container["image"])
                .filter(|image| is_latest(image.text()))
            {
                add(
                    &application.owner,
                    image,
                    format!("`{}` is whichever image is newest", image.text()),
                    "name a version or a digest",
                );
            }
        }
    }
}

fn is_latest(image: &str) -> bool {
    let name = image.rsplit('/').next().unwrap_or_default();
    !name.is_empty()
        && !name.contains('@')
        && name.split_once(':').is_none_or(|(_, tag)| tag == "latest")
}
