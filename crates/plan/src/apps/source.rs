//! An app's sources, as an Application has them.

use argosmith_argocd::same_repo;
use argosmith_model::apps::{
    App, DirectorySource, FromGit, HelmSource, KustomizeSource, PluginSource, Source,
};
use argosmith_model::{Field, List, Owner, RepoPath, Text, Value, object};

use super::plugin_name;
use crate::clusters::PlannedInstance;
use crate::{Content, Plan};

/// A folder in Git.
pub(super) struct Folder {
    repo: Value,
    revision: Value,
    /// From the repository's root.
    pub path: Value,
    /// Whether it is in the repository and at the revision that hold `manifests/`.
    pub is_here: bool,
}

impl Folder {
    fn new(instance: &PlannedInstance, repo: Value, revision: Value, path: Value) -> Folder {
        // For a source, `from_git` means what leaving the field out does.
        let written = |value: Value, from_git: &str| {
            if value == from_git {
                Value::NULL
            } else {
                value
            }
        };
        let (repo, revision) = (
            written(repo, FromGit::REPO),
            written(revision, FromGit::REVISION),
        );
        let is_own_repo = repo
            .as_str()
            .is_none_or(|repo| same_repo(repo, instance.repo.text()));
        let from_root = |path| match is_own_repo {
            true => instance.source_path(path),
            false => RepoPath::join([path]),
        };
        let revision = revision.or(if is_own_repo {
            instance.revision.clone()
        } else {
            Value::from("HEAD").at(repo.origin)
        });
        Folder {
            is_here: is_own_repo && revision == instance.revision,
            path: Value::from(path.as_str().map(from_root)).at(path.origin),
            repo: repo.or(&instance.repo),
            revision,
        }
    }

    /// Where a source is; none for a published chart.
    pub fn of(instance: &PlannedInstance, source: &Source) -> Option<Folder> {
        let (repo, revision, path) = match source {
            Source::Helm(helm) if !helm.path.is_set() || helm.chart.is_set() => return None,
            Source::Helm(one) => (one.repo.value(), one.revision.value(), one.path.value()),
            Source::Kustomize(one) => (one.repo.value(), one.revision.value(), one.path.value()),
            Source::Directory(one) => (one.repo.value(), one.revision.value(), one.path.value()),
            Source::Plugin(one) => (one.repo.value(), one.revision.value(), one.path.value()),
            Source::Ref(one) => (one.repo.value(), one.revision.value(), Value::NULL),
        };
        Some(Folder::new(instance, repo, revision, path))
    }

    fn source(&self) -> Value {
        object! { "repoURL": &self.repo, "targetRevision": &self.revision, "path": &self.path }
    }
}

/// An app's `source`, then its `sources`.
pub fn all(app: &App) -> impl Iterator<Item = &Source> {
    app.source
        .get()
        .into_iter()
        .chain(app.sources.items().iter().map(|source| &source.value))
}

/// The source for a folder under `manifests/`.
pub(super) fn generated(instance: &PlannedInstance, folder: &str) -> Value {
    object! { "repoURL": &instance.repo, "targetRevision": &instance.revision, "path": instance.repo_path(folder) }
}

impl Plan {
    /// The Application's form of `sources`, which are some or all of the app's.
    ///
    /// Values go in a file at `values_path`, under `manifests/`; without one, in the Application.
    pub(crate) fn sources<'a>(
        &mut self,
        owner: &Owner,
        app: &'a App,
        sources: impl Iterator<Item = &'a Source>,
        instance: &PlannedInstance,
        values_path: Option<&str>,
    ) -> Vec<Value> {
        let takes_the_name = |source: &Source| {
            let mut patches = source.patch().into_iter().flat_map(Field::patches);
            matches!(source, Source::Ref(git) if git.name.text() == "values")
                || patches.any(|patch| patch["ref"] == "values")
        };
        let values_ref = if all(app).any(takes_the_name) {
            "generated-values"
        } else {
            "values"
        };
        let (mut lowered, mut charts, mut needs_ref) = (Vec::new(), 0, false);
        for source in sources {
            let folder = Folder::of(instance, source);
            let mut one = folder.as_ref().map_or(Value::NULL, Folder::source);
            match source {
                Source::Helm(chart) => {
                    let mut helm = helm(app, chart);
                    let values = self.helm_values(owner, app, chart);
                    // Argo CD refuses two revisions of one repository in an Application.
                    let is_other_revision = folder.as_ref().is_some_and(|folder| {
                        !folder.is_here && same_repo(folder.repo.text(), instance.repo.text())
                    });
                    charts += 1;
                    match values_path.filter(|_| {
                        !values.is_null() && !chart.inline_values.is(false) && !is_other_revision
                    }) {
                        None => helm.set("valuesObject", values),
                        Some(path) => {
                            let path = if charts == 1 {
                                path.into()
                            } else {
                                format!("{}.{charts}.yaml", path.trim_end_matches(".yaml"))
                            };
                            let is_here = folder.as_ref().is_some_and(|folder| folder.is_here);
                            let root = if is_here {
                                String::new()
                            } else {
                                format!("${values_ref}")
                            };
                            needs_ref |= !is_here;
                            helm.entry("valueFiles")
                                .items_mut()
                                .push(format!("{root}/{}", instance.repo_path(&path)).into());
                            self.emit(path, owner, Content::Yaml(vec![values]));
                        }
                    }
                    one = one.or(published(chart));
                    one.set("helm", helm);
                }
                Source::Kustomize(source) => one.set("kustomize", kustomize(source).non_empty()),
                Source::Directory(source) => one.set("directory", directory(source).non_empty()),
                Source::Plugin(source) => one.set("plugin", plugin(instance, source)),
                Source::Ref(git) => one.set("ref", &git.name),
            }
            if let Some(patch) = source.patch() {
                patch.apply(&mut one);
            }
            lowered.push(one.at(source.origin()));
        }
        if needs_ref {
            let mut source = instance.values_source();
            source.set("ref", values_ref);
            lowered.push(source);
        }
        lowered
    }
}

