//! The upstream chart that an Application installs, and the values that reach it.

use std::sync::Arc;

use argosmith_argocd::{File, Source, inline_values, set_parameter, sources};
use argosmith_model::{Origin, RepoPath, Value};

use super::repo::{Repo, unreadable};
use crate::commands::import::canonical::first_null;
use crate::commands::import::note::Note;
use crate::commands::import::target::Target;

pub const POOL: &str = "gha-runner-scale-set";
pub const CONTROLLER: &str = "gha-runner-scale-set-controller";
pub const ARGOCD: &str = "argo-cd";
/// Upstream's chart that makes Applications of its values.
pub const APPS_CHART: &str = "argocd-apps";
pub const ARC_CHARTS: &str = "ghcr.io/actions/actions-runner-controller-charts";

/// A release of one of the three charts that Argosmith knows.
#[derive(Clone)]
pub struct Release {
    pub chart: &'static str,
    /// The Helm repository; for OCI, the registry path without a scheme.
    pub repository: String,
    pub version: Value,
    pub name: String,
    pub wrapper: Option<Wrapper>,
    /// All layers merged, without the upstream chart's own defaults.
    pub values: Value,
    /// The Application's other sources that give objects.
    pub further: Vec<Value>,
    /// Why the Application says more than this release, or the values are not all known.
    pub obstacle: Option<Note>,
    /// Where it is spelt `oci://` with a `chart`, which Argo CD 3.1 and later cannot pull.
    pub misspelt: Option<Origin>,
}

/// A chart in the repository that has the upstream one as a dependency.
#[derive(Clone)]
pub struct Wrapper {
    pub path: String,
    /// The dependency's name or alias, under which its values stand.
    pub key: String,
    /// Whether it renders objects of its own.
    pub adds_objects: bool,
}

impl Release {
    /// The repositories that its Application takes sources from once it is generated.
    pub fn new_repositories<'a>(&'a self, target: &'a Target) -> Vec<&'a str> {
        match self.wrapper.as_ref().is_some_and(|it| it.adds_objects) {
            true => vec![&target.url],
            false => vec![&self.repository, &target.url],
        }
    }
}

fn known(name: &str) -> Option<&'static str> {
    [POOL, CONTROLLER, ARGOCD]
        .into_iter()
        .find(|it| *it == name)
}

/// The release that `application` is, if it is one of a known chart.
pub fn release(repo: &Repo, application: &Value) -> Option<Release> {
    let all = repo.sources(application);
    let (source, mut release) = all.iter().find_map(|it| Some((it, identify(it)?)))?;
    let helm = &source.spec["helm"];
    release.name = helm["releaseName"]
        .clone()
        .or(&application["metadata"]["name"])
        .scalar_text();
    if let Err(note) = add_values(source, &mut release) {
        release.obstacle.get_or_insert(note);
    }
    let others = all.iter().zip(sources(application));
    for (_, written) in others.filter(|(it, _)| it.renders() && !std::ptr::eq(*it, source)) {
        let files = written["helm"]["valueFiles"].items();
        if release.chart != POOL || files.iter().any(|it| it.text().starts_with('$')) {
            let reason = "it has another source beside the chart";
            release.obstacle = Some(Note::new(written.origin, reason));
        }
        let mut further = written.clone();
        further.remove("ref");
        release.further.push(further);
    }
    // Only these of the controller's values have defaults, and a patch cannot write a null.
    for key in ["replicaCount", "image", "serviceAccount", "flags"] {
        let given = release
            .values
            .get(key)
            .filter(|_| release.chart == CONTROLLER);
        if let Some(null) = given.and_then(|it| first_null(it).or(it.is_null().then_some(it))) {
            let reason = "a null in its values removes a default of the chart";
            release.obstacle = Some(Note::new(null.origin, reason));
        }
    }
    let understood = [
        "releaseName",
        "valueFiles",
        "ignoreMissingValueFiles",
        "values",
        "valuesObject",
        "parameters",
        "version",
    ];
    let is_extra = |(key, value): &&(_, Value)| {
        !understood.iter().any(|it| key == it) && *value != false && !value.is_null()
    };
    if let Some((key, value)) = helm.entries().iter().find(is_extra) {
        release.obstacle = Some(Note::new(value.origin, format!("it sets `helm.{key}`")));
    }
    Some(release)
}

