//! Running `helm template` as Argo CD does.

use std::path::{Path, PathBuf};

use anyhow::Result;
use argosmith_argocd::chart_files;
use argosmith_model::{RepoPath, Value};
use argosmith_plan::apps::{Chart, HelmStep, RemoteChart, Render};

use super::charts::Charts;
use super::dependencies::{self, Dependency, within};
use super::inputs::{self, Inputs};
use super::work_tree::WorkTree;
use super::{Context, objects, unknown_keys};
use crate::tools::fault;
use crate::tools::helm::{Helm, Template};

/// These zones never share a date, so a chart that prints the date or the time differs between them.
pub const ZONES: [&str; 2] = ["Etc/GMT+12", "Etc/GMT-14"];

/// A chart with everything that it needs.
pub struct HelmChart<'a> {
    step: &'a HelmStep,
    tree: &'a WorkTree,
    inputs: Inputs<'a>,
    dependencies: Vec<Dependency>,
    value_files: Vec<String>,
}

impl<'a> HelmChart<'a> {
    /// Reads the chart's files, if it is in the repository.
    pub fn gather(step: &'a HelmStep, tree: &'a WorkTree) -> Result<HelmChart<'a>> {
        let (mut files, mut dependencies, mut value_files) = (Vec::new(), Vec::new(), Vec::new());
        if let Chart::Local(folder) = &step.chart {
            let folder = RepoPath::join([folder.as_str()]);
            dependencies = dependencies::gather(&tree.checkout, &folder)?;
            files = chart_files(&tree.checkout, &folder).map_err(fault)?;
            for dependency in &mut dependencies {
                dependency.refuse_range()?;
                files.retain(|file| !dependency.is_built_at(&file.path));
                // An archive that Git ignores will do, since it is pinned.
                let on_disk = || argosmith_yaml::read_bytes(&tree.top.join(&dependency.place)).ok();
                dependency.vendored = dependency.vendored.take().or_else(on_disk);
            }
            for file in &step.value_files {
                let path = within(&folder, file)?;
                files.push(tree.file(&path)?);
                value_files.push(path);
            }
        }
        Ok(HelmChart {
            step,
            tree,
            inputs: tree.inputs(files.iter())?,
            dependencies,
            value_files,
        })
    }

    /// The digests of all that the output depends on, beside the step itself.
    pub fn digests(&self, charts: &Charts) -> Result<String> {
        let mut digests = self.inputs.digests();
        if let Chart::Remote(chart) = &self.step.chart {
            digests += &charts.digest(chart, None)?;
        }
        for dependency in &self.dependencies {
            if let Chart::Remote(chart) = &dependency.from {
                digests += &charts.digest(chart, dependency.vendored.as_deref())?;
            }
        }
        Ok(digests)
    }

    /// The chart's objects. Warnings about its values go to `warnings`.
    pub fn render(
        &self,
        render: &Render,
        charts: &Charts,
        context: &Context,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Value>> {
        let scratch = tempfile::tempdir()?;
        let root = scratch.path().join("repository");
        let chart = self.stage(&root, charts)?;
        let values_file = scratch.path().join("values.yaml");
        let template = |values: &Value, zone: &str| -> Result<Vec<Value>> {
            inputs::write(&values_file, argosmith_yaml::write(values).as_bytes())?;
            let own = self.value_files.iter().map(|file| root.join(file));
            let call = Template {
                release: &self.step.release,
                namespace: &render.namespace,
                kubernetes_version: &render.kubernetes_version,
                api_versions: render.api_versions.iter().map(String::as_str).collect(),
                value_files: own.chain([values_file.clone()]).collect(),
                parameters: Vec::new(),
                skip_crds: self.step.skip_crds,
                skip_schema_validation: self.step.skip_schema_validation,
                zone: Some(zone),
            };
            let text = Helm(&context.helm)
                .template(&chart, &call)?
                .map_err(|message| {
                    let message = message.replace(&format!("{}/", root.display()), "");
                    self.tree
                        .failure(&self.inputs, format!("Helm cannot render it: {message}"))
                })?;
            objects::parse(&text)
        };

        let values = &self.step.values;
        let rendered = template(values, ZONES[0])?;
        objects::refuse_secret_data(&rendered, &render.public_secrets)?;
        objects::refuse_unstable(&rendered, &template(values, ZONES[1])?)?;

        if !values.entries().is_empty() {
            let defaults = self.defaults(&chart, &root, context)?;
            let is_same =
                |values: &Value| template(values, ZONES[0]).is_ok_and(|other| other == rendered);
            let is_known = |path: &str| self.step.extra_keys.iter().any(|key| key == path);
            let unknown = unknown_keys::find(values, &defaults, is_known, is_same);
            warnings.extend(unknown.iter().map(unknown_keys::Suspect::message));
        }
        Ok(rendered)
    }

    /// Lays the chart out under `root`, with its dependencies in place, and gives its path.
    fn stage(&self, root: &Path, charts: &Charts) -> Result<PathBuf> {
        let folder = match &self.step.chart {
            Chart::Remote(chart) => return charts.archive(chart, None),
            Chart::Local(folder) => folder,
        };
        self.tree.stage(&self.inputs, root)?;
        let archive =
            |chart: &RemoteChart, vendored: Option<&[u8]>| charts.archive(chart, vendored);
        dependencies::place(&self.dependencies, root, &archive)?;
        Ok(root.join(folder))
    }

    /// The default values of the chart and its dependencies.
    fn defaults(
        &self,
        chart: &Path,
        root: &Path,
        context: &Context,
    ) -> Result<unknown_keys::Defaults> {
        let show = |chart: &Path| {
            Helm(&context.helm)
                .show_values(chart)?
                .map_err(|message| fault(format!("Helm cannot read its default values: {message}")))
        };
        let mut defaults = unknown_keys::Defaults::default();
        for dependency in &self.dependencies {
            if let Some(key) = &dependency.key {
                defaults.add(Some(key), &show(&root.join(&dependency.place))?);
            }
        }
        defaults.add(None, &show(chart)?);
        Ok(defaults)
    }
}
