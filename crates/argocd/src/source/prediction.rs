//! The objects of a Kustomize source, as far as its files alone tell.
//!
//! Kustomize itself is not run: it would fetch remote bases. Patches, namespaces and labels are
//! applied, and an object that anything else would change is marked.

use std::sync::Arc;

use argosmith_model::{RepoPath, Value};

use super::{Kustomization, Part, Source};
use crate::Problem;
use crate::object::{argocd_kind, is_cluster_scoped};
use crate::repository::File;

/// Fields whose effect on an object is not worked out.
const OPAQUE: [&str; 5] = [
    "namePrefix",
    "nameSuffix",
    "replacements",
    "transformers",
    "vars",
];

/// The most kustomizations that are applied. Bases that share bases can make very many.
const MAX_KUSTOMIZATIONS: usize = 10_000;

/// What Kustomize is expected to make of a source.
#[derive(Clone, Default)]
pub struct Prediction {
    /// The objects that come from the repository's own files.
    pub objects: Vec<Predicted>,
    /// Patches, which are live although they are not objects of their own.
    pub patches: Vec<Value>,
    /// The paths of the kustomizations that were applied, the source's own first.
    pub kustomizations: Vec<String>,
    /// Whether it has more than `objects`: a remote base, a generator, a file that cannot be read.
    pub has_more: bool,
}

/// One object of a [`Prediction`].
#[derive(Clone)]
pub struct Predicted {
    /// The object, under the name that its file gives it.
    pub object: Value,
    /// Its name, with every prefix and suffix.
    pub name: String,
    /// The first reason why Kustomize may make something else of it.
    pub doubt: Option<Problem>,
}

impl Predicted {
    fn kind(&self) -> &str {
        self.object["kind"].text()
    }

    fn namespace(&self) -> &str {
        self.object["metadata"]["namespace"].text()
    }

    fn doubt(&mut self, reason: Problem) {
        self.doubt.get_or_insert(reason);
    }
}

impl Prediction {
    /// Builds the source's kustomization, and then applies its own `kustomize` block.
    pub fn of(source: &Source) -> Prediction {
        let mut prediction = Prediction::default();
        let folder = source.folder.as_ref();
        match folder.and_then(|folder| Some((&folder.inputs, folder.kustomization.as_ref()?))) {
            Some((inputs, top)) => {
                prediction.add(inputs, top, &mut { MAX_KUSTOMIZATIONS });
                transform(
                    inputs,
                    &top.folder,
                    &source.spec["kustomize"],
                    &mut prediction,
                );
            }
            None => prediction.has_more = true,
        }
        prediction
    }

    fn add(&mut self, inputs: &[Arc<File>], kustomization: &Kustomization, budget: &mut usize) {
        let Some(left) = budget.checked_sub(1) else {
            return self.has_more = true;
        };
        *budget = left;
        self.kustomizations.push(kustomization.path.clone());
        for part in &kustomization.parts {
            match part {
                Part::File(manifest) => {
                    self.has_more |= !manifest.problems().is_empty();
                    self.objects
                        .extend(manifest.objects().iter().map(|object| Predicted {
                            object: object.clone(),
                            name: object["metadata"]["name"].text().into(),
                            doubt: None,
                        }));
                }
                Part::Component(component) => self.add(inputs, component, budget),
                Part::Base(base) => {
                    let mut own = Prediction::default();
                    own.add(inputs, base, budget);
                    self.objects.append(&mut own.objects);
                    self.patches.append(&mut own.patches);
                    self.kustomizations.append(&mut own.kustomizations);
                    self.has_more |= own.has_more;
                }
                Part::Unseen => self.has_more = true,
            }
        }
        let generators = [
            "configMapGenerator",
            "secretGenerator",
            "generators",
            "helmCharts",
        ];
        let body = &kustomization.body;
        self.has_more |= generators.iter().any(|key| !body[*key].is_null());
        transform(inputs, &kustomization.folder, body, self);
    }
}

