//! The upstream chart that an Application installs, and the values that reach it.

use std::sync::Arc;

use argosmith_argocd::{Chart, File, Source, sources};
use argosmith_model::{Origin, RepoPath, Value};
pub use argosmith_plan::arc::{CONTROLLER_CHART as CONTROLLER, POOL_CHART as POOL};
pub use argosmith_plan::settings::CHART as ARGOCD;

use super::repo::Repo;
use crate::commands::import::canonical::first_null;
use crate::commands::import::note::Note;
use crate::commands::import::target::Target;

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
    let (source, (chart, mut release)) = all.iter().find_map(|it| Some((it, identify(it)?)))?;
    let helm = &source.spec["helm"];
    release.name = helm["releaseName"]
        .clone()
        .or(&application["metadata"]["name"])
        .scalar_text();
    if let Err(note) = add_values(source, &chart, &mut release) {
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
    // A pool's chart has no CRDs, tests or schema.
    let idle: &[&str] = match (release.chart, &release.wrapper) {
        (POOL, None) => &["skipCrds", "skipTests", "skipSchemaValidation"],
        _ => &[],
    };
    let is_extra = |(key, value): &&(_, Value)| {
        !understood.iter().chain(idle).any(|it| key == it) && *value != false && !value.is_null()
    };
    if let Some((key, value)) = helm.entries().iter().find(is_extra) {
        release.obstacle = Some(Note::new(value.origin, format!("it sets `helm.{key}`")));
    }
    Some(release)
}

fn identify(source: &Source) -> Option<(Chart, Release)> {
    let charts = source.charts();
    let (chart, name) = charts.iter().find_map(|it| Some((it, known(&it.name)?)))?;
    let url = &source.spec["repoURL"];
    let is_misspelt = url.text().starts_with("oci://")
        && source.published_chart().is_some()
        && RepoPath::name(url.text().trim_end_matches('/')) != name;
    let wrapper = source.folder.as_ref().map(|folder| {
        let templates = RepoPath::join([&*folder.path, "templates"]);
        let is_object = |file: &Arc<File>| {
            RepoPath::is_within(&file.path, &templates)
                && !file.path.ends_with(".tpl")
                && !file.path.ends_with("NOTES.txt")
        };
        Wrapper {
            adds_objects: folder.inputs.iter().any(is_object),
            path: folder.path.clone(),
        }
    });
    let several = "its wrapper chart has several dependencies";
    let release = Release {
        chart: name,
        repository: chart.repository.clone(),
        version: chart.version.clone(),
        name: String::new(),
        wrapper,
        values: Value::NULL,
        further: Vec::new(),
        obstacle: (charts.len() > 1).then(|| Note::new(chart.dependency.origin, several)),
        misspelt: is_misspelt.then_some(url.origin),
    };
    Some((chart.clone(), release))
}

fn add_values(source: &Source, chart: &Chart, release: &mut Release) -> Result<(), Note> {
    let (values, doubt) = source.values();
    release.values = chart.values(&values);
    if let Some((origin, cause)) = doubt {
        return Err(Note::new(origin, cause));
    }
    let Some(own) = chart.key() else {
        return Ok(());
    };
    let defaults = source.chart_file("values.yaml").map(|file| file.value());
    let defaults = defaults.unwrap_or_default();
    let mut entries = values.entries().iter();
    match entries.find(|(key, value)| *key != own && defaults[key.as_str()] != *value) {
        Some((key, value)) => {
            let reason = format!("it sets `{key}` for its wrapper chart, outside `{own}`");
            Err(Note::new(value.origin, reason))
        }
        None => Ok(()),
    }
}
