//! The objects of a Kustomize folder, as far as its files alone tell.
//!
//! Kustomize itself is not run: it would fetch remote bases. Patches, namespaces and labels are
//! applied; an object that anything else would change is marked, and stays where it is.

use argosmith_argocd::KUSTOMIZATION_FILES;
use argosmith_model::Value;

use super::object::Object;
use super::repo::{Repo, embedded, follow, inside};
use crate::commands::import::note::Note;

/// Fields whose effect on an object is not worked out.
const OPAQUE: [&str; 5] = [
    "namePrefix",
    "nameSuffix",
    "replacements",
    "transformers",
    "vars",
];

/// Deeper than this, the folders include each other in a cycle.
const MAX_DEPTH: usize = 32;

/// What a folder yields.
#[derive(Clone, Default)]
pub struct Contents {
    pub objects: Vec<Object>,
    /// Patches, which are live although they are not objects of their own.
    pub patches: Vec<Value>,
    pub unreadable: Vec<Note>,
    /// The kustomization files that were read.
    pub kustomizations: Vec<String>,
    /// Whether it has more than `objects`: a remote base, a generator, Jsonnet.
    pub has_more: bool,
}

impl Contents {
    pub fn add_file(&mut self, repo: &Repo, file: &str) {
        match repo.documents(file) {
            Ok(documents) => (self.objects).extend(documents.iter().filter_map(Object::new)),
            Err(note) => {
                self.unreadable.push(note);
                self.has_more = true;
            }
        }
    }

    pub fn append(&mut self, mut other: Contents) {
        self.objects.append(&mut other.objects);
        self.patches.append(&mut other.patches);
        self.unreadable.append(&mut other.unreadable);
        self.kustomizations.append(&mut other.kustomizations);
        self.has_more |= other.has_more;
    }
}

/// The folder's kustomization file, if it has one.
pub fn file_in(repo: &Repo, folder: &str) -> Option<String> {
    let mut files = KUSTOMIZATION_FILES.iter().map(|name| inside(folder, name));
    files.find(|file| repo.has(file))
}

/// Builds `folder`, and then applies `options`, an Application's own `kustomize` block.
pub fn build(repo: &Repo, folder: &str, options: &Value) -> Contents {
    let mut contents = Contents::default();
    add_folder(repo, folder, &mut contents, &mut Vec::new());
    transform(repo, folder, options, &mut contents);
    contents
}

fn add_folder(repo: &Repo, folder: &str, contents: &mut Contents, trail: &mut Vec<String>) {
    let Some(file) = file_in(repo, folder) else {
        return contents.add_file(repo, folder);
    };
    let read = match trail.contains(&file) || trail.len() > MAX_DEPTH {
        true => Err(Note::in_file(
            &file,
            0,
            "cannot be read: it includes itself",
        )),
        false => repo.merged(&file),
    };
    let kustomization = match read {
        Ok(kustomization) => kustomization,
        Err(note) => {
            contents.has_more = true;
            return contents.unreadable.push(note);
        }
    };
    contents.kustomizations.push(file.clone());
    trail.push(file);
    for key in ["resources", "bases", "components"] {
        for entry in kustomization[key].items() {
            let local = follow(folder, entry.text());
            match local.filter(|path| repo.has(path) || repo.has_folder(path)) {
                // A component changes what its parent has gathered; a base, only its own.
                Some(path) if key == "components" => add_folder(repo, &path, contents, trail),
                Some(path) => {
                    let mut base = Contents::default();
                    add_folder(repo, &path, &mut base, trail);
                    contents.append(base);
                }
                None => contents.has_more = true,
            }
        }
    }
    trail.pop();
    let generators = [
        "configMapGenerator",
        "secretGenerator",
        "generators",
        "helmCharts",
    ];
    contents.has_more |= generators.iter().any(|key| !kustomization[*key].is_null());
    transform(repo, folder, &kustomization, contents);
}

