//! Collects the keys of one argocd-cm, and picks the form of each customization's key.

use std::collections::BTreeMap;

use argosmith_model::settings::Settings;
use argosmith_model::{Origin, Owner, Str, Value};

use super::{Selector, stock};
use crate::{Noted, Plan};

/// The one key that can hold customizations with wildcards.
pub const COMBINED_KEY: &str = "resource.customizations";

/// A type of customization.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Customization {
    /// Its name in a key of its own.
    pub name: &'static str,
    /// Its name under [`COMBINED_KEY`].
    pub field: &'static str,
}

#[allow(missing_docs)]
impl Customization {
    pub const HEALTH: Self = Self {
        name: "health",
        field: "health.lua",
    };
    pub const OPEN_LIBS: Self = Self {
        name: "useOpenLibs",
        field: "health.lua.useOpenLibs",
    };
    pub const ACTIONS: Self = Self::named("actions");
    pub const DIFFERENCES: Self = Self::named("ignoreDifferences");
    pub const UPDATES: Self = Self::named("ignoreResourceUpdates");
    pub const KNOWN_TYPES: Self = Self::named("knownTypeFields");
    pub const ALL: [Self; 6] = [
        Self::HEALTH,
        Self::OPEN_LIBS,
        Self::ACTIONS,
        Self::DIFFERENCES,
        Self::UPDATES,
        Self::KNOWN_TYPES,
    ];

    const fn named(name: &'static str) -> Self {
        Self { name, field: name }
    }

    /// The type and the rest of a key such as `resource.customizations.health.batch_Job`.
    pub fn split_key(key: &str) -> Option<(&str, &str)> {
        key.strip_prefix(COMBINED_KEY)?
            .strip_prefix('.')?
            .split_once('.')
    }

    /// Its values in the data of an argocd-cm. A key of its own beats the combined key.
    pub fn read(self, data: &Value) -> BTreeMap<Selector, Value> {
        let combined = argosmith_yaml::read_embedded(&data[COMBINED_KEY]).unwrap_or_default();
        let shared = (combined.first().into_iter().flat_map(Value::entries))
            .map(|(kind, entry)| (Selector::parse(kind), entry[self.field].clone()));
        let own = data.entries().iter().filter_map(|(key, value)| {
            let (_, suffix) = Self::split_key(key).filter(|(name, _)| *name == self.name)?;
            Some((Selector::from_key_suffix(suffix), value.clone()))
        });
        shared
            .chain(own)
            .filter(|(_, value)| !value.is_null())
            .collect()
    }
}

/// Reads a value of argocd-cm that is YAML.
pub fn parse(text: &Value) -> Result<Value, argosmith_yaml::Error> {
    if text.is_null() {
        return Ok(Value::NULL);
    }
    if let Some(stock) = super::stock::parsed(text) {
        return Ok(stock.clone());
    }
    Ok(argosmith_yaml::read(text.text())?
        .into_iter()
        .next()
        .unwrap_or_default())
}

/// Writes such a value.
pub(super) fn yaml(value: &Value, origin: Origin) -> Value {
    Value::from(argosmith_yaml::write(value)).at(origin)
}

/// Something of which argocd-cm holds one.
pub enum Setting {
    /// A key.
    Key(String),
    /// A field of a kind, under [`COMBINED_KEY`].
    Customization(Str, Str),
    /// A kind's health check.
    HealthCheck(Selector),
}

/// The keys that the user sets.
pub(super) struct Keys<'a> {
    pub plan: &'a mut Plan,
    pub owner: &'a Owner,
    data: BTreeMap<String, Value>,
    wildcards: Value,
}

impl<'a> Keys<'a> {
    pub fn new(plan: &'a mut Plan, owner: &'a Owner) -> Self {
        Keys {
            plan,
            owner,
            data: BTreeMap::new(),
            wildcards: Value::NULL,
        }
    }

    /// Sets a key to a string, a boolean or a number, unless that is null.
    pub fn put(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        if !value.is_null() {
            self.put_given(key, value.origin, value);
        }
    }

    /// Sets a key that was written at `origin`.
    pub fn put_given(&mut self, key: &str, origin: Origin, value: Value) {
        match self.data.get(key) {
            Some(first) => self.given_twice(Setting::Key(key.into()), first.origin, origin),
            None => drop(self.data.insert(key.into(), value)),
        }
    }

    pub fn given_twice(&mut self, what: Setting, first: Origin, second: Origin) {
        let noted = Noted::new(self.owner, second, (what, first));
        self.plan.settings.given_twice.push(noted);
    }

    pub fn customize(&mut self, customization: Customization, selector: &Selector, value: Value) {
        if let Some(suffix) = selector.key_suffix() {
            return self.put(
                &format!("{COMBINED_KEY}.{}.{suffix}", customization.name),
                value,
            );
        }
        self.wildcards.origin = self.wildcards.origin.or(value.origin);
        self.wildcards
            .entry(&selector.to_string())
            .set(customization.field, value);
    }

    /// What is set so far, without the wildcards.
    pub fn so_far(&self) -> Value {
        Value::map(&self.data)
    }

    /// All keys: the user's over the stock ones.
    pub fn finish(mut self, stock: &Value, settings: &Settings) -> Value {
        self.merge_wildcards();
        for (key, value) in stock.entries() {
            if !settings
                .without
                .items()
                .iter()
                .any(|removed| *removed.value == *key)
            {
                let entry = self.data.entry(key.to_string());
                entry
                    .and_modify(|given| stock::add(key, given))
                    .or_insert_with(|| value.clone());
            }
        }
        Value::map(self.data)
    }

    fn merge_wildcards(&mut self) {
        let wildcards = std::mem::take(&mut self.wildcards);
        let given = self.data.get(COMBINED_KEY).cloned().unwrap_or_default();
        // What does not parse is left as it is, for the rule that says so.
        let Some(mut combined) = parse(&given)
            .ok()
            .filter(|parsed| wildcards.is_map() && (parsed.is_map() || parsed.is_null()))
        else {
            return;
        };
        for (kind, entry) in wildcards.entries() {
            for (field, value) in entry.entries() {
                if combined[kind.as_str()].get(field).is_some() {
                    self.given_twice(
                        Setting::Customization(field.clone(), kind.clone()),
                        given.origin,
                        value.origin,
                    );
                }
                combined.entry(kind).set(field, value);
            }
        }
        combined.entries_mut().sort_by(|a, b| a.0.cmp(&b.0));
        self.data.insert(
            COMBINED_KEY.into(),
            yaml(&combined, given.origin.or(wildcards.origin)),
        );
    }
}
