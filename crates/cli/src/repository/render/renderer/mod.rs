//! Helm and Kustomize, run on a source as Argo CD's repo-server runs them (`GenerateManifests`).

mod helm;
mod kustomize;
mod mentions;
mod needs;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, anyhow};
use argosmith_argocd::{Application, Checkout, File, Job, Renderer, Rendering, Source, Tool};
use argosmith_model::{RepoPath, Str, Value};
use argosmith_plan::apps::RemoteChart;

use super::charts::{Charts, sha256};
use super::contents::Contents;
use super::inputs::Inputs;
use super::{Context, Examination, Failure, Purpose, in_parallel, objects, varying};
use crate::tools::helm::Helm;
use crate::tools::{self, fault};

/// What a cluster tells a chart of itself.
#[derive(Clone, Debug, Default)]
pub struct Capabilities {
    /// Its version of Kubernetes; empty if that is not known.
    pub kubernetes_version: String,
    /// The APIs that it serves besides those that Helm assumes.
    pub api_versions: Vec<String>,
    /// The data of its Argo CD's argocd-cm, if the fleet writes that.
    pub settings: Option<Value>,
}

/// Runs the real tools, in parallel, and keeps each result under the digest of its inputs.
pub struct ToolRenderer<'a> {
    context: &'a Context,
    charts: Charts<'a>,
    checkout: &'a Checkout,
    links: Vec<(String, Str)>,
    capabilities: &'a (dyn Fn(&Application) -> Capabilities + Sync),
    helm_version: Version,
    kustomize_version: Version,
    /// Each published chart, read once.
    contents: Mutex<HashMap<PathBuf, Arc<OnceLock<Contents>>>>,
    /// What [`mentions`](Self::mentions) has found in each published chart.
    searched: Mutex<HashMap<(PathBuf, String), bool>>,
}

/// A tool's version, or why it does not run. It is asked once, and only if a source needs the tool.
type Version = OnceLock<Result<String, String>>;

/// ARC's values are made from typed fields, and have rules of their own.
const ARC_CHARTS: &str = "gha-runner-scale-set";

impl Renderer for ToolRenderer<'_> {
    fn render(&self, jobs: &[Job<'_>]) -> Vec<Option<Rendering>> {
        self.render_with(jobs, |job, capabilities| {
            self.examine(job, capabilities, Purpose::Objects)
        })
    }
}

impl<'a> ToolRenderer<'a> {
    /// A renderer for the sources of `checkout`. Charts that the lock file pins are held to it.
    pub fn new(
        context: &'a Context,
        checkout: &'a Checkout,
        capabilities: &'a (dyn Fn(&Application) -> Capabilities + Sync),
    ) -> Result<Self> {
        Ok(ToolRenderer {
            charts: Charts::new(context.read_lock()?.charts, context),
            context,
            checkout,
            links: checkout.repository().links(),
            capabilities,
            helm_version: OnceLock::new(),
            kustomize_version: OnceLock::new(),
            contents: Mutex::default(),
            searched: Mutex::default(),
        })
    }

