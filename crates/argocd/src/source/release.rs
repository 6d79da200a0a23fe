//! The published charts that a source installs, and the values that reach each.

use std::collections::HashSet;

use argosmith_model::{Origin, RepoPath, Value, object};

use super::{Kustomization, Part, Source, inline_values, set_parameter};
use crate::{Application, File};

/// A chart of a Helm repository or an OCI registry.
#[derive(Clone)]
pub struct Chart {
    /// Its name.
    pub name: String,
    /// The repository; for OCI, the registry's path without a scheme.
    pub repository: String,
    /// Its version or range, as text.
    pub version: Value,
    /// Its entry in the `dependencies` of a wrapper chart, or null.
    pub dependency: Value,
}

/// Why the values of a chart may be others than those that were read, and where that shows.
pub type Doubt = (Origin, String);

/// One installation of a published chart.
pub struct HelmRelease {
    /// The chart.
    pub chart: Chart,
    /// The name of the release.
    pub name: Value,
    /// Its namespace.
    pub namespace: Value,
    /// Its values, without the chart's own defaults.
    pub values: Result<Value, Doubt>,
}

impl Chart {
    fn new(name: &str, repository: &str, version: &Value) -> Chart {
        let repository = repository.trim_start_matches("oci://");
        Chart {
            name: name.into(),
            repository: repository.trim_end_matches('/').into(),
            version: Value::from(version.scalar_text()).at(version.origin),
            dependency: Value::NULL,
        }
    }

    /// The key under which a wrapper chart has its values.
    pub fn key(&self) -> Option<&str> {
        (self.dependency["alias"].as_str()).or(self.dependency["name"].as_str())
    }

    /// Its share of the values of its source.
    pub fn values(&self, all: &Value) -> Value {
        let Some(key) = self.key() else {
            return all.clone();
        };
        let mut own = all[key].clone().or(object! {}.at(all.origin));
        if own.is_map() {
            own.set("global", &all["global"]);
        }
        own
    }

    /// As `processDependencyConditions` has it: the first condition that is set outranks the tags.
    fn is_enabled(&self, all: &Value) -> bool {
        let at = |path: &str| path.trim().split('.').fold(all, |it, key| &it[key]);
        let mut conditions = self.dependency["condition"].text().split(',');
        let tags = self.dependency["tags"].items().iter();
        let by_tags = tags
            .filter_map(|tag| all["tags"][tag.text()].as_bool())
            .max();
        (conditions.find_map(|path| at(path).as_bool()))
            .or(by_tags)
            .unwrap_or(true)
    }
}

impl Source {
    /// The published chart that it is, or those that its own chart depends on.
    pub fn charts(&self) -> Vec<Chart> {
        if let Some(name) = self.published_chart() {
            let url = self.spec["repoURL"].text().trim_end_matches('/');
            let repository = match self.spec["chart"].text() {
                "" => RepoPath::parent(url),
                _ if url.starts_with("oci://") && RepoPath::name(url) == name => {
                    RepoPath::parent(url)
                }
                _ => url,
            };
            return vec![Chart::new(name, repository, &self.spec["targetRevision"])];
        }
        let read = |name| self.chart_file(name).map(|it| it.value());
        let Some(manifest) = read("Chart.yaml") else {
            return Vec::new();
        };
        let lock = read("Chart.lock").unwrap_or_default();
        let chart = |dependency: &Value| {
            let name = dependency["name"].text();
            let locked = lock["dependencies"].named(name)["version"].clone();
            let version = locked.or(&dependency["version"]);
            Chart {
                dependency: dependency.clone(),
                ..Chart::new(name, dependency["repository"].text(), &version)
            }
        };
        manifest["dependencies"].items().iter().map(chart).collect()
    }

    /// Its values in Argo CD's order, lowest first: its own chart's, value files, inline values and
    /// parameters.
    pub fn values(&self) -> (Value, Option<Doubt>) {
        let (helm, own) = (&self.spec["helm"], self.chart_file("values.yaml"));
        let defaults = own.map(|file| file.value()).unwrap_or_default();
        let mut values = self.values_over(defaults.or(object! {}.at(self.spec.origin)));
        let mut files = own.into_iter().chain(&self.value_files.found);
        let mut doubts = Vec::from_iter(files.find_map(|file| unreadable(file)));
        doubts.extend(self.problems().map(|it| (it.origin, it.message.clone())));
        let mut doubt = |value: &Value, cause: &str| doubts.push((value.origin, cause.into()));
        for entry in (self.value_files.unseen.iter()).filter(|it| **it != "values.yaml") {
            doubt(entry, "its values file is outside this repository");
        }
        if let Err(error) = inline_values(helm) {
            let cause = format!("the YAML in this string cannot be read: {error}");
            doubt(
                &Value::NULL.at(helm["values"].origin.below(error.line)),
                &cause,
            );
        }
        for parameter in helm["parameters"].items() {
            // No rule reads what a credential is.
            if parameter["value"].scalar_text().contains('$')
                && !parameter["name"].text().contains("githubConfigSecret.")
            {
                let cause = "one of its parameters comes from Argo CD's environment";
                doubt(parameter, cause);
            } else if set_parameter(&mut values, parameter).is_none() {
                let cause = "one of its parameters is not a plain path and value";
                doubt(parameter, cause);
            }
        }
        for parameter in helm["fileParameters"].items() {
            doubt(parameter, "it sets `helm.fileParameters`");
        }
        if self.spec["plugin"].is_map() {
            doubt(&self.spec["plugin"], "a plugin renders it");
        }
        (values, doubts.into_iter().next())
    }
}