fn identify(read: &Source) -> Option<Release> {
    let source = &read.spec;
    let new = |chart, repository: &str, version: &Value| Release {
        chart,
        repository: (repository
            .trim_start_matches("oci://")
            .trim_end_matches('/'))
        .to_owned(),
        version: Value::from(version.scalar_text()).at(version.origin),
        name: String::new(),
        wrapper: None,
        values: Value::object([]).at(source.origin),
        further: Vec::new(),
        obstacle: None,
        misspelt: None,
    };
    let url = source["repoURL"].text().trim_end_matches('/');
    let version = &source["targetRevision"];
    if let Some(registry) = url.strip_prefix("oci://")
        && let Some((registry, chart)) = registry.rsplit_once('/')
        && let Some(chart) = known(chart)
    {
        return Some(new(chart, registry, version));
    }
    if let Some(chart) = known(source["chart"].text()) {
        return Some(Release {
            misspelt: url
                .starts_with("oci://")
                .then_some(source["repoURL"].origin),
            ..new(chart, url, version)
        });
    }

    let (folder, manifest) = (
        read.folder.as_ref()?,
        read.chart_file("Chart.yaml")?.value(),
    );
    let dependencies = manifest["dependencies"].items();
    let (dependency, chart) =
        (dependencies.iter()).find_map(|it| Some((it, known(it["name"].text())?)))?;
    let locked = read
        .chart_file("Chart.lock")
        .map(|it| it.value())
        .unwrap_or_default();
    let version = locked["dependencies"].named(chart)["version"].clone();
    let version = version.or(&dependency["version"]);
    let mut release = new(chart, dependency["repository"].text(), &version);
    if dependencies.len() > 1 {
        let reason = "its wrapper chart has several dependencies";
        release.obstacle = Some(Note::new(dependency.origin, reason));
    }
    let templates = RepoPath::join([&*folder.path, "templates"]);
    let is_object = |file: &Arc<File>| {
        RepoPath::is_within(&file.path, &templates)
            && !file.path.ends_with(".tpl")
            && !file.path.ends_with("NOTES.txt")
    };
    release.wrapper = Some(Wrapper {
        key: dependency["alias"].as_str().unwrap_or(chart).to_owned(),
        adds_objects: folder.inputs.iter().any(is_object),
        path: folder.path.clone(),
    });
    Some(release)
}

/// Argo CD's order, lowest first: value files, then inline values, then parameters.
fn add_values(source: &Source, release: &mut Release) -> Result<(), Note> {
    let (helm, files) = (&source.spec["helm"], &source.value_files);
    let own = source.chart_file("values.yaml");
    if let Some(note) = own
        .into_iter()
        .chain(&files.found)
        .find_map(|it| unreadable(it))
    {
        return Err(note);
    }
    if let Some(problem) = source.problems().next() {
        return Err(Note::new(problem.origin, &problem.message));
    }
    if let Some(entry) = files.unseen.iter().find(|it| **it != "values.yaml") {
        return Err(Note::new(
            entry.origin,
            "its values file is outside this repository",
        ));
    }
    if let Err(error) = inline_values(helm) {
        let cause = format!("the YAML in this string cannot be read: {error}");
        return Err(Note::new(helm["values"].origin.below(error.line), cause));
    }
    let defaults = own
        .map(|file| file.value())
        .unwrap_or_default()
        .or(release.values.clone());
    let mut values = source.values_over(defaults.clone());
    let mut result = Ok(());
    for parameter in helm["parameters"].items() {
        let name = parameter["name"].text();
        if parameter["value"].scalar_text().contains('$') && !name.contains("githubConfigSecret.") {
            let reason = "one of its parameters comes from Argo CD's environment";
            result = Err(Note::new(parameter.origin, reason));
        } else if set_parameter(&mut values, parameter).is_none() {
            let reason = "one of its parameters is not a plain path and value";
            result = Err(Note::new(parameter.origin, reason));
        }
    }

    let Some(wrapper) = &release.wrapper else {
        release.values = values;
        return result;
    };
    let is_foreign = |(key, value): &&(argosmith_model::Str, Value)| {
        *key != wrapper.key && defaults[key.as_str()] != *value
    };
    if let Some((key, value)) = values.entries().iter().find(is_foreign) {
        let reason = format!(
            "it sets `{key}` for its wrapper chart, outside `{}`",
            wrapper.key
        );
        result = Err(Note::new(value.origin, reason));
    }
    release
        .values
        .merge(&values[wrapper.key.as_str()].clone().or(Value::object([])));
    release.values.set("global", &values["global"]);
    result
}
