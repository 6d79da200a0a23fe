//! Free-form data in a config: `values!` literals, and the patches made of them.

use std::collections::HashSet;

use serde::{Serialize, Serializer};

use crate::{Invalid, Origin, Seen, Setting, Shape, Value};

/// Free-form data, made by `values!`. Maps merge by key into what they override.
#[derive(Clone, Default)]
pub struct Values {
    value: Value,
    faults: Vec<(Origin, Invalid)>,
}

impl Values {
    #[doc(hidden)]
    pub fn value(&self) -> &Value {
        &self.value
    }

    #[doc(hidden)]
    pub fn of<T: Serialize + ?Sized>(data: &T, origin: impl Into<Origin>) -> Self {
        Values::from_json(serde_json::to_value(data), origin.into())
    }

    fn from_json(json: serde_json::Result<serde_json::Value>, origin: Origin) -> Self {
        match json {
            Ok(json) => Values {
                value: ordered(json, origin),
                faults: Vec::new(),
            },
            Err(error) => {
                let message = format!("this value cannot be written as YAML: {error}");
                let help =
                    "use plain data: strings, numbers, booleans, lists, and maps with string keys";
                Values {
                    value: Value::NULL,
                    faults: vec![(
                        origin,
                        Invalid {
                            message,
                            help: help.into(),
                        },
                    )],
                }
            }
        }
    }

    #[doc(hidden)]
    pub fn list(items: Vec<Values>, origin: impl Into<Origin>) -> Self {
        let origin = origin.into();
        let (items, faults): (Vec<_>, Vec<_>) = items
            .into_iter()
            .map(|item| (item.value, item.faults))
            .unzip();
        Values {
            value: Value::from(items).at(origin),
            faults: faults.concat(),
        }
    }

    #[doc(hidden)]
    pub fn map(entries: Vec<(String, Values)>, origin: impl Into<Origin>) -> Self {
        let origin = origin.into();
        let mut map = Values {
            value: Value::object([]).at(origin),
            faults: Vec::new(),
        };
        let mut keys = HashSet::new();
        for (key, Values { value, faults }) in entries {
            map.faults.extend(faults);
            if keys.insert(key.clone()) {
                map.value.entries_mut().push((key.into(), value));
            } else {
                let message =
                    format!("`{key}` is given twice, and one of its values would be lost");
                map.faults.push((
                    value.origin,
                    Invalid {
                        message,
                        help: "merge the two".into(),
                    },
                ));
            }
        }
        map
    }
}

/// Sorts keys, because a `HashMap` has no stable order, with the conventional ones first.
fn ordered(json: serde_json::Value, origin: Origin) -> Value {
    const FIRST: [&str; 5] = ["apiVersion", "kind", "name", "metadata", "spec"];
    let value = match json {
        serde_json::Value::Array(items) => items
            .into_iter()
            .map(|item| ordered(item, origin))
            .collect::<Vec<_>>()
            .into(),
        serde_json::Value::Object(map) => {
            let mut entries: Vec<_> = map.into_iter().collect();
            let rank = |key: &str| {
                FIRST
                    .iter()
                    .position(|first| *first == key)
                    .unwrap_or(FIRST.len())
            };
            entries.sort_by(|(a, _), (b, _)| (rank(a), a).cmp(&(rank(b), b)));
            Value::map(
                entries
                    .into_iter()
                    .map(|(key, value)| (key, ordered(value, origin))),
            )
        }
        scalar => serde_json::from_value(scalar).unwrap_or_default(),
    };
    value.at(origin)
}

impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.faults.first() {
            Some((_, fault)) => Err(serde::ser::Error::custom(&fault.message)),
            None => self.value.serialize(serializer),
        }
    }
}

impl Setting for Values {
    fn shape() -> Shape {
        Shape::Values
    }

    fn export(&self) -> Value {
        self.value.clone()
    }

    fn merged(&self, lower: &Self) -> Option<Self> {
        let mut merged = lower.clone();
        merged.value.merge(&self.value);
        merged.faults.extend_from_slice(&self.faults);
        Some(merged)
    }

    fn visit(&self, _: Origin, see: &mut dyn FnMut(Seen<'_>)) {
        for (origin, fault) in &self.faults {
            see(Seen::Invalid(*origin, fault.clone()));
        }
    }
}

converts!(Values: Values => |values| values, &Values => |values| values.clone());

/// The patches for one target, in the order in which they apply: inherited ones first.
#[derive(Clone)]
pub struct Patches(Vec<Values>);

impl crate::Field<Patches> {
    /// Applies each patch to `target`.
    pub fn apply(&self, target: &mut Value) {
        for patch in self.patches().filter(|patch| patch.is_map()) {
            target.patch(patch);
        }
    }

    /// The patches.
    pub fn patches(&self) -> impl Iterator<Item = &Value> {
        self.get()
            .into_iter()
            .flat_map(|patches| &patches.0)
            .map(Values::value)
    }
}

impl Setting for Patches {
    fn shape() -> Shape {
        Shape::Values
    }

    fn export(&self) -> Value {
        match &self.0[..] {
            [only] => only.export(),
            several => Value::list(several.iter().map(Values::export)),
        }
    }

    fn merged(&self, lower: &Self) -> Option<Self> {
        Some(Patches([&lower.0[..], &self.0[..]].concat()))
    }

    fn visit(&self, origin: Origin, see: &mut dyn FnMut(Seen<'_>)) {
        for patch in &self.0 {
            patch.visit(origin, see);
            if patch.faults.is_empty() && !patch.value.is_map() {
                let message = format!(
                    "this patch is {}, so it names no field to change",
                    patch.value.type_name()
                );
                let help = r#"write a map: `values!({ "key": "value" })`"#.into();
                see(Seen::Invalid(patch.value.origin, Invalid { message, help }));
            }
        }
    }
}

converts!(Patches: Values => |patch| Patches(vec![patch]), &Values => |patch| Patches(vec![patch.clone()]));

kind! {
    /// Sets what no field models. Maps merge, `null` removes, and a pod's containers, variables,
    /// volumes and mounts merge by name (`"$patch": "delete"` removes one). Any other list replaces.
    /// Inherited patches apply first, and the rules check the result.
    block Patch = patch {
        /// Applies to the whole Application: `values!({ "spec": { "revisionHistoryLimit": 3 } })`.
        application: Patches,
        /// Applies to the Helm values.
        values: Patches,
        /// Applies to a pool's pod template: `values!({ "spec": { "hostNetwork": true } })`.
        pod: Patches,
        /// Applies to the whole AppProject.
        project: Patches,
        /// Applies to the whole ApplicationSet. Its strings are Argo CD's templates, so `{{` is not escaped.
        set: Patches,
    }
}