impl Application {
    /// The releases of the chart `name` that one of its sources installs, through Kustomize too.
    ///
    /// `made` are words for the chart's objects that matter. A kustomization that has one of them
    /// may change those.
    pub fn releases(&self, source: &Source, name: &str, made: &[&str]) -> Vec<HelmRelease> {
        let namespace = &self.destination()["namespace"];
        if let Some(top) = source
            .folder
            .as_ref()
            .and_then(|it| it.kustomization.as_ref())
        {
            return Inflation { source, name, made }.releases(top, namespace);
        }
        let mut releases = Vec::new();
        for chart in source.charts().into_iter().filter(|it| it.name == name) {
            let (all, doubt) = source.values();
            let given =
                Some(&source.spec["helm"]["releaseName"]).filter(|it| !it.text().is_empty());
            if chart.is_enabled(&all) {
                releases.push(HelmRelease {
                    name: given.unwrap_or(self.name()).clone(),
                    namespace: source.spec["helm"]["namespace"].clone().or(namespace),
                    values: doubt.map_or_else(|| Ok(chart.values(&all)), Err),
                    chart,
                });
            }
        }
        releases
    }
}

/// Looks through the `helmCharts` of a source's kustomizations.
struct Inflation<'a> {
    source: &'a Source,
    name: &'a str,
    made: &'a [&'a str],
}

impl Inflation<'_> {
    fn releases(&self, top: &Kustomization, default: &Value) -> Vec<HelmRelease> {
        let (mut releases, mut met) = (Vec::new(), HashSet::new());
        // Each with the `namespace` of those further out.
        let mut pending = vec![(top, self.source.spec["kustomize"]["namespace"].clone())];
        while let Some((one, imposed)) = pending.pop() {
            if !met.insert(&one.path) {
                continue;
            }
            let imposed = imposed.or(&one.body["namespace"]);
            let entries = one.body["helmCharts"].items().iter();
            for entry in entries.filter(|it| it["name"] == self.name) {
                releases.push(HelmRelease {
                    chart: Chart::new(self.name, entry["repo"].text(), &entry["version"]),
                    name: entry["releaseName"].clone(),
                    namespace: imposed.clone().or(&entry["namespace"]).or(default),
                    values: self.values(one, entry),
                });
            }
            for part in &one.parts {
                if let Part::Base(inner) | Part::Component(inner) = part {
                    pending.push((inner, imposed.clone()));
                }
            }
        }
        releases
    }

    fn values(&self, one: &Kustomization, entry: &Value) -> Result<Value, Doubt> {
        let doubt = |cause: &str| (entry.origin, cause.to_owned());
        let named = [&entry["valuesFile"]]
            .into_iter()
            .filter(|it| !it.is_null());
        let mut paths = Vec::new();
        let mut values = object! {}.at(entry.origin);
        let mut add = |name: &Value, values: &mut Value| {
            let path = RepoPath::resolve(&one.folder, name.text());
            let file = (self.source.inputs()).find(|it| Some(&it.path) == path.as_ref());
            let file = file.ok_or_else(|| doubt("its values file is outside this repository"))?;
            unreadable(file).map_or(Ok(()), Err)?;
            values.merge(&file.value().or(object! {}));
            paths.push(&file.path);
            Ok::<_, Doubt>(())
        };
        for name in named {
            add(name, &mut values)?;
        }
        values.merge(&entry["valuesInline"].clone().or(object! {}));
        for name in entry["additionalValuesFiles"].items() {
            add(name, &mut values)?;
        }
        let mut others = self.source.inputs().filter(|it| !paths.contains(&&it.path));
        let options = self.source.spec["kustomize"].to_string();
        let is_changed = |word: &&str| options.contains(word);
        if others.any(|file| self.made.iter().any(|word| file.mentions(word)))
            || self.made.iter().any(is_changed)
            || !matches!(entry["valuesMerge"].text(), "" | "override")
        {
            return Err(doubt("Kustomize may change what the chart makes"));
        }
        match entry["releaseName"].is_null() {
            true => Err(doubt("its release has no name")),
            false => Ok(values),
        }
    }
}

fn unreadable(file: &File) -> Option<Doubt> {
    let error = file.documents().err()?;
    Some((file.line(error.line), format!("cannot be read: {error}")))
}
