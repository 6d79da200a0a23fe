//! Fields that Argo CD's objects do not have, which the API server drops without a word.

use argosmith_argocd::object::{APPLICATION, APPLICATION_SET};
use argosmith_argocd::shape::{self, Shape};
use argosmith_model::{Value, nearest};

use super::object::Object;
use crate::commands::import::note::Note;

/// Leaves `object` as the cluster stores it, and says what that took out.
pub fn drop_unknown(object: &mut Object) -> Vec<Note> {
    let shape = match object.kind() {
        APPLICATION => &shape::APPLICATION,
        APPLICATION_SET => &shape::APPLICATION_SET,
        _ => &shape::PROJECT,
    };
    let mut notes = Vec::new();
    object.value.entries_mut().retain(|(key, value)| {
        let is_kept = ["apiVersion", "kind", "metadata", "spec"].contains(&key.as_str());
        if !is_kept && key != "status" && key != "operation" {
            notes.push(Note::new(value.origin, fault(key, None)));
        }
        is_kept
    });
    let metadata = object.value.entry("metadata");
    let kept = ["name", "namespace", "labels", "annotations", "finalizers"];
    (metadata.entries_mut()).retain(|(key, _)| kept.contains(&key.as_str()));
    (metadata.entry("annotations")).remove("kubectl.kubernetes.io/last-applied-configuration");
    prune(shape, object.value.entry("spec"), &mut notes);
    notes
}

fn prune(shape: &Shape, value: &mut Value, notes: &mut Vec<Note>) {
    match shape {
        Shape::Required(shape) | Shape::Since(_, shape) => prune(shape, value, notes),
        Shape::List(shape) if value.is_list() => {
            (value.items_mut().iter_mut()).for_each(|item| prune(shape, item, notes));
        }
        Shape::Fields(fields) if value.is_map() => {
            value.entries_mut().retain_mut(|(key, inner)| {
                let Some((_, shape)) = fields.iter().find(|(name, _)| key == name) else {
                    let guess = nearest(key, fields.iter().map(|(name, _)| *name));
                    notes.push(Note::new(inner.origin, fault(key, guess)));
                    return false;
                };
                prune(shape, inner, notes);
                !inner.is_null()
            })
        }
        _ => {}
    }
}

fn fault(key: &str, guess: Option<&str>) -> String {
    let guess = guess.map_or(String::new(), |name| format!(" (`{name}` is one)"));
    format!("`{key}` is not a field here{guess}; it has no effect, and is left out")
}
