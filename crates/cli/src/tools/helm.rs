//! Running Helm.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use argosmith_plan::apps::RemoteChart;

use super::output;

/// The Helm program.
#[derive(Clone, Copy)]
pub struct Helm<'a>(pub &'a Path);

/// One call of `helm template`.
#[derive(Clone, Default)]
pub struct Template<'a> {
    pub release: &'a str,
    pub namespace: &'a str,
    pub kubernetes_version: &'a str,
    pub api_versions: Vec<&'a str>,
    /// Weakest first.
    pub value_files: Vec<PathBuf>,
    /// `--set` and its like, each with its `key=value`.
    pub parameters: Vec<(&'static str, String)>,
    pub skip_crds: bool,
    pub skip_schema_validation: bool,
    /// The time zone that the chart sees, if not the machine's.
    pub zone: Option<&'a str>,
}

impl Helm<'_> {
    /// What the chart renders to, or Helm's message.
    pub fn template(self, chart: &Path, call: &Template<'_>) -> Result<Result<String, String>> {
        let mut helm = Command::new(self.0);
        helm.arg("template").arg(chart);
        let named = [
            ("--name-template", call.release),
            ("--namespace", call.namespace),
            ("--kube-version", call.kubernetes_version),
        ];
        let apis = call.api_versions.iter().map(|it| ("--api-versions", *it));
        let parameters = call.parameters.iter().map(|(flag, it)| (*flag, &**it));
        for (flag, value) in named.into_iter().chain(apis).chain(parameters) {
            helm.args((!value.is_empty()).then(|| format!("{flag}={value}")));
        }
        for file in &call.value_files {
            helm.arg("--values").arg(file);
        }
        // Argo CD never runs test hooks, and their pods often have random names.
        helm.arg("--skip-tests");
        helm.args((!call.skip_crds).then_some("--include-crds"));
        helm.args((call.skip_schema_validation).then_some("--skip-schema-validation"));
        output(helm.envs(call.zone.map(|zone| ("TZ", zone))))
    }

    /// Its version, or its message.
    pub fn version(self) -> Result<Result<String, String>> {
        output(Command::new(self.0).args(["version", "--short"]))
    }

    /// The text of a chart's `values.yaml`, or Helm's message.
    pub fn show_values(self, chart: &Path) -> Result<Result<String, String>> {
        output(Command::new(self.0).args(["show", "values"]).arg(chart))
    }

    /// Downloads a chart's archive into `folder`, or gives Helm's message.
    pub fn pull(self, chart: &RemoteChart, folder: &Path) -> Result<Result<(), String>> {
        let (mut helm, repo) = (Command::new(self.0), chart.repo.trim_end_matches('/'));
        helm.args(["pull", "--version", &chart.version, "--destination"])
            .arg(folder);
        match repo.starts_with("oci://") {
            true => helm.arg(format!("{repo}/{}", chart.name)),
            false => helm.args(["--repo", repo, "--", &chart.name]),
        };
        Ok(output(&mut helm)?.map(drop))
    }
}
