//! The upstream chart that an Application installs, and the values that reach it.

use argosmith_model::{Origin, Value};

use super::object::{scalar, sources};
use super::repo::{Repo, embedded, follow, inside};
use crate::commands::import::note::Note;

pub const POOL: &str = "gha-runner-scale-set";
pub const CONTROLLER: &str = "gha-runner-scale-set-controller";
pub const ARGOCD: &str = "argo-cd";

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

fn known(name: &str) -> Option<&'static str> {
    [POOL, CONTROLLER, ARGOCD]
        .into_iter()
        .find(|it| *it == name)
}

/// The release that `application` is, if it is one of a known chart.
pub fn release(repo: &Repo, application: &Value) -> Option<Release> {
    let all = sources(application);
    let (source, mut release) = all.iter().find_map(|it| Some((it, identify(repo, it)?)))?;
    let helm = &source["helm"];
    release.name = scalar(
        &helm["releaseName"]
            .clone()
            .or(&application["metadata"]["name"]),
    );
    if let Err(note) = add_values(repo, all, source, &mut release) {
        release.obstacle.get_or_insert(note);
    }
    let renders = |it: &&Value| !it["path"].is_null() || !it["chart"].is_null();
    if all.iter().filter(renders).count() > 1 {
        let reason = "it has another source beside the chart";
        release.obstacle = Some(Note::new(source.origin, reason));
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

fn identify(repo: &Repo, source: &Value) -> Option<Release> {
    let new = |chart, repository: &str, version: &Value| Release {
        chart,
        repository: (repository
            .trim_start_matches("oci://")
            .trim_end_matches('/'))
        .to_owned(),
        version: Value::from(scalar(version)).at(version.origin),
        name: String::new(),
        wrapper: None,
        values: Value::object([]).at(source.origin),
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

    let path = repo
        .folder_of(source)
        .filter(|_| source["plugin"].is_null())?;
    let manifest = repo.merged(&inside(&path, "Chart.yaml")).ok()?;
    let dependencies = manifest["dependencies"].items();
    let (dependency, chart) =
        (dependencies.iter()).find_map(|it| Some((it, known(it["name"].text())?)))?;
    let locked = repo
        .merged(&inside(&path, "Chart.lock"))
        .unwrap_or_default();
    let version = locked["dependencies"].named(chart)["version"].clone();
    let version = version.or(&dependency["version"]);
    let mut release = new(chart, dependency["repository"].text(), &version);
    if dependencies.len() > 1 {
        let reason = "its wrapper chart has several dependencies";
        release.obstacle = Some(Note::new(dependency.origin, reason));
    }
    let is_object = |file: &str| !file.ends_with(".tpl") && !file.ends_with("NOTES.txt");
    release.wrapper = Some(Wrapper {
        key: dependency["alias"].as_str().unwrap_or(chart).to_owned(),
        adds_objects: repo.under(&inside(&path, "templates")).any(is_object),
        path,
    });
    Some(release)
}

/// Argo CD's order, lowest first: value files, then inline values, then parameters.
fn add_values(
    repo: &Repo,
    all: &[Value],
    source: &Value,
    release: &mut Release,
) -> Result<(), Note> {
    let helm = &source["helm"];
    let defaults = (release.wrapper.as_ref()).map(|it| inside(&it.path, "values.yaml"));
    let defaults = match defaults.filter(|file| repo.has(file)) {
        Some(file) => repo.merged(&file)?,
        None => release.values.clone(),
    };
    let mut values = defaults.clone();
    for entry in helm["valueFiles"].items() {
        let unknown = |why: &str| Note::new(entry.origin, format!("its values file {why}"));
        let file = match (entry.text().strip_prefix('$'), &release.wrapper) {
            (Some(referred), _) => {
                let (name, path) = referred.split_once('/').unwrap_or_default();
                let holder = all.iter().find(|it| it["ref"] == name);
                let holder = holder.filter(|it| repo.is_at(it["repoURL"].text()));
                holder.and_then(|_| follow("", path))
            }
            (None, Some(wrapper)) => follow(&wrapper.path, entry.text()),
            (None, None) if *entry == "values.yaml" => continue,
            (None, None) => None,
        };
        match file.filter(|_| !entry.text().contains("://")) {
            Some(file) if repo.has(&file) => values.merge(&repo.merged(&file)?),
            Some(file) if file.contains(['*', '?', '[']) => return Err(unknown("is a pattern")),
            Some(_) if helm["ignoreMissingValueFiles"] == true => {}
            Some(file) => return Err(unknown(&format!("{file} does not exist"))),
            None => return Err(unknown("is outside this repository")),
        }
    }
    values.merge(&inline_values(helm)?.or(Value::object([])));
    let mut result = Ok(());
    for parameter in helm["parameters"].items() {
        let name = parameter["name"].text();
        if scalar(&parameter["value"]).contains('$') && !name.contains("githubConfigSecret.") {
            let reason = "one of its parameters comes from Argo CD's environment";
            result = Err(Note::new(parameter.origin, reason));
        } else if set(&mut values, parameter).is_none() {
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

/// `valuesObject`, or else `values`: Argo CD reads only one of them.
pub fn inline_values(helm: &Value) -> Result<Value, Note> {
    let mut values = helm["valuesObject"].clone();
    if values.is_null() {
        for document in embedded(&helm["values"])? {
            values.merge(&document);
        }
    }
    Ok(values)
}

/// Applies one parameter as `helm --set` does.
fn set(values: &mut Value, parameter: &Value) -> Option<()> {
    let text = scalar(&parameter["value"]);
    let is_number = text == "0" || !text.starts_with('0');
    let value = match (text.to_lowercase().as_str(), text.parse::<i64>()) {
        (list, _) if list.starts_with('{') => return None,
        _ if parameter["forceString"] == true => Value::from(&text),
        ("true", _) => true.into(),
        ("false", _) => false.into(),
        ("null", _) => Value::NULL,
        (_, Ok(number)) if is_number => number.into(),
        _ => Value::from(&text),
    };
    let mut slot = values;
    for step in parameter["name"].text().replace("\\.", "\0").split('.') {
        let mut parts = step.split('[');
        slot = slot.entry(&parts.next()?.replace('\0', "."));
        slot.origin = slot.origin.or(parameter.origin);
        for index in parts {
            let index: usize = index.strip_suffix(']')?.parse().ok()?;
            let items = slot.items_mut();
            if index == items.len() {
                items.push(Value::NULL);
            }
            slot = items.get_mut(index)?;
        }
    }
    *slot = value.at(parameter.origin);
    Some(())
}
