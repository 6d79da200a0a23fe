//! What `generate` is to render with Helm or Kustomize.

use std::collections::BTreeMap;

use argosmith_argocd::KUSTOMIZATION_FILES;
use argosmith_model::apps::{App, Source};
use argosmith_model::{Field, List, RepoPath, Value};
use serde::{Deserialize, Serialize};

use super::{Placed, source};
use crate::{Noted, Plan};

/// The fact that lists every [`Render`].
pub const RENDERS_FACT: &str = "renders";

/// One app on one cluster, to be rendered into a folder of plain manifests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Render {
    /// The app's name.
    pub app: String,
    /// The cluster's name.
    pub cluster: String,
    /// The folder to fill, under `manifests/`.
    pub folder: String,
    /// The config file that declares the app.
    pub source: String,
    /// The workspace's folder in the repository; empty at its root.
    pub workspace_folder: String,
    /// The destination namespace.
    pub namespace: String,
    /// Argo CD's namespace, if it runs on this cluster.
    pub argocd_namespace: Option<String>,
    /// What charts see as `.Capabilities.KubeVersion`.
    pub kubernetes_version: String,
    /// What charts see in `.Capabilities.APIVersions`, beside Kubernetes' own.
    pub api_versions: Vec<String>,
    /// The Secrets whose data may be committed.
    pub public_secrets: Vec<String>,
    /// Whether Argo CD applies the objects without keeping a copy of each in an annotation.
    pub applies_whole: bool,
    /// The sources, in order.
    pub steps: Vec<Step>,
}

/// One source of a rendered app.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Step {
    /// Run `helm template`.
    Helm(HelmStep),
    /// Run `kustomize build`.
    Kustomize(KustomizeStep),
}

/// The arguments of `helm template`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HelmStep {
    /// The chart.
    pub chart: Chart,
    /// The release's name.
    pub release: String,
    /// Values files of a chart in the repository, relative to the chart. They rank below `values`.
    pub value_files: Vec<String>,
    /// The values.
    pub values: Value,
    /// Paths of values, with dots, that are not to be reported as unknown.
    pub extra_keys: Vec<String>,
    /// Whether to leave out the chart's `crds` folder.
    pub skip_crds: bool,
    /// Whether to ignore the chart's `values.schema.json`.
    pub skip_schema_validation: bool,
}

/// Where a chart is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Chart {
    /// A folder, from the repository's root.
    Local(String),
    /// A chart in a Helm repository or an OCI registry.
    Remote(RemoteChart),
}

/// One version of a published chart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RemoteChart {
    /// Starts with `https://`, `http://` or `oci://`, and does not end in the chart's name.
    pub repo: String,
    /// The chart's name.
    pub name: String,
    /// An exact version.
    pub version: String,
}

/// A kustomization and what the app changes in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KustomizeStep {
    /// Its folder, from the repository's root.
    pub path: String,
    /// The `kustomize` block of an Application's source.
    pub options: Value,
}

impl RemoteChart {
    /// The chart's name in the lock file and in messages.
    pub fn key(&self) -> String {
        let repo = self.repo.trim_end_matches('/');
        format!("{repo}/{}@{}", self.name, self.version)
    }
}

/// Whether a chart version names one release, and not a range such as `1.2.x` or `^1.2`.
pub fn is_exact_version(version: &str) -> bool {
    let core = version.split(['-', '+']).next().unwrap_or_default();
    let numbers: Vec<&str> = core.strip_prefix('v').unwrap_or(core).split('.').collect();
    let is_number = |part: &&str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    numbers.len() == 3 && numbers.iter().all(is_number) && !version.contains([' ', ',', '|'])
}

/// Why a source is left out of its app's [`Render`].
pub enum Unrendered {
    /// It is in another repository, or at another revision.
    Elsewhere,
    /// The repository lacks this file, by which its tool knows it.
    NoFile(String),
    /// It has `parameters`.
    Parameters,
    /// It has a values file that is not beside a chart in this repository.
    ValuesFile,
    /// Its version is a range.
    VersionRange,
}