    /// Like [`render`](Renderer::render), with [`examine_steadily`](Self::examine_steadily).
    pub fn render_steadily(&self, jobs: &[Job<'_>]) -> Vec<Option<Rendering>> {
        self.render_with(jobs, |job, capabilities| {
            self.examine_steadily(job, capabilities)
        })
    }

    fn render_with(
        &self,
        jobs: &[Job<'_>],
        examine: impl Fn(&Job<'_>, &Capabilities) -> Examination + Sync,
    ) -> Vec<Option<Rendering>> {
        let rendering =
            |job: &Job<'_>| match examine(job, &(self.capabilities)(job.application)).objects {
                Ok(objects) => Rendering::Whole(objects.into()),
                Err(Failure::Refused(message)) => Rendering::Refused(message),
                Err(absent @ Failure::NoChart(_)) => Rendering::Refused(absent.to_string()),
                Err(Failure::Beyond(cause) | Failure::Unavailable(cause)) => {
                    Rendering::Unavailable(cause)
                }
            };
        let render = |job: &Job<'_>| {
            matches!(job.source.tool(), Some(Tool::Helm | Tool::Kustomize)).then(|| rendering(job))
        };
        in_parallel(jobs, |job| job.application.qualified_name(), render)
    }

    /// Renders one source.
    pub fn examine(
        &self,
        job: &Job<'_>,
        capabilities: &Capabilities,
        purpose: Purpose<'_>,
    ) -> Examination {
        let source = job.source;
        let mut unseen = (source.value_files.unseen.iter()).chain(&source.parameter_files.unseen);
        if let Some(entry) = unseen
            .find(|it| **it != "values.yaml" && !packed_value_files(source).contains(&it.text()))
        {
            let name = argosmith_model::credential::redacted(entry.text());
            let cause = format!("its values file {name} is not in this repository");
            return Examination::of(Err(Failure::Beyond(cause)));
        }
        let is_arc = (source.published_chart()).is_some_and(|name| name.starts_with(ARC_CHARTS));
        let purpose = match purpose {
            Purpose::Values(_) if is_arc => Purpose::Objects,
            other => other,
        };
        self.kept_or_run(job, capabilities, purpose)
            .unwrap_or_else(|error| Examination::of(Err(error.into())))
    }

    /// Renders one source so that two renderings of it are equal: see [`varying::steady`].
    pub fn examine_steadily(&self, job: &Job<'_>, capabilities: &Capabilities) -> Examination {
        let mut examination = self.examine(job, capabilities, Purpose::Objects);
        if let (true, Ok(objects)) = (examination.may_vary, &mut examination.objects)
            && let Ok(again) = self.examine(job, capabilities, Purpose::Again).objects
        {
            let twins = objects.iter_mut().zip(&again);
            for (object, twin) in twins.filter(|(a, b)| a["kind"] == b["kind"]) {
                *object = varying::steady(object, twin);
            }
        }
        examination
    }

    fn kept_or_run(
        &self,
        job: &Job<'_>,
        capabilities: &Capabilities,
        purpose: Purpose<'_>,
    ) -> Result<Examination> {
        let source = job.source;
        if let Some(problem) = source.problems().next() {
            return Err(fault(problem.message.clone()));
        }
        let tools = [env!("CARGO_PKG_VERSION"), &self.versions(source)?];
        let published = published(source)
            .map(|it| self.charts.cached(&it))
            .transpose()?;
        let chart = published.as_ref().map(|(digest, _)| digest);
        let Capabilities {
            kubernetes_version,
            api_versions,
            ..
        } = capabilities;
        let (apis, flags) = (
            api_versions.join(" "),
            self.build_flags(source, capabilities),
        );
        let around = format!(
            "{tools:?} {kubernetes_version} {apis} {flags:?} {chart:?} {:?} {}",
            self.links,
            purpose == Purpose::Again
        );
        let inputs = Inputs::of(self.checkout, files(source))?;
        let kept = self.context.cache.with_file_name("rendered");
        let kept = kept.join(digest(job, &around, &inputs).replace(':', "-"));
        let tried_without = match purpose {
            Purpose::Values(keys) => Some(keys.to_vec()),
            _ => None,
        };
        let is_enough =
            |it: &Examination| tried_without.is_none() || it.tried_without == tried_without;
        if let Some(examination) = Examination::kept(&kept).filter(is_enough) {
            return Ok(examination);
        }
        let scratch = tempfile::tempdir()?;
        let root = scratch.path().join("repository");
        inputs.stage(&root, &self.links)?;
        let mut is_repeatable = true;
        let mut examination = match source.tool() {
            Some(Tool::Kustomize) => self.kustomize(source, &flags, &root, &mut is_repeatable)?,
            _ => {
                let chart = match published {
                    Some((_, archive)) => archive,
                    None => self.local_chart(source, &root, &mut is_repeatable)?,
                };
                self.helm(job, capabilities, purpose, &chart, &root)?
            }
        };
        examination.tried_without = tried_without;
        if is_repeatable {
            examination.keep(&kept)?;
        }
        Ok(examination)
    }

    /// The versions of the tools that `source` needs.
    fn versions(&self, source: &Source) -> Result<String> {
        let asked = |version: &Version, ask: &dyn Fn() -> Result<Result<String, String>>| {
            let version =
                version.get_or_init(|| ask().unwrap_or_else(|error| Err(format!("{error:#}"))));
            version.clone().map_err(|cause| anyhow!(cause))
        };
        let helm = || asked(&self.helm_version, &|| Helm(&self.context.helm).version());
        if source.tool() != Some(Tool::Kustomize) {
            return helm();
        }
        let own = asked(&self.kustomize_version, &|| {
            tools::kustomize::version(&self.context.kustomize)
        })?;
        match kustomizations(source).any(|file| file.mentions("helmCharts")) {
            true => Ok(own + &helm()?),
            false => Ok(own),
        }
    }
}

/// The objects that a tool printed of the copy at `root`.
fn parsed(printed: Result<String, String>, root: &Path) -> Result<Vec<Value>, Failure> {
    let tidy = |said: String| {
        let said = said.replace(&format!("{}/", root.display()), "");
        let is_news = |line: &&str| {
            !line.is_empty() && !line.starts_with("Use --debug") && !line.starts_with("level=")
        };
        Failure::Refused(
            Vec::from_iter(said.lines().filter(is_news))
                .join("\n")
                .replacen("Error: ", "", 1),
        )
    };
    Ok(objects::parse(&printed.map_err(tidy)?)?)
}

fn kustomizations(source: &Source) -> impl Iterator<Item = &File> {
    files(source).filter(|it| it.is_kustomization())
}

/// The chart that a source takes from a Helm repository or a registry.
fn published(source: &Source) -> Option<RemoteChart> {
    let (name, url) = (source.published_chart()?, source.spec["repoURL"].text());
    let repo = match url.trim_end_matches('/') {
        url if source.spec["chart"].text().is_empty() => RepoPath::parent(url).into(),
        url if url.contains("://") => url.into(),
        registry => format!("oci://{registry}"),
    };
    let (name, version) = (name.into(), source.spec["targetRevision"].scalar_text());
    Some(RemoteChart {
        repo,
        name,
        version,
    })
}

/// The values files that come with a published chart, as far as they rank below all others.
fn packed_value_files(source: &Source) -> Vec<&str> {
    let entries = source.spec["helm"]["valueFiles"]
        .items()
        .iter()
        .map(Value::text);
    let is_packed = |name: &&str| {
        source.published_chart().is_some() && !name.contains(['$', ':', '*', '?', '['])
    };
    entries.take_while(is_packed).collect()
}

fn files(source: &Source) -> impl Iterator<Item = &File> {
    source
        .inputs()
        .chain(&source.value_files.found)
        .map(|file| &**file)
}

/// Of all that the result depends on.
fn digest(job: &Job<'_>, surroundings: &str, inputs: &Inputs<'_>) -> String {
    let (application, spec) = (job.application, &job.source.spec);
    let (name, namespace) = (application.qualified_name(), application.namespace());
    let (project, files) = (application.project(), inputs.digests());
    // Here line ends count, since the tool gets the files as they are.
    let size: usize = inputs.files.values().map(Vec::len).sum();
    sha256(format!("{name} {namespace} {project} {spec} {surroundings} {size}\n{files}").as_bytes())
}
