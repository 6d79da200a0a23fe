//! What can be told of objects that only a tool can make, from the files that it would read.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_argocd::object::ObjectKey;
use argosmith_argocd::{File, Prediction, Source, Tool};
use argosmith_model::{RepoPath, Value, object};

use super::change::{Change, Subject};
use super::comparer::{Comparer, Placed};
use super::kinds::is_replaceable;
use super::objects::changed_files;
use super::verdict::OBJECTS_MAY_GO;
use crate::state::App;

/// Stands for the kind of what a template or a program makes without naming it.
const ANY_KIND: &str = "object";

/// Whether anything differs that reaches objects which are not seen.
pub(super) fn changes_unseen_objects(old: &App, new: &App) -> bool {
    let (before, after) = (&old.inputs, &new.inputs);
    // What ARC's chart makes of a pool's values is known without Helm.
    let is_pool = old.pool().is_some() && new.pool().is_some();
    let is_seen = before.unseen.is_empty() && after.unseen.is_empty();
    let settings = |app: &App| (app.inputs.unseen.clone(), app.values());
    !is_seen
        && (before.opaque != after.opaque
            || !is_pool && (before.chart != after.chart || settings(old) != settings(new)))
}

impl<'a> Comparer<'a> {
    /// Reports what the inputs of an app's tools named before, and name no longer.
    pub(super) fn unrendered_losses(
        &mut self,
        placed: Placed<'a>,
        new: &'a App,
        subject: &Subject,
    ) {
        let old = placed.app;
        if !changes_unseen_objects(old, new) || !new.prunes(&Value::NULL) {
            return;
        }
        let (before, after) = (Named::by(old), Named::by(new));
        let mut losses = Vec::new();
        for (key, object) in &before.objects {
            let stays = after.objects.contains_key(key) || new.objects().contains_key(key);
            if !stays && !is_replaceable(object) && new.prunes(object) {
                losses.push(format!("may delete {key}"));
            }
        }
        // New plain manifests may be the same objects, rendered.
        let count = |app: &App, named: &Named, kind: &str| {
            let keys = app.objects().keys().chain(named.objects.keys());
            let seen = keys.filter(|key| key.kind == kind).count();
            seen + named.kinds.get(kind).copied().unwrap_or(0)
        };
        for kind in before.kinds.keys() {
            let is_lost = count(new, &after, kind) < count(old, &before, kind);
            if is_lost && !is_replaceable(&object! { "kind": kind }) {
                let article = if kind.starts_with(['A', 'E', 'I', 'O', 'U', 'o']) {
                    "an"
                } else {
                    "a"
                };
                losses.push(format!("may delete {article} {kind}"));
            }
        }
        let dropped = before.dependencies.difference(&after.dependencies);
        losses.extend(dropped.map(|name| format!("may delete the objects of chart {name}")));
        let submodules = |app: &App| {
            let files = app.inputs.opaque.iter().filter(|file| file.is_submodule);
            Vec::from_iter(files.cloned())
        };
        for changed in changed_files(&submodules(old), &submodules(new)) {
            let was_there = (old.inputs.opaque.iter().chain(&old.inputs.manifests))
                .any(|file| file.name.starts_with(&changed.name));
            let loss = format!("may delete objects of submodule {}", changed.name);
            losses.extend(was_there.then_some(loss));
        }
        self.leaving.extend((!losses.is_empty()).then_some(placed));
        let change = |loss| Change::new(OBJECTS_MAY_GO, subject.clone(), loss + " (not rendered)");
        self.changes.extend(losses.into_iter().map(change));
    }
}

/// What the inputs of an app's tools name.
#[derive(Default)]
struct Named {
    /// The objects that its kustomizations start from and keep.
    objects: BTreeMap<ObjectKey, Value>,
    /// How often its templates and programs name each kind.
    kinds: BTreeMap<String, usize>,
    /// The charts that its own charts depend on.
    dependencies: BTreeSet<String>,
}

impl Named {
    fn by(app: &App) -> Named {
        let mut named = Named::default();
        for source in &app.sources {
            named.add(app, source);
        }
        named
    }

    fn add(&mut self, app: &App, source: &Source) {
        let Some(folder) = &source.folder else { return };
        if folder.tool == Tool::Kustomize {
            for predicted in Prediction::of(source).objects {
                let key = ObjectKey {
                    name: predicted.name,
                    ..app.key(&predicted.object)
                };
                self.objects.insert(key, predicted.object);
            }
            return;
        }
        for file in &folder.inputs {
            for kind in kinds_in(file, folder.tool) {
                *self.kinds.entry(kind.into()).or_default() += 1;
            }
            if folder.tool == Tool::Helm && RepoPath::name(&file.path) == "Chart.yaml" {
                let name = |it: &Value| it["alias"].clone().or(&it["name"]).text().to_owned();
                (self.dependencies).extend(file.value()["dependencies"].items().iter().map(name));
            }
        }
    }
}

/// The kind of each object that a template or a Jsonnet file is seen to make.
fn kinds_in(file: &File, tool: Tool) -> Vec<&str> {
    let (text, name) = (file.text().unwrap_or_default(), RepoPath::name(&file.path));
    let is_jsonnet = name.ends_with("sonnet");
    let is_in = |folder: &str| file.path.split('/').any(|part| part == folder);
    if tool == Tool::Helm && (!is_in("templates") && !is_in("crds") || is_in("tests")) {
        return Vec::new();
    }
    // In YAML, a `kind` that is indented belongs to a reference.
    let is_key = |(at, _): &(usize, &str)| match text[..*at].chars().next_back() {
        None | Some('\n') => true,
        Some(before) => is_jsonnet && !before.is_alphanumeric(),
    };
    let kind = |(at, key): (usize, &str)| {
        let rest = text[at + key.len()..]
            .trim_start_matches(['"', '\''])
            .strip_prefix(':')?;
        let rest = rest.trim_start_matches([' ', '"', '\'']);
        let word = rest.split(|c: char| !c.is_alphanumeric()).next()?;
        Some(if word.starts_with(char::is_uppercase) {
            word
        } else {
            ANY_KIND
        })
    };
    let mut kinds = Vec::from_iter(text.match_indices("kind").filter(is_key).filter_map(kind));
    let is_template = tool == Tool::Helm && !name.starts_with('_') && name.ends_with("ml");
    if kinds.is_empty() && (is_template && text.contains("{{") || name.ends_with(".jsonnet")) {
        kinds.push(ANY_KIND);
    }
    kinds
}