impl Plan {
    /// What to render for an app; none if it has no chart or kustomization.
    pub(super) fn render(&mut self, placed: &Placed<App>) -> Option<Render> {
        let Placed {
            workload: app,
            cluster,
            owner,
            ..
        } = placed;
        let sources: Vec<&Source> = source::all(app)
            .filter(|source| is_rendered(app, source))
            .collect();
        if sources.is_empty() {
            return None;
        }
        let version = &cluster.cluster.kubernetes_version;
        let sync = app.sync.get();
        Some(Render {
            app: placed.name.to_string(),
            cluster: cluster.name.to_string(),
            folder: cluster.rendered_path(&placed.name),
            source: self.source_file(owner),
            workspace_folder: stamped(&cluster.instance.folder).unwrap_or_default(),
            namespace: app.namespace.text_or("default").into(),
            argocd_namespace: cluster
                .is_local()
                .then(|| cluster.instance.namespace.to_string()),
            kubernetes_version: version.text().into(),
            api_versions: texts(&cluster.cluster.api_versions),
            public_secrets: texts(&app.public_secrets),
            applies_whole: sync
                .is_some_and(|sync| sync.server_side_apply.is(false) || sync.replace.is(false)),
            steps: sources
                .into_iter()
                .filter_map(|source| self.step(placed, source))
                .collect(),
        })
    }

    fn step(&mut self, placed: &Placed<App>, source: &Source) -> Option<Step> {
        let Placed {
            workload: app,
            cluster,
            owner,
            ..
        } = placed;
        let refuse = |plan: &mut Plan, origin, why| {
            plan.apps.unrendered.push(Noted::new(owner, origin, why));
            None
        };
        let path = match source::Folder::of(&cluster.instance, source) {
            None => None,
            Some(folder) if !folder.is_here => {
                return refuse(self, source.origin(), Unrendered::Elsewhere);
            }
            Some(folder) => {
                let path = folder.path.as_str()?;
                let marks: &[&str] = if matches!(source, Source::Helm(_)) {
                    &["Chart.yaml"]
                } else {
                    &KUSTOMIZATION_FILES
                };
                let entries = self
                    .files
                    .list(&cluster.instance.local_path(path))
                    .unwrap_or_default();
                match stamped(path).filter(|_| {
                    entries
                        .iter()
                        .any(|entry| marks.contains(&entry.name.as_str()))
                }) {
                    None => {
                        let file = format!("{path}/{}", marks[0]);
                        return refuse(self, folder.path.origin, Unrendered::NoFile(file));
                    }
                    path => path,
                }
            }
        };
        let chart = match source {
            Source::Helm(chart) => chart,
            Source::Kustomize(one) => {
                return Some(Step::Kustomize(KustomizeStep {
                    path: path?,
                    options: sorted(&source::kustomize(one)),
                }));
            }
            _ => return None,
        };
        if source::unlocated(chart).is_some() {
            return None;
        }
        if chart.parameters.entries().next().is_some() {
            return refuse(self, chart.parameters.origin(), Unrendered::Parameters);
        }
        if let Some(file) = chart
            .value_files
            .items()
            .iter()
            .find(|file| path.is_none() || file.starts_with('$') || file.contains("://"))
        {
            return refuse(self, file.origin, Unrendered::ValuesFile);
        }
        if path.is_none() && !is_exact_version(chart.version.text()) {
            return refuse(self, chart.version.origin(), Unrendered::VersionRange);
        }
        let published = || RemoteChart {
            repo: chart.repo.text().into(),
            name: chart.chart.text().into(),
            version: chart.version.text().into(),
        };
        Some(Step::Helm(HelmStep {
            chart: path.map_or_else(|| Chart::Remote(published()), Chart::Local),
            release: chart.release_name.text_or(&placed.name).into(),
            value_files: texts(&chart.value_files),
            values: sorted(&self.helm_values(owner, app, chart).or(Value::object([]))),
            extra_keys: texts(&chart.extra_keys),
            skip_crds: chart.skip_crds.is(false),
            skip_schema_validation: chart.skip_schema_validation.is(false),
        }))
    }
}

/// Whether `generate` renders this source of `app`. A directory is plain already, and only Argo CD
/// has a plugin.
pub fn is_rendered(app: &App, source: &Source) -> bool {
    app.render.is(false) && matches!(source, Source::Helm(_) | Source::Kustomize(_))
}

/// A path as the stamp's digest has it, where the root is empty.
fn stamped(path: &str) -> Option<String> {
    RepoPath::resolve(".", path).map(|path| if path == "." { String::new() } else { path })
}

/// The order of keys goes into the stamp's digest, and JSON keeps it in some builds only.
fn sorted(value: &Value) -> Value {
    if value.is_list() {
        return Vec::from_iter(value.items().iter().map(sorted)).into();
    }
    if !value.is_map() {
        return value.clone();
    }
    let entries = value
        .entries()
        .iter()
        .map(|(key, child)| (key, sorted(child)));
    Value::map(BTreeMap::from_iter(entries))
}

fn texts<T: AsRef<str>>(field: &Field<List<T>>) -> Vec<String> {
    field
        .items()
        .iter()
        .map(|item| item.value.as_ref().to_owned())
        .collect()
}
