//! Looks through the kustomizations and charts in the fleet's own repository, for argocd-cm, for
//! excluded kinds and for the stores of External Secrets.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use argosmith_model::{Origin, RepoPath, Value, object};

use super::{Filter, objects};
use crate::apps::KUSTOMIZATION_FILES;
use crate::sets::{is_own_repo, sources};
use crate::{Application, Files, Plan, Via};

/// The objects that Applications are known to deploy. Those that concern no setting may be missing,
/// and a Kustomize patch or generator stands as the object that it changes or makes.
pub fn deployed(plan: &Plan) -> impl Iterator<Item = (&Application, &Value)> {
    let plain = plan
        .sets
        .manifests
        .iter()
        .flat_map(|(index, folders)| folders.iter().map(move |objects| (*index, objects)));
    let built = plan
        .settings
        .built
        .iter()
        .map(|(index, objects)| (*index, objects));
    plain.chain(built).flat_map(move |(index, objects)| {
        objects
            .iter()
            .map(move |object| (&plan.applications[index], object))
    })
}

pub(crate) fn finish(plan: &mut Plan) {
    let mut cache: HashMap<_, Arc<[Value]>> = HashMap::new();
    for (index, application) in plan
        .applications
        .iter()
        .enumerate()
        .filter(|(_, one)| one.via != Via::Bootstrap)
    {
        let instance = &application.instance;
        let Some(settings) = plan.settings.instances.get(&instance.name) else {
            continue;
        };
        for source in sources(&application.object) {
            let Some(path) = source["path"].as_str() else {
                continue;
            };
            let mut search = Search {
                files: &*plan.files,
                filter: &settings.filter,
                named_by: source["path"].origin,
                seen: HashSet::new(),
            };
            let mut found = vec![Arc::from(
                search.patches(&source["kustomize"]["patches"], "."),
            )];
            let is_built = source["plugin"].is_null() && source["directory"].is_null();
            if is_built
                && is_own_repo(
                    instance,
                    source["repoURL"].text(),
                    source["targetRevision"].text(),
                )
            {
                let key = (&instance.name, search.named_by, path);
                found.push(
                    cache
                        .entry(key)
                        .or_insert_with(|| search.source(&instance.local_path(path)).into())
                        .clone(),
                );
            }
            plan.settings.built.extend(
                found
                    .into_iter()
                    .filter(|objects| !objects.is_empty())
                    .map(|objects| (index, objects)),
            );
        }
    }
}

/// What cannot be read or parsed is passed over: it is for other rules, or for Argo CD, to report.
struct Search<'a> {
    files: &'a dyn Files,
    filter: &'a Filter,
    named_by: Origin,
    seen: HashSet<String>,
}

impl Search<'_> {
    fn source(&mut self, folder: &str) -> Vec<Value> {
        // `generate` checks what it writes there, and reading that would make each build depend on the last.
        if folder.split('/').next() == Some("manifests") {
            return Vec::new();
        }
        if self
            .files
            .list(folder)
            .unwrap_or_default()
            .iter()
            .any(|entry| entry.name == "Chart.yaml")
        {
            self.templates(&RepoPath::join([folder, "templates"]))
        } else {
            self.kustomization(folder)
        }
    }

    /// The templates of a chart that are plain YAML.
    fn templates(&self, folder: &str) -> Vec<Value> {
        let read = |entry: crate::FolderEntry| {
            let path = RepoPath::join([folder, &entry.name]);
            if entry.is_folder {
                self.templates(&path)
            } else {
                self.file(&path)
            }
        };
        self.files
            .list(folder)
            .unwrap_or_default()
            .into_iter()
            .flat_map(read)
            .collect()
    }

    fn file(&self, path: &str) -> Vec<Value> {
        let text = self.files.read(path).unwrap_or_default();
        if !["argocd-cm", "SecretStore"]
            .iter()
            .any(|word| text.contains(word))
            && !self.filter.could_exclude(&text)
        {
            return Vec::new();
        }
        objects(&argosmith_yaml::read_located(&text, path, self.named_by).unwrap_or_default())
    }

    fn kustomization(&mut self, folder: &str) -> Vec<Value> {
        let entries = self.files.list(folder).unwrap_or_default();
        let entry = entries
            .iter()
            .find(|entry| KUSTOMIZATION_FILES.contains(&entry.name.as_str()));
        let Some(entry) = entry.filter(|_| self.seen.insert(folder.into())) else {
            return Vec::new();
        };
        let path = RepoPath::join([folder, &entry.name]);
        let documents = argosmith_yaml::read_located(
            &self.files.read(&path).unwrap_or_default(),
            &path,
            self.named_by,
        );
        let kustomization = documents.unwrap_or_default().pop().unwrap_or_default();

        let mut found = Vec::new();
        for part in ["resources", "bases", "components"]
            .iter()
            .flat_map(|field| kustomization[*field].items())
        {
            if !part.text().contains(':') {
                let path = RepoPath::join([folder, part.text()]);
                found.extend(self.file(&path));
                found.extend(self.kustomization(&path));
            }
        }
        for field in ["patches", "patchesStrategicMerge", "patchesJson6902"] {
            found.extend(self.patches(&kustomization[field], folder));
        }
        found.extend(
            kustomization["configMapGenerator"]
                .items()
                .iter()
                .map(config_map),
        );
        if !kustomization["namespace"].is_null() {
            found.iter_mut().for_each(|object| {
                object
                    .entry("metadata")
                    .set("namespace", &kustomization["namespace"])
            });
        }
        found
    }

    /// The ConfigMaps that Kustomize patches change.
    fn patches(&self, patches: &Value, folder: &str) -> Vec<Value> {
        let mut found = Vec::new();
        for patch in patches.items() {
            let (target, body) = (
                &patch["target"],
                patch["patch"].clone().or(&patch["path"]).or(patch),
            );
            if !target.is_null() {
                found.extend(
                    (target["kind"].is_null() || target["kind"] == "ConfigMap")
                        .then(|| config_map(target)),
                );
            } else if body.text().contains(':') {
                for mut object in argosmith_yaml::read(body.text()).unwrap_or_default() {
                    object.entry("metadata").entry("name").origin = body.origin;
                    found.push(object);
                }
            } else {
                found.extend(self.file(&RepoPath::join([folder, body.text()])));
            }
        }
        found.retain(|object| object["kind"] == "ConfigMap");
        found
    }
}

fn config_map(named: &Value) -> Value {
    object! { "apiVersion": "v1", "kind": "ConfigMap", "metadata": object! { "name": &named["name"], "namespace": &named["namespace"] } }
}