/// How a chart's fields fail to make up one of its two forms.
pub enum Unlocated {
    /// It has a `path`, and a published name or version.
    Both,
    /// It has no `path`, and lacks this field.
    Lacks(&'static str),
    /// It is published, and has a `revision`.
    Revision,
}

/// Why a chart cannot be fetched, if so.
pub fn unlocated(chart: &HelmSource) -> Option<Unlocated> {
    if chart.path.is_set() {
        return (chart.chart.is_set() || chart.version.is_set()).then_some(Unlocated::Both);
    }
    let published = [
        ("repo", chart.repo.is_set()),
        ("chart", chart.chart.is_set()),
        ("version", chart.version.is_set()),
    ];
    match published.into_iter().find(|(_, is_set)| !is_set) {
        Some((field, _)) => Some(Unlocated::Lacks(field)),
        None => chart.revision.is_set().then_some(Unlocated::Revision),
    }
}

/// The first part of a plugin's parameter that is not a string.
pub fn non_string(parameter: &Value) -> Option<&Value> {
    let entries = parameter.entries().iter().map(|(_, child)| child);
    let scalar = Some(parameter).filter(|it| !it.is_list() && !it.is_map());
    let mut leaves = parameter.items().iter().chain(entries).chain(scalar);
    leaves.find(|leaf| leaf.as_str().is_none())
}

fn plugin(instance: &PlannedInstance, source: &PluginSource) -> Value {
    let declared = instance
        .argocd
        .plugins
        .items()
        .iter()
        .find(|plugin| plugin.name.text() == source.name.text());
    let name = declared.map_or_else(
        || source.name.value(),
        |plugin| Value::from(plugin_name(plugin)).at(source.name.origin()),
    );
    let mut parameters = Vec::new();
    for (key, value) in source.parameters.value().entries() {
        let form = if value.is_list() {
            "array"
        } else if value.is_map() {
            "map"
        } else {
            "string"
        };
        if non_string(value).is_none() {
            parameters.push(Value::map([("name", &key.into()), (form, value)]));
        }
    }
    object! { "name": name, "env": pairs(&source.env.value()), "parameters": Value::from(parameters).non_empty() }
}

/// Argo CD cannot find a `chart` under an `oci://` address, and takes one without a scheme for OCI.
fn published(chart: &HelmSource) -> Value {
    let repo = chart.repo.get().map(|repo| {
        repo.strip_prefix("oci://")
            .map_or(repo.as_str(), |path| path.trim_end_matches('/'))
    });
    object! {
        "repoURL": Value::from(repo).at(chart.repo.origin()),
        "chart": &chart.chart,
        "targetRevision": &chart.version,
    }
}

fn helm(app: &App, chart: &HelmSource) -> Value {
    object! {
        // Otherwise the release would take the Application's name, which has the cluster's in it.
        "releaseName": chart.release_name.value().or(&app.name),
        "valueFiles": chart.value_files.value().non_empty(),
        "parameters": pairs(&chart.parameters.value()),
        "skipCrds": flag(&chart.skip_crds),
        "skipSchemaValidation": flag(&chart.skip_schema_validation),
        "passCredentials": flag(&chart.pass_credentials),
    }
}

pub(super) fn kustomize(source: &KustomizeSource) -> Value {
    let images = source
        .images
        .entries()
        .map(|(old, new)| Value::from(format!("{}={}", old.value, new.value)).at(new.origin));
    let replicas = source
        .replicas
        .entries()
        .map(|(name, count)| object! { "name": name, "count": count });
    let patches = source
        .patches
        .items()
        .iter()
        .map(|patch| object! { "patch": argosmith_yaml::write(patch.value.value()) });
    object! {
        "namespace": &source.namespace,
        "namePrefix": &source.name_prefix,
        "nameSuffix": &source.name_suffix,
        "images": Value::list(images).non_empty(),
        "replicas": Value::list(replicas).non_empty(),
        "commonLabels": source.common_labels.value().non_empty(),
        "commonAnnotations": source.common_annotations.value().non_empty(),
        "components": source.components.value().non_empty(),
        "patches": Value::list(patches).non_empty(),
    }
}

fn directory(source: &DirectorySource) -> Value {
    let glob = |field: &Field<List<Text>>| match field.items() {
        [] => Value::NULL,
        [only] => only.into(),
        several => {
            let globs: Vec<&str> = several.iter().map(|glob| glob.as_str()).collect();
            Value::from(format!("{{{}}}", globs.join(","))).at(field.origin())
        }
    };
    object! { "recurse": flag(&source.recurse), "include": glob(&source.include), "exclude": glob(&source.exclude) }
}

/// Argo CD drops a `false` when it saves an Application, which would leave the root out of sync.
fn flag(field: &Field<bool>) -> Value {
    Value::from(field.is(false).then_some(true)).at(field.origin())
}

/// A map as a list of names and values.
pub(super) fn pairs(map: &Value) -> Value {
    Value::list(
        map.entries()
            .iter()
            .map(|(name, value)| object! { "name": name, "value": value }),
    )
    .non_empty()
}
