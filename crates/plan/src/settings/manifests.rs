//! Looks through the kustomizations and charts in the fleet's own repository, for argocd-cm, for
//! excluded kinds and for the stores of External Secrets.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use argosmith_argocd::object::unlisted;
use argosmith_argocd::{Application, File, Folder, Kustomization, Part, Tool};
use argosmith_model::{RepoPath, Value, object};

use super::Filter;
use crate::Plan;

/// The objects that Applications are known to deploy. Those that concern no setting may be missing,
/// and a Kustomize patch or generator stands as the object that it changes or makes.
pub fn deployed(plan: &Plan) -> impl Iterator<Item = (&Application, &Value)> {
    let applications = &plan.deployment.applications;
    let plain = (applications.iter()).flat_map(|one| one.objects().map(move |it| (one, it)));
    let built = (plan.settings.built.iter())
        .flat_map(|(index, objects)| objects.iter().map(|it| (&applications[*index], it)));
    plain.chain(built)
}

pub(crate) fn finish(plan: &mut Plan) {
    let mut cache: HashMap<_, Arc<[Value]>> = HashMap::new();
    for (index, application) in plan.deployment.applications.iter().enumerate() {
        let name = &application.instance.name;
        let (Some(settings), Some(instance)) =
            (plan.settings.instances.get(name), plan.instances.get(name))
        else {
            continue;
        };
        for source in &application.sources {
            let mut search = Search {
                inputs: source.folder.as_ref().map_or(&[], |folder| &folder.inputs),
                filter: &settings.filter,
                seen: HashSet::new(),
            };
            let patches = &source.spec["kustomize"]["patches"];
            let patched = Arc::from(search.patches(patches, source.spec["path"].text()));
            // Argo CD's own kustomization is the one that may change argocd-cm.
            let is_generated =
                |it: &&Arc<Folder>| instance.local_path(&it.path).starts_with("manifests/");
            let built = source
                .folder
                .as_ref()
                .filter(|it| !is_generated(it))
                .map(|folder| {
                    let known = cache.entry((name, Arc::as_ptr(folder)));
                    known
                        .or_insert_with(|| search.folder(folder).into())
                        .clone()
                });
            let found = built
                .into_iter()
                .chain([patched])
                .filter(|it| !it.is_empty());
            (plan.settings.built).extend(found.map(|objects| (index, objects)));
        }
    }
}

/// What cannot be read or parsed is passed over: it is for other rules, or for Argo CD, to report.
struct Search<'a> {
    inputs: &'a [Arc<File>],
    filter: &'a Filter,
    seen: HashSet<String>,
}

impl Search<'_> {
    fn folder(&mut self, folder: &Folder) -> Vec<Value> {
        if let Some(kustomization) = &folder.kustomization {
            return self.kustomization(kustomization);
        }
        // Those templates of a chart that are plain YAML.
        let templates = RepoPath::prefix(&RepoPath::join([folder.path.as_str(), "templates"]));
        let files = self.inputs.iter().filter(|_| folder.tool == Tool::Helm);
        let files = files.filter(|file| file.path.starts_with(&templates));
        files.flat_map(|file| self.file(file)).collect()
    }

    fn file(&self, file: &File) -> Vec<Value> {
        let text = file.text().unwrap_or_default();
        let words = ["argocd-cm", "SecretStore"];
        match words.iter().any(|word| text.contains(word)) || self.filter.could_exclude(text) {
            true => {
                let documents = file.documents().unwrap_or_default();
                documents.iter().flat_map(unlisted).cloned().collect()
            }
            false => Vec::new(),
        }
    }

    fn kustomization(&mut self, kustomization: &Kustomization) -> Vec<Value> {
        let (body, mut found) = (&kustomization.body, Vec::new());
        if !self.seen.insert(kustomization.folder.clone()) {
            return found;
        }
        for part in &kustomization.parts {
            match part {
                Part::File(manifest) => found.extend(self.file(&manifest.file)),
                Part::Base(inner) | Part::Component(inner) => {
                    found.extend(self.kustomization(inner))
                }
                Part::Unseen => {}
            }
        }
        for field in ["patches", "patchesStrategicMerge", "patchesJson6902"] {
            found.extend(self.patches(&body[field], &kustomization.folder));
        }
        found.extend(body["configMapGenerator"].items().iter().map(config_map));
        for object in &mut found {
            object
                .entry("metadata")
                .set("namespace", &body["namespace"]);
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
                let path = RepoPath::join([folder, body.text()]);
                let file = self.inputs.iter().filter(|file| file.path == path);
                found.extend(file.flat_map(|file| self.file(file)));
            }
        }
        found.retain(|object| object["kind"] == "ConfigMap");
        found
    }
}

fn config_map(named: &Value) -> Value {
    object! { "apiVersion": "v1", "kind": "ConfigMap", "metadata": object! { "name": &named["name"], "namespace": &named["namespace"] } }
}
