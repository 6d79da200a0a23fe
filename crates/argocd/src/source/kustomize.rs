//! What Kustomize would read of a folder (`util/kustomize`, and Kustomize's `KustTarget`).

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use argosmith_model::{Origin, RepoPath, Value};

use super::{KUSTOMIZATION_FILES, Manifest, helm};
use crate::repository::{Checkout, File, Found};
use crate::{Problem, ProblemKind};

/// The fields, besides those that list resources, in which a string may name a file.
const WITH_FILES: [&str; 13] = [
    "configMapGenerator",
    "configurations",
    "crds",
    "generators",
    "helmCharts",
    "openapi",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "replacements",
    "secretGenerator",
    "transformers",
    "validators",
];

/// The deepest that bases may lie in each other.
const MAX_DEPTH: usize = 32;

/// A kustomization file, with what it lists.
pub struct Kustomization {
    /// The folder that holds it.
    pub folder: String,
    /// Its path.
    pub path: String,
    /// What it says.
    pub body: Value,
    /// Its resources and then its components, in their order.
    pub parts: Vec<Part>,
}

/// One entry of `resources`, `bases` or `components`.
pub enum Part {
    /// A file of objects.
    File(Arc<Manifest>),
    /// A folder whose changes hold for its own objects.
    Base(Arc<Kustomization>),
    /// A folder whose changes hold for all that its parent has gathered.
    Component(Arc<Kustomization>),
    /// Something remote, missing or unreadable.
    Unseen,
}

/// A kustomization, and all that was met below it.
#[derive(Default)]
pub struct Kustomized {
    /// None if its file is missing or unreadable.
    pub top: Option<Arc<Kustomization>>,
    /// The files of objects at any depth, before any patch.
    pub resources: Vec<Arc<Manifest>>,
    /// Every file that Kustomize would open, by path.
    pub inputs: BTreeMap<String, Arc<File>>,
    /// Why Kustomize would fail.
    pub problems: Vec<Problem>,
}

impl Kustomized {
    /// Reads the kustomization in `folder`, as the source with this `kustomize` block changes it.
    pub fn read(checkout: &Checkout, folder: &str, options: &Value, named_by: Origin) -> Self {
        let mut walk = Walk {
            checkout,
            named_by,
            done: HashMap::new(),
            trail: Vec::new(),
            found: Kustomized::default(),
        };
        if let Found::Folder(real) = checkout.find(folder) {
            walk.found.top = walk.kustomization(&real, options);
        }
        walk.found
    }

    /// The kustomization file of a folder, if it has one.
    pub fn file_in(checkout: &Checkout, folder: &str) -> Option<Arc<File>> {
        let entries = checkout.list(folder).ok()?;
        let is_there = |name: &&str| entries.iter().any(|entry| entry.name == *name);
        let name = KUSTOMIZATION_FILES.into_iter().find(is_there)?;
        checkout.file(&RepoPath::join([folder, name]))
    }
}

/// What a kustomization lists that Kustomize would fetch.
pub fn remote_parts(kustomization: &Value) -> impl Iterator<Item = &str> {
    let lists = ["resources", "bases", "components"].map(|key| kustomization[key].items());
    let names = lists.into_iter().flatten().map(Value::text);
    names.filter(|name| is_remote(name))
}

fn is_remote(name: &str) -> bool {
    name.contains([':', '?']) || name.starts_with("github.com/")
}

impl File {
    /// Whether Kustomize takes a file of this name for a kustomization.
    pub fn is_kustomization(&self) -> bool {
        KUSTOMIZATION_FILES.contains(&RepoPath::name(&self.path))
    }
}

struct Walk<'a> {
    checkout: &'a Checkout,
    named_by: Origin,
    done: HashMap<String, Option<Arc<Kustomization>>>,
    /// The folders that are being read, outermost first.
    trail: Vec<String>,
    found: Kustomized,
}

