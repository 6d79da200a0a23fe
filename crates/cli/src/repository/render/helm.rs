//! Running `helm template` as Argo CD does.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use argosmith_model::Value;
use argosmith_plan::apps::{Chart, HelmStep, RemoteChart, Render, is_exact_version};

use super::charts::Charts;
use super::inputs::{self, Inputs, join};
use super::{Context, objects, unknown_keys};
use crate::tools::{self, fault};

/// These zones never share a date, so a chart that prints the date or the time differs between them.
const ZONES: [&str; 2] = ["Etc/GMT+12", "Etc/GMT-14"];

/// A chart with everything that it needs.
pub struct Helm<'a> {
    step: &'a HelmStep,
    inputs: Inputs,
    dependencies: Vec<Dependency>,
}

/// A chart that a chart in the repository depends on.
struct Dependency {
    /// The key under which it reads its values, if the app's own chart is its parent.
    key: Option<String>,
    /// Where it has to be, from the repository's root.
    place: String,
    from: Chart,
    vendored: Option<Vec<u8>>,
}

impl<'a> Helm<'a> {
    /// Reads the chart's files, if it is in the repository.
    pub fn gather(step: &'a HelmStep, root: &Path) -> Result<Helm<'a>> {
        let mut helm = Helm {
            step,
            inputs: Inputs::new(root),
            dependencies: Vec::new(),
        };
        if let Chart::Local(folder) = &step.chart {
            helm.add_chart(folder, &mut Vec::new())?;
            for file in helm.value_files()? {
                helm.inputs.add(&file)?;
            }
        }
        Ok(helm)
    }

    fn add_chart(&mut self, folder: &str, parents: &mut Vec<String>) -> Result<()> {
        if parents.iter().any(|parent| parent == folder) {
            return Err(fault(format!("the chart in {folder} depends on itself")));
        }
        self.inputs.add(folder)?;
        let inside = |path: &str| within(folder, path);
        let locked = self.inputs.yaml(&inside("Chart.lock")?)?;
        for wanted in self.inputs.yaml(&inside("Chart.yaml")?)?["dependencies"].items() {
            let (name, repo) = (wanted["name"].text(), wanted["repository"].text());
            let key = wanted["alias"].as_str().unwrap_or(name);
            let key = parents.is_empty().then(|| key.to_owned());
            let unpacked = inside(&format!("charts/{name}"))?;
            let (place, from) = if self.inputs.is_folder(&unpacked)? {
                (unpacked.clone(), Chart::Local(unpacked))
            } else if let Some(path) = repo.strip_prefix("file://") {
                let path = inside(path)?;
                parents.push(folder.to_owned());
                self.add_chart(&path, parents)?;
                parents.pop();
                // What `helm dependency build` left there may be stale, and is not in Git.
                let built = format!("{unpacked}-");
                let is_version =
                    |rest: &str| rest.strip_suffix(".tgz").is_some_and(is_exact_version);
                let files = &mut self.inputs.files;
                files.retain(|path, _| !path.strip_prefix(&built).is_some_and(is_version));
                (unpacked, Chart::Local(path))
            } else if repo.is_empty() {
                continue;
            } else {
                let chart = published(folder, wanted, &locked)?;
                (
                    format!("{unpacked}-{}.tgz", chart.version),
                    Chart::Remote(chart),
                )
            };
            let vendored = self.inputs.take_archive(&place);
            self.dependencies.push(Dependency {
                key,
                place,
                from,
                vendored,
            });
        }
        Ok(())
    }

    fn value_files(&self) -> Result<Vec<String>> {
        match &self.step.chart {
            Chart::Local(folder) => self
                .step
                .value_files
                .iter()
                .map(|file| within(folder, file))
                .collect(),
            Chart::Remote(_) => Ok(Vec::new()),
        }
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
            let mut helm = self.template(&chart, render, context);
            for file in self.value_files()? {
                helm.arg("--values").arg(root.join(file));
            }
            helm.arg("--values").arg(&values_file).env("TZ", zone);
            let text = tools::output(&mut helm)?.map_err(|message| {
                let message = message.replace(&format!("{}/", root.display()), "");
                self.inputs
                    .failure(format!("Helm cannot render it: {message}"))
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
            warnings.extend(unknown_keys::find(
                values,
                &defaults,
                &self.step.extra_keys,
                is_same,
            ));
        }
        Ok(rendered)
    }

    /// Lays the chart out under `root`, with its dependencies in place, and gives its path.
    fn stage(&self, root: &Path, charts: &Charts) -> Result<PathBuf> {
        let folder = match &self.step.chart {
            Chart::Remote(chart) => return charts.archive(chart, None),
            Chart::Local(folder) => folder,
        };
        self.inputs.stage(root)?;
        // A dependency is listed after its own dependencies, so it is whole when it is copied.
        for dependency in &self.dependencies {
            let place = root.join(&dependency.place);
            match &dependency.from {
                Chart::Remote(chart) => {
                    let archive = charts.archive(chart, dependency.vendored.as_deref())?;
                    inputs::write(&place, &argosmith_yaml::read_bytes(&archive)?)?;
                }
                Chart::Local(path) if *path == dependency.place => {}
                Chart::Local(path) => inputs::copy(&root.join(path), &place)?,
            }
        }
        Ok(root.join(folder))
    }

    fn template(&self, chart: &Path, render: &Render, context: &Context) -> Command {
        let mut helm = Command::new(&context.helm);
        helm.arg("template").arg(chart);
        helm.args(["--name-template", &self.step.release]);
        helm.args(["--namespace", &render.namespace]);
        helm.args(["--kube-version", &render.kubernetes_version]);
        for version in &render.api_versions {
            helm.args(["--api-versions", version]);
        }
        // Argo CD never runs test hooks, and their pods often have random names.
        helm.arg("--skip-tests");
        helm.args((!self.step.skip_crds).then_some("--include-crds"));
        helm.args(
            self.step
                .skip_schema_validation
                .then_some("--skip-schema-validation"),
        );
        helm
    }

    /// The default values of the chart and its dependencies.
    fn defaults(
        &self,
        chart: &Path,
        root: &Path,
        context: &Context,
    ) -> Result<unknown_keys::Defaults> {
        let show = |chart: &Path| {
            let mut helm = Command::new(&context.helm);
            tools::output(helm.args(["show", "values"]).arg(chart))?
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

/// A dependency from a chart repository, at the version that `Chart.yaml` or `Chart.lock` pins.
fn published(folder: &str, wanted: &Value, locked: &Value) -> Result<RemoteChart> {
    let (name, repo) = (wanted["name"].text(), wanted["repository"].text());
    if !repo.contains("://") {
        return Err(fault(format!(
            "{folder}/Chart.yaml takes `{name}` from `{repo}`, a name that only one machine knows\n\
             Write the repository's URL."
        )));
    }
    let versions = [
        &wanted["version"],
        &locked["dependencies"].named(name)["version"],
    ];
    let Some(version) = versions
        .into_iter()
        .find(|version| is_exact_version(version.text()))
    else {
        return Err(fault(format!(
            "{folder}/Chart.yaml does not pin `{name}` to one version\n\
             Write an exact version, or run `helm dependency update` and commit Chart.lock."
        )));
    };
    Ok(RemoteChart {
        repo: repo.to_owned(),
        name: name.to_owned(),
        version: version.text().to_owned(),
    })
}

fn within(folder: &str, path: &str) -> Result<String> {
    join(folder, path)
        .ok_or_else(|| fault(format!("{path}, in {folder}, is outside the repository")))
}
