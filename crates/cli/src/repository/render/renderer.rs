//! Helm and Kustomize, run on a source as Argo CD's repo-server runs them (`GenerateManifests`).

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use argosmith_argocd::{
    Application, Checkout, Content, File, Found, Job, KUSTOMIZATION_FILES, Renderer, Rendering,
    Source, Tool, inline_values,
};
use argosmith_model::{RepoPath, Str, Value};
use argosmith_plan::apps::{Chart, RemoteChart, is_exact_version};

use super::charts::{Charts, sha256};
use super::inputs::{self, Inputs};
use super::parallel::in_parallel;
use super::{Context, dependencies, kustomize, objects};
use crate::tools::helm::{Helm, Template};
use crate::tools::{self, Fault, fault};

/// What a cluster tells a chart of itself.
#[derive(Clone, Debug, Default)]
pub struct Capabilities {
    /// Its version of Kubernetes; empty if that is not known.
    pub kubernetes_version: String,
    /// The APIs that it serves besides those that Helm assumes.
    pub api_versions: Vec<String>,
}

/// Runs the real tools, in parallel, and keeps each result under the digest of its inputs.
pub struct ToolRenderer<'a> {
    context: &'a Context,
    charts: Charts<'a>,
    checkout: &'a Checkout,
    links: Vec<(String, Str)>,
    capabilities: &'a (dyn Fn(&Application) -> Capabilities + Sync),
}

