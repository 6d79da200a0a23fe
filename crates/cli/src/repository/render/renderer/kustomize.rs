//! `kustomize build`, with the edits and the options that Argo CD gives it.

use std::path::Path;

use anyhow::Result;
use argosmith_argocd::{File, Source, Tool, remote_parts};
use argosmith_model::Value;
use argosmith_plan::apps::is_exact_version;

use super::{Capabilities, ToolRenderer, kustomizations, parsed};
use crate::repository::render::contents::ANY_GROUP;
use crate::repository::render::{Examination, Failure, inputs, kustomize};
use crate::tools;

impl ToolRenderer<'_> {
    /// Those of Argo CD's options for Kustomize that run no program of the repository's.
    pub(super) fn build_flags(&self, source: &Source, capabilities: &Capabilities) -> Vec<String> {
        let mut flags = Vec::new();
        if source.tool() != Some(Tool::Kustomize) {
            return flags;
        }
        let is_passed = |end: &str| {
            // An Argo CD whose settings are not known is taken to pass what its apps need.
            (capabilities.settings.as_ref()).is_none_or(|settings| {
                source
                    .build_options(settings)
                    .any(|it| it.trim_end_matches("=true").ends_with(end))
            })
        };
        if is_passed("LoadRestrictionsNone") {
            flags.push("--load-restrictor=LoadRestrictionsNone".into());
        }
        if is_passed("--enable-helm") {
            flags.push("--enable-helm".into());
            flags.push(format!("--helm-command={}", self.context.helm.display()));
            let version = Some(&capabilities.kubernetes_version).filter(|it| !it.is_empty());
            flags.extend(version.map(|it| format!("--helm-kube-version={it}")));
            flags.extend(
                (capabilities.api_versions.iter()).map(|it| format!("--helm-api-versions={it}")),
            );
        }
        flags
    }

    pub(super) fn kustomize(
        &self,
        source: &Source,
        flags: &[String],
        root: &Path,
        is_repeatable: &mut bool,
    ) -> Result<Examination> {
        let Some(top) = source
            .folder
            .as_ref()
            .and_then(|it| it.kustomization.as_ref())
        else {
            let cause = "its kustomization is not in this repository";
            return Ok(Examination::of(Err(Failure::Beyond(cause.into()))));
        };
        let mut kustomization = top.body.clone();
        kustomize::edit(&mut kustomization, &source.spec["kustomize"]);
        let text = argosmith_yaml::write(&kustomization);
        inputs::write(&root.join(&top.path), text.as_bytes())?;
        // What is fetched may change while its address stays.
        *is_repeatable = !kustomizations(source).map(File::value).any(|it| {
            let is_floating = |chart: &Value| {
                !chart["repo"].is_null() && !is_exact_version(chart["version"].text())
            };
            let is_fetched = |patch: &Value| patch["path"].text().contains("://");
            remote_parts(&it).next().is_some()
                || it["patches"].items().iter().any(is_fetched)
                || it["helmCharts"].items().iter().any(is_floating)
        });
        let flags = Vec::from_iter(flags.iter().map(String::as_str));
        let printed =
            tools::kustomize::build(&self.context.kustomize, &root.join(&top.folder), &flags)?;
        let has_charts = kustomizations(source).any(|file| file.mentions("helmCharts"));
        let says = |said: &str, words: &[&str]| words.iter().any(|word| said.contains(word));
        let mut examination =
            Examination::of(parsed(printed, root).map_err(|failure| match failure {
                Failure::Refused(said)
                    if says(&said, &["external plugins disabled", "plugin root"]) =>
                {
                    Failure::Beyond("it needs a plugin of Kustomize".into())
                }
                Failure::Refused(said)
                    if (has_charts || !*is_repeatable) && says(&said, &UNREACHED) =>
                {
                    Failure::Unavailable(said)
                }
                other => other,
            }));
        examination
            .asked_groups
            .extend(has_charts.then(|| ANY_GROUP.into()));
        examination.may_vary = has_charts;
        Ok(examination)
    }
}

/// What Kustomize passes on when Git, Helm or its own client gets no answer, or is not let in.
const UNREACHED: [&str; 8] = [
    "dial tcp",
    "cannot be reached",
    "failed to run '",
    "hit 27s timeout",
    "no 'git' program",
    "status code 5",
    "status code 429",
    "Get \"http",
];
