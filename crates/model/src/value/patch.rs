//! Merging one value into another, and the difference between two.

use super::{Data, Value};
use crate::Str;

/// The lists of a pod whose items a patch addresses by a key, and that key.
const KEYED_LISTS: [(&str, &str); 5] = [
    ("containers", "name"),
    ("initContainers", "name"),
    ("env", "name"),
    ("volumes", "name"),
    ("volumeMounts", "mountPath"),
];

impl Value {
    /// Merges as Helm merges values: maps by key, anything else replaces. A null is kept, since
    /// it is what removes a chart's default.
    #[doc(hidden)]
    pub fn merge(&mut self, upper: &Value) {
        if !(self.is_map() && upper.is_map()) {
            *self = upper.clone();
            return;
        }
        for (key, value) in upper.entries() {
            self.entry(key).merge(value);
        }
    }

    /// The same, with each string and key that `change` has an answer for replaced. Origins stay.
    #[doc(hidden)]
    pub fn map_text(&self, change: &dyn Fn(&str) -> Option<String>) -> Value {
        let changed: Value = match &self.data {
            Data::Text(text) => change(text).map_or_else(|| self.clone(), Value::from),
            Data::List(items) => Vec::from_iter(items.iter().map(|it| it.map_text(change))).into(),
            Data::Map(entries) => Value::map(entries.iter().map(|(key, child)| {
                let key = change(key).map_or_else(|| key.clone(), Str::from);
                (key, child.map_text(change))
            })),
            _ => self.clone(),
        };
        changed.at(self.origin)
    }

    /// Applies a user's patch: maps merge, null removes, and containers, variables, volumes and
    /// mounts merge by name. An item with `"$patch": "delete"` is removed, as in Kubernetes.
    #[doc(hidden)]
    pub fn patch(&mut self, patch: &Value) {
        if !patch.is_map() {
            *self = patch.clone();
            return;
        }
        if !self.is_map() {
            *self = Value::object([]).at(patch.origin);
        }
        for (key, value) in patch.entries() {
            let id = KEYED_LISTS
                .iter()
                .find(|(list, _)| key == list)
                .map(|(_, id)| *id);
            let addressed = |id: &&str| {
                !value.items().is_empty() && value.items().iter().all(|item| !item[*id].is_null())
            };
            if value.is_null() {
                self.remove(key);
            } else if let Some(id) = id.filter(addressed) {
                self.entry(key).patch_items(value, id);
            } else {
                self.entry(key).patch(value);
            }
        }
    }

    fn patch_items(&mut self, patch: &Value, id: &str) {
        self.origin = self.origin.or(patch.origin);
        let items = self.items_mut();
        for item in patch.items() {
            let index = items.iter().position(|old| old[id] == item[id]);
            match (index, item["$patch"] == "delete") {
                (Some(index), true) => drop(items.remove(index)),
                (Some(index), false) => items[index].patch(item),
                (None, true) => {}
                (None, false) => {
                    let mut new = Value::NULL;
                    new.patch(item);
                    items.push(new);
                }
            }
        }
    }

    /// The JSON merge patch that turns this value into `target`, if they differ.
    #[doc(hidden)]
    pub fn diff(&self, target: &Value) -> Option<Value> {
        let (Data::Map(old), Data::Map(new)) = (&self.data, &target.data) else {
            return (self != target).then(|| target.clone());
        };
        let changed = new
            .iter()
            .filter_map(|(key, value)| Some((key, self[key.as_str()].diff(value)?)));
        let removed = old.iter().filter(|(key, _)| target.get(key).is_none());
        let patch = Value::map(changed.chain(removed.map(|(key, _)| (key, Value::NULL))));
        (!patch.entries().is_empty()).then_some(patch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Value {
        serde_json::from_str(text).unwrap()
    }

    #[test]
    fn a_patch_merges_maps_and_named_items_and_null_removes() {
        let mut pod = json(
            r#"{"a": 1, "args": ["x"], "containers": [{"name": "runner", "image": "i",
                "env": [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]}]}"#,
        );
        pod.patch(&json(
            r#"{"a": null, "args": ["y"], "new": {"gone": null}, "containers": [{"name": "side"},
                {"name": "runner", "env": [{"name": "A", "$patch": "delete"}, {"name": "B", "value": "3"}]}]}"#,
        ));
        let expected = r#"{"args": ["y"], "new": {}, "containers": [
            {"name": "runner", "image": "i", "env": [{"name": "B", "value": "3"}]}, {"name": "side"}]}"#;
        assert_eq!(pod, json(expected));
    }

    #[test]
    fn a_diff_holds_only_what_changed() {
        let (old, new) = (
            json(r#"{"a": {"b": 1, "c": 2}, "d": [1]}"#),
            json(r#"{"a": {"b": 1}, "d": [2]}"#),
        );
        assert_eq!(
            old.diff(&new),
            Some(json(r#"{"a": {"c": null}, "d": [2]}"#))
        );
        assert_eq!(old.diff(&old), None);
    }
}