fn transform(repo: &Repo, folder: &str, kustomization: &Value, contents: &mut Contents) {
    for key in ["patchesStrategicMerge", "patches", "patchesJson6902"] {
        for entry in kustomization[key].items() {
            match patch_bodies(repo, folder, entry) {
                Ok(bodies) => {
                    for body in bodies {
                        (contents.objects).retain_mut(|it| patch(it, &entry["target"], &body));
                        contents.patches.push(body);
                    }
                }
                Err(note) => (contents.objects.iter_mut()).for_each(|it| it.block(note.clone())),
            }
        }
    }
    let pairs = kustomization["labels"].items().iter();
    let labels = pairs.map(|entry| ("labels", &entry["pairs"])).chain([
        ("labels", &kustomization["commonLabels"]),
        ("annotations", &kustomization["commonAnnotations"]),
    ]);
    for object in &mut contents.objects {
        let is_namespaced = object.is_argocd() || !object.namespace().is_empty();
        let metadata = object.value.entry("metadata");
        if is_namespaced {
            metadata.set("namespace", &kustomization["namespace"]);
        }
        for (key, added) in labels.clone().filter(|(_, added)| added.is_map()) {
            metadata.entry(key).merge(added);
        }
        let spares_it = |replacement: &Value| {
            let targets = replacement["targets"].items().iter();
            let mut kinds = targets.map(|target| target["select"]["kind"].text());
            replacement["path"].is_null() && kinds.all(|it| !["", object.kind()].contains(&it))
        };
        let reaches_it = |key: &&&str| match **key {
            "replacements" => !kustomization[**key].items().iter().all(spares_it),
            key => !kustomization[key].is_null(),
        };
        if let Some(key) = OPAQUE.iter().find(reaches_it) {
            let reason = format!("Kustomize may change it through `{key}`");
            object.block(Note::new(kustomization[*key].origin, reason));
        }
    }
}

fn patch_bodies(repo: &Repo, folder: &str, entry: &Value) -> Result<Vec<Value>, Note> {
    match (entry.as_str(), entry["path"].as_str()) {
        (Some(text), _) if text.contains('\n') => embedded(entry),
        (Some(path), _) | (_, Some(path)) => {
            let file = follow(folder, path).unwrap_or_else(|| path.to_owned());
            Ok(repo.documents(&file)?.to_vec())
        }
        (None, None) => embedded(&entry["patch"]),
    }
}

/// Patches `object` if it is the target, and says whether it remains.
fn patch(object: &mut Object, target: &Value, body: &Value) -> bool {
    let (kind, name) = match target.is_null() {
        true => (&body["kind"], &body["metadata"]["name"]),
        false => (&target["kind"], &target["name"]),
    };
    let group = object.value["apiVersion"].text().split('/').next();
    let wanted = [
        (kind, object.kind()),
        (name, object.name()),
        (&target["group"], group.unwrap_or_default()),
        (&target["namespace"], object.namespace()),
    ];
    let is_pattern = |text: &Value| text.text().contains(['*', '|', '[', '(', '+', '?', '^']);
    let differs = |(want, is): &(&Value, &str)| {
        !want.text().is_empty() && !is_pattern(want) && want.text() != *is
    };
    if wanted.iter().any(differs) {
        return true;
    }
    let selects = ["labelSelector", "annotationSelector"].map(|key| !target[key].is_null());
    let is_sure = !selects.contains(&true)
        && (wanted.iter()).all(|(want, _)| !is_pattern(want) || **want == ".*");
    if is_sure && body["$patch"] == "delete" {
        return false;
    }
    if is_sure && body.is_map() {
        let mut body = body.clone();
        body.entry("metadata").remove("name");
        merge_patch(&mut object.value, &body);
    } else if !is_sure || !(body.items().iter()).all(|it| operate(&mut object.value, it).is_some())
    {
        let reason = "the effect of this Kustomize patch on it cannot be worked out";
        object.block(Note::new(body.origin, reason));
    }
    true
}

/// A JSON merge patch: Kustomize knows no merge keys for a custom resource.
fn merge_patch(value: &mut Value, patch: &Value) {
    if !(value.is_map() && patch.is_map()) {
        *value = patch.clone();
        return;
    }
    for (key, upper) in patch.entries() {
        match upper.is_null() {
            true => drop(value.remove(key)),
            false => merge_patch(value.entry(key), upper),
        }
    }
}

/// One `add`, `replace` or `remove` of a JSON patch.
fn operate(value: &mut Value, operation: &Value) -> Option<()> {
    let steps = operation["path"].text().split('/').skip(1);
    let mut steps: Vec<_> = (steps.map(|it| it.replace("~1", "/").replace("~0", "~"))).collect();
    let last = steps.pop()?;
    let mut parent = value;
    for step in &steps {
        parent = match parent.is_list() {
            true => parent.items_mut().get_mut(step.parse::<usize>().ok()?)?,
            false => parent.entry(step),
        };
    }
    let (verb, new) = (operation["op"].text(), operation["value"].clone());
    if !parent.is_list() {
        match verb {
            "add" | "replace" => *parent.entry(&last) = new,
            "remove" => drop(parent.remove(&last)?),
            _ => return None,
        }
        return Some(());
    }
    let items = parent.items_mut();
    let index = match last.as_str() {
        "-" => items.len(),
        index => index.parse().ok()?,
    };
    match verb {
        "add" if index <= items.len() => items.insert(index, new),
        "replace" => *items.get_mut(index)? = new,
        "remove" if index < items.len() => drop(items.remove(index)),
        _ => return None,
    }
    Some(())
}