impl Walk<'_> {
    fn kustomization(&mut self, folder: &str, options: &Value) -> Option<Arc<Kustomization>> {
        if let Some(done) = self.done.get(folder) {
            return done.clone();
        }
        let file = Kustomized::file_in(self.checkout, folder)?.named_by(self.named_by);
        self.add(file.clone());
        let body = match file.documents() {
            Err(error) => Err((error.line, format!("this cannot be read as YAML: {error}"))),
            _ if self.trail.iter().any(|outer| outer == folder) => {
                Err((0, "this kustomization includes itself".into()))
            }
            _ if self.trail.len() > MAX_DEPTH => {
                Err((0, format!("this is more than {MAX_DEPTH} bases deep")))
            }
            Ok(documents) => Ok(documents.first().cloned().unwrap_or_default()),
        };
        let body = body.map_err(|(line, message)| {
            let origin = file.line(line);
            let problem =
                Problem::new(ProblemKind::Unreadable, origin, message, "correct the file");
            self.found.problems.push(problem);
        });
        let body = body.ok()?;
        self.trail.push(folder.into());
        let mut parts = Vec::new();
        for (list, is_component) in [
            (&body["resources"], false),
            (&body["bases"], false),
            (&body["components"], true),
        ] {
            let entries = list.items().iter();
            parts.extend(entries.map(|entry| self.part(folder, entry, is_component)));
        }
        for entry in options["components"].items() {
            let is_missing = || self.locate(folder, entry.text()) == Found::Nothing;
            if options["ignoreMissingComponents"] != true || !is_missing() {
                parts.push(self.part(folder, entry, true));
            }
        }
        for key in WITH_FILES {
            let is_plugin = matches!(key, "generators" | "transformers" | "validators");
            self.named_files(folder, &body[key], is_plugin);
        }
        self.named_files(folder, &options["patches"], false);
        let home = body["helmGlobals"]["chartHome"]
            .as_str()
            .unwrap_or("charts");
        for chart in body["helmCharts"].items() {
            let path = RepoPath::resolve(folder, &format!("{home}/{}", chart["name"].text()));
            let files = path.and_then(|path| helm::chart_files(self.checkout, &path).ok());
            files.into_iter().flatten().for_each(|file| self.add(file));
        }
        self.trail.pop();
        let kustomization = Arc::new(Kustomization {
            folder: folder.into(),
            path: file.path.clone(),
            body,
            parts,
        });
        self.done.insert(folder.into(), Some(kustomization.clone()));
        Some(kustomization)
    }

    fn locate(&self, folder: &str, name: &str) -> Found {
        RepoPath::resolve(folder, name).map_or(Found::Astray, |path| self.checkout.find(&path))
    }

    fn part(&mut self, folder: &str, entry: &Value, is_component: bool) -> Part {
        let name = entry.text();
        if is_remote(name) {
            return Part::Unseen;
        }
        let path = RepoPath::join([folder, name]);
        match self.locate(folder, name) {
            Found::Folder(real) => match self.kustomization(&real, &Value::NULL) {
                Some(inner) if is_component => Part::Component(inner),
                Some(inner) => Part::Base(inner),
                None => Part::Unseen,
            },
            Found::Nothing | Found::Astray => {
                let path = self.checkout.name(&path);
                self.found.problems.push(Problem::new(
                    ProblemKind::MissingFile,
                    entry.origin,
                    format!("the repository has no {path}, on which Kustomize would fail"),
                    "create it, or correct the path",
                ));
                Part::Unseen
            }
            Found::File(_) | Found::Submodule(_) => {
                let Some(file) = self.checkout.file(&path) else {
                    return Part::Unseen;
                };
                self.add(file.clone());
                if file.is_submodule {
                    return Part::Unseen;
                }
                let manifest = Arc::new(Manifest::new(file, self.named_by));
                self.found.resources.push(manifest.clone());
                Part::File(manifest)
            }
        }
    }

    /// Adds each file that a string in `value` names, alone or as in `key=path`. The settings of
    /// a plugin may come from a folder, and may name further files.
    fn named_files(&mut self, folder: &str, value: &Value, is_plugin: bool) {
        let inner = value.entries().iter().map(|(_, inner)| inner);
        for inner in inner.chain(value.items()) {
            self.named_files(folder, inner, is_plugin);
        }
        let name = value.text().rsplit('=').next().unwrap_or_default();
        if name.is_empty() || name.contains(['\n', ':']) {
            return;
        }
        match self.locate(folder, name) {
            Found::Folder(real) if is_plugin => drop(self.kustomization(&real, &Value::NULL)),
            Found::File(_) | Found::Submodule(_) => {
                let Some(file) = self.checkout.file(&RepoPath::join([folder, name])) else {
                    return;
                };
                let file = file.named_by(self.named_by);
                if is_plugin {
                    for document in file.documents().unwrap_or_default() {
                        self.named_files(folder, document, false);
                    }
                }
                self.add(file);
            }
            _ => {}
        }
    }

    fn add(&mut self, file: Arc<File>) {
        self.found.inputs.insert(file.path.clone(), file);
    }
}