fn transform(inputs: &[Arc<File>], folder: &str, kustomization: &Value, contents: &mut Prediction) {
    for key in ["patchesStrategicMerge", "patches", "patchesJson6902"] {
        for entry in kustomization[key].items() {
            match patch_bodies(inputs, folder, entry) {
                Ok(bodies) => {
                    for body in bodies {
                        (contents.objects).retain_mut(|it| patch(it, &entry["target"], &body));
                        contents.patches.push(body);
                    }
                }
                Err(doubt) => (contents.objects.iter_mut()).for_each(|it| it.doubt(doubt.clone())),
            }
        }
    }
    let pairs = kustomization["labels"].items().iter();
    let labels = pairs.map(|entry| ("labels", &entry["pairs"])).chain([
        ("labels", &kustomization["commonLabels"]),
        ("annotations", &kustomization["commonAnnotations"]),
    ]);
    for object in &mut contents.objects {
        let is_namespaced = is_cluster_scoped(&object.object) != Some(true)
            && (argocd_kind(&object.object).is_some()
                || !object.namespace().is_empty()
                || is_cluster_scoped(&object.object).is_some());
        let metadata = object.object.entry("metadata");
        if is_namespaced {
            metadata.set("namespace", &kustomization["namespace"]);
        }
        for (key, added) in labels.clone().filter(|(_, added)| added.is_map()) {
            metadata.entry(key).merge(added);
        }
        if !["APIService", "CustomResourceDefinition", "Namespace"].contains(&object.kind()) {
            let [prefix, suffix] =
                ["namePrefix", "nameSuffix"].map(|key| kustomization[key].text());
            object.name = format!("{prefix}{}{suffix}", object.name);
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
            object.doubt(Problem::unknowable(kustomization[*key].origin, reason));
        }
    }
}

fn patch_bodies(inputs: &[Arc<File>], folder: &str, entry: &Value) -> Result<Vec<Value>, Problem> {
    let embedded = |text: &Value| {
        argosmith_yaml::read_embedded(text).map_err(|error| {
            let cause = format!("the YAML in this string cannot be read: {error}");
            Problem::unknowable(text.origin.below(error.line), cause)
        })
    };
    let path = match (entry.as_str(), entry["path"].as_str()) {
        (Some(text), _) if text.contains('\n') => return embedded(entry),
        (Some(url), _) | (_, Some(url)) if url.contains("://") => {
            return Err(Problem::unknowable(
                entry.origin,
                "Kustomize fetches this patch".to_owned(),
            ));
        }
        (Some(path), _) | (_, Some(path)) => RepoPath::join([folder, path]),
        (None, None) => return embedded(&entry["patch"]),
    };
    let Some(file) = inputs.iter().find(|file| file.path == path) else {
        return Err(Problem::unknowable(
            entry.origin,
            format!("the repository has no {path}"),
        ));
    };
    let documents = file.documents().map(<[Value]>::to_vec);
    documents.map_err(|error| {
        Problem::unknowable(file.line(error.line), format!("cannot be read: {error}"))
    })
}

/// Patches `object` if it is the target, and says whether it remains.
fn patch(object: &mut Predicted, target: &Value, body: &Value) -> bool {
    let (kind, name) = match target.is_null() {
        true => (&body["kind"], &body["metadata"]["name"]),
        false => (&target["kind"], &target["name"]),
    };
    let group = object.object["apiVersion"].text().split('/').next();
    let wanted = [
        (kind, object.kind()),
        (name, object.object["metadata"]["name"].text()),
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
        merge_patch(&mut object.object, &body);
    } else if !is_sure || !(body.items().iter()).all(|it| operate(&mut object.object, it).is_some())
    {
        let reason = "the effect of this Kustomize patch on it cannot be worked out";
        object.doubt(Problem::unknowable(body.origin, reason));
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