impl Renderer for ToolRenderer<'_> {
    fn render(&self, jobs: &[Job<'_>]) -> Vec<Option<Rendering>> {
        let render = |job: &Job<'_>| {
            matches!(job.source.tool(), Some(Tool::Helm | Tool::Kustomize)).then(|| {
                match self.objects(job).map_err(anyhow::Error::downcast::<Fault>) {
                    Ok(objects) => Rendering::Whole(objects.into()),
                    Err(Ok(Fault(message))) => Rendering::Refused(message),
                    Err(Err(error)) => Rendering::Unavailable(format!("{error:#}")),
                }
            })
        };
        in_parallel(jobs, |job| job.application.qualified_name(), render)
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
        })
    }

    fn objects(&self, job: &Job<'_>) -> Result<Vec<Value>> {
        let source = job.source;
        if let Some(problem) = source.problems().next() {
            return Err(fault(problem.message.clone()));
        }
        let capabilities = (self.capabilities)(job.application);
        let published = published(source)
            .map(|it| self.charts.cached(&it))
            .transpose()?;
        let chart = published.as_ref().map(|(digest, _)| digest);
        let digest = digest(job, &format!("{capabilities:?} {chart:?} {:?}", self.links))?;
        let kept = self
            .context
            .cache
            .join("rendered")
            .join(digest.replace(':', "-"));
        if let Some(objects) = fs::read(&kept)
            .ok()
            .and_then(|it| serde_json::from_slice(&it).ok())
        {
            return Ok(objects);
        }
        let scratch = tempfile::tempdir()?;
        let root = scratch.path().join("repository");
        self.stage(source, &root)?;
        let mut is_repeatable = true;
        let printed = match source.tool() {
            Some(Tool::Kustomize) => self.kustomize(source, &root, &mut is_repeatable)?,
            _ => {
                let chart = match published {
                    Some((_, archive)) => archive,
                    None => self.local_chart(source, &root, &mut is_repeatable)?,
                };
                self.helm(job, &capabilities, &chart, &root)?
            }
        };
        let printed =
            printed.map_err(|it| fault(it.replace(&format!("{}/", root.display()), "")))?;
        let objects = objects::parse(&printed)?;
        if is_repeatable {
            // A half-written file is no JSON, and so only costs another run.
            inputs::write(&kept, &serde_json::to_vec(&objects)?)?;
        }
        Ok(objects)
    }

    /// Copies what the tool reads, with the repository's links, so that it can read nothing else.
    fn stage(&self, source: &Source, root: &Path) -> Result<()> {
        fs::create_dir_all(root)?;
        for file in files(source) {
            if let Found::File(real) = self.checkout.find(&file.path) {
                inputs::write(&root.join(real), &bytes(file)?)?;
            }
        }
        #[cfg(unix)]
        for (path, target) in &self.links {
            let is_needed = match self.checkout.find(path) {
                Found::File(real) | Found::Folder(real) => root.join(real).exists(),
                // Helm fails on one in a chart.
                found => found == Found::Nothing,
            };
            if is_needed {
                fs::create_dir_all(root.join(RepoPath::parent(path)))?;
                std::os::unix::fs::symlink(&**target, root.join(path))?;
            }
        }
        Ok(())
    }

    fn local_chart(
        &self,
        source: &Source,
        root: &Path,
        is_repeatable: &mut bool,
    ) -> Result<PathBuf> {
        let folder = RepoPath::join([source.spec["path"].text()]);
        let mut wanted = dependencies::gather(&mut Inputs::new(root), &folder)?;
        wanted.retain(|one| one.vendored.is_none());
        let is_range =
            |from: &Chart| matches!(from, Chart::Remote(it) if !is_exact_version(&it.version));
        *is_repeatable = !wanted.iter().any(|one| is_range(&one.from));
        dependencies::place(&wanted, root, &|chart, _| Ok(self.charts.cached(chart)?.1))?;
        Ok(root.join(folder))
    }

    fn helm(
        &self,
        Job {
            application,
            source,
        }: &Job<'_>,
        capabilities: &Capabilities,
        chart: &Path,
        root: &Path,
    ) -> Result<Result<String, String>> {
        let options = &source.spec["helm"];
        let unseen = source
            .value_files
            .unseen
            .iter()
            .chain(&source.parameter_files.unseen);
        if let Some(entry) = unseen.into_iter().find(|it| **it != "values.yaml") {
            let name = argosmith_model::credential::redacted(entry.text());
            bail!("its values file {name} is not in this repository");
        }
        let inline = root.with_file_name("values.yaml");
        let values = inline_values(options)
            .map_err(|error| fault(format!("its inline values cannot be read: {error}")))?;
        inputs::write(
            &inline,
            argosmith_yaml::write(&values.or(Value::object([]))).as_bytes(),
        )?;
        let mut parameters = Vec::new();
        for parameter in options["parameters"].items() {
            let flag = if parameter["forceString"] == true {
                "--set-string"
            } else {
                "--set"
            };
            let value = escaped(&application.substitute(source, &parameter["value"].scalar_text()));
            parameters.push((flag, format!("{}={value}", parameter["name"].text())));
        }
        let named = options["fileParameters"].items().iter();
        for (parameter, file) in named.zip(&source.parameter_files.found) {
            let path = escaped(&root.join(&file.path).to_string_lossy());
            parameters.push(("--set-file", format!("{}={path}", parameter["name"].text())));
        }
        let own = |key: &str| Some(options[key].text()).filter(|it| !it.is_empty());
        let found = source.value_files.found.iter();
        let call = Template {
            release: application.release(source),
            namespace: own("namespace").unwrap_or(application.namespace()),
            kubernetes_version: own("kubeVersion").unwrap_or(&capabilities.kubernetes_version),
            api_versions: match options["apiVersions"].items() {
                [] => capabilities
                    .api_versions
                    .iter()
                    .map(String::as_str)
                    .collect(),
                own => own.iter().map(Value::text).collect(),
            },
            value_files: found
                .map(|file| root.join(&file.path))
                .chain([inline])
                .collect(),
            parameters,
            skip_crds: options["skipCrds"] == true,
            skip_schema_validation: options["skipSchemaValidation"] == true,
            zone: None,
        };
        Helm(&self.context.helm).template(chart, &call)
    }

    fn kustomize(
        &self,
        source: &Source,
        root: &Path,
        is_repeatable: &mut bool,
    ) -> Result<Result<String, String>> {
        let Some(top) = source
            .folder
            .as_ref()
            .and_then(|it| it.kustomization.as_ref())
        else {
            bail!("its kustomization is not in this repository");
        };
        let mut kustomization = top.body.clone();
        kustomize::edit(&mut kustomization, &source.spec["kustomize"]);
        let text = argosmith_yaml::write(&kustomization);
        inputs::write(&root.join(&top.path), text.as_bytes())?;
        let is_kustomization = |it: &&File| KUSTOMIZATION_FILES.contains(&RepoPath::name(&it.path));
        // What is fetched may change while its address stays.
        *is_repeatable = !(files(source).filter(is_kustomization))
            .any(|file| file.mentions("://") || file.mentions("github.com"));
        tools::kustomize::build(&self.context.kustomize, &root.join(&top.folder), &[])
    }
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

fn files(source: &Source) -> impl Iterator<Item = &File> {
    source
        .inputs()
        .chain(&source.value_files.found)
        .map(|file| &**file)
}

fn bytes(file: &File) -> Result<Vec<u8>> {
    let unreadable = |error| fault(format!("cannot read {}: {error}", file.name));
    Ok(match file.content().map_err(unreadable)? {
        Content::Bytes(bytes) => bytes.to_vec(),
        Content::Documents(_) => file.text().map_err(unreadable)?.into(),
    })
}

/// Of all that the result depends on, the tools' own versions aside.
fn digest(job: &Job<'_>, surroundings: &str) -> Result<String> {
    let (application, spec) = (job.application, &job.source.spec);
    let (name, namespace) = (application.qualified_name(), application.namespace());
    let project = application.project();
    let mut all = format!("{name} {namespace} {project} {spec} {surroundings}\n");
    for file in files(job.source) {
        all += &format!("{} {:?}\n", sha256(&bytes(file)?), file.path);
    }
    Ok(sha256(all.as_bytes()))
}

/// A comma would start another parameter, unless the value is a list (`cleanSetParameters`).
fn escaped(value: &str) -> String {
    match value.starts_with('{') && value.ends_with('}') {
        true => value.into(),
        false => value.replace("\\,", ",").replace(',', "\\,"),
    }
}
