//! Objects, Helm values and YAML documents, as one tree in which each node knows its origin.
//!
//! Copies share their nodes until one is changed. Users only read them, so the rest is hidden.

mod from;
mod patch;
mod serde;
mod share;

use std::ops::Index;
use std::sync::Arc;

use crate::{Origin, Str};

/// An object, Helm values or a part of either, as a policy is shown it.
///
/// Indexing never panics: what is absent reads as null, so `app["spec"]["project"].as_str()` is
/// safe on any input. Two values are equal if their data is, whatever their origins and key order.
#[derive(Clone, Default)]
pub struct Value {
    /// What the node holds.
    #[doc(hidden)]
    pub data: Data,
    /// Where it was written.
    #[doc(hidden)]
    pub origin: Origin,
}

/// What a [`Value`] holds.
#[derive(Clone, Default)]
#[allow(missing_docs)]
pub enum Data {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Str),
    List(Arc<Vec<Value>>),
    Map(Arc<Vec<(Str, Value)>>),
}

static NULL: Value = Value::NULL;

/// Builds a map [`Value`] from `"key": expression` pairs, leaving out the null ones.
///
/// `None` and a field without a value are null; [`Value::non_empty`] makes an empty map or list so.
#[macro_export]
#[doc(hidden)]
macro_rules! object {
    ($($key:literal : $value:expr),* $(,)?) => {
        $crate::Value::object([$(($key, $crate::Value::from($value))),*])
    };
}

impl Value {
    /// Null.
    #[doc(hidden)]
    pub const NULL: Value = Value {
        data: Data::Null,
        origin: Origin::NONE,
    };

    #[doc(hidden)]
    pub fn object<const N: usize>(members: [(&'static str, Value); N]) -> Value {
        let mut entries = Vec::with_capacity(N);
        for (key, value) in members {
            if !value.is_null() {
                entries.push((Str::literal(key), value));
            }
        }
        Data::Map(Arc::new(entries)).into()
    }

    /// A map of these entries, whose keys must differ.
    #[doc(hidden)]
    pub fn map<K: Into<Str>, V: Into<Value>>(entries: impl IntoIterator<Item = (K, V)>) -> Value {
        let entries = entries
            .into_iter()
            .map(|(key, value)| (key.into(), value.into()));
        Data::Map(Arc::new(entries.collect())).into()
    }

    /// A list of these items, without the null ones.
    #[doc(hidden)]
    pub fn list<V: Into<Value>>(items: impl IntoIterator<Item = V>) -> Value {
        let items = items
            .into_iter()
            .map(Into::into)
            .filter(|item| !item.is_null());
        Data::List(Arc::new(items.collect())).into()
    }

    /// The same value, written at `origin`.
    #[doc(hidden)]
    pub fn at(self, origin: Origin) -> Value {
        Value { origin, ..self }
    }

    /// Null in place of an empty map or list.
    #[doc(hidden)]
    pub fn non_empty(self) -> Value {
        match &self.data {
            Data::List(items) if items.is_empty() => Value::NULL,
            Data::Map(entries) if entries.is_empty() => Value::NULL,
            _ => self,
        }
    }

    /// This value, or `other` if it is null.
    #[doc(hidden)]
    pub fn or(self, other: impl Into<Value>) -> Value {
        if self.is_null() { other.into() } else { self }
    }

    /// Whether it is null or absent.
    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    /// Whether it is a map.
    pub fn is_map(&self) -> bool {
        matches!(self.data, Data::Map(_))
    }

    /// Whether it is a list.
    pub fn is_list(&self) -> bool {
        matches!(self.data, Data::List(_))
    }

    /// The text, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        match &self.data {
            Data::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The text; empty if it is not a string.
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// A scalar as Go prints it, for a field in which people write `1.2` and mean `"1.2"`.
    #[doc(hidden)]
    pub fn scalar_text(&self) -> String {
        match &self.data {
            Data::Text(text) => text.to_string(),
            Data::Null => String::new(),
            _ => self.to_string(),
        }
    }

    /// The truth value, if it is a boolean.
    pub fn as_bool(&self) -> Option<bool> {
        match self.data {
            Data::Bool(truth) => Some(truth),
            _ => None,
        }
    }

    /// The number, if it is an integer.
    pub fn as_i64(&self) -> Option<i64> {
        match self.data {
            Data::Int(number) => Some(number),
            _ => None,
        }
    }

    /// The items; none if it is not a list.
    pub fn items(&self) -> &[Value] {
        match &self.data {
            Data::List(items) => items,
            _ => &[],
        }
    }

    /// The entries; none if it is not a map.
    pub fn entries(&self) -> &[(Str, Value)] {
        match &self.data {
            Data::Map(entries) => entries,
            _ => &[],
        }
    }

    /// The value under `key`, even a null one.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries()
            .iter()
            .find(|(name, _)| name.as_str() == key)
            .map(|(_, value)| value)
    }

    /// The item of a list whose `name` is `name`, or null.
    pub fn named(&self, name: &str) -> &Value {
        self.items()
            .iter()
            .find(|item| item["name"].as_str() == Some(name))
            .unwrap_or(&NULL)
    }

    /// What the value is, for messages: "a string", "a list".
    #[doc(hidden)]
    pub fn type_name(&self) -> &'static str {
        match self.data {
            Data::Null => "null",
            Data::Bool(_) => "a boolean",
            Data::Int(_) | Data::Float(_) => "a number",
            Data::Text(_) => "a string",
            Data::List(_) => "a list",
            Data::Map(_) => "a map",
        }
    }

    /// The items, to change. Anything but a list becomes an empty one.
    #[doc(hidden)]
    pub fn items_mut(&mut self) -> &mut Vec<Value> {
        if !self.is_list() {
            self.data = Data::List(Arc::default());
        }
        let Data::List(items) = &mut self.data else {
            unreachable!("it was just made a list")
        };
        Arc::make_mut(items)
    }

    /// The entries, to change. Anything but a map becomes an empty one.
    #[doc(hidden)]
    pub fn entries_mut(&mut self) -> &mut Vec<(Str, Value)> {
        if !self.is_map() {
            self.data = Data::Map(Arc::default());
        }
        let Data::Map(entries) = &mut self.data else {
            unreachable!("it was just made a map")
        };
        Arc::make_mut(entries)
    }

    /// The value under `key`, to change; a new key goes last, as null.
    #[doc(hidden)]
    pub fn entry(&mut self, key: &str) -> &mut Value {
        let entries = self.entries_mut();
        let index = entries
            .iter()
            .position(|(name, _)| name.as_str() == key)
            .unwrap_or_else(|| {
                entries.push((key.into(), Value::NULL));
                entries.len() - 1
            });
        &mut entries[index].1
    }

    /// Sets `key`, unless `value` is null.
    #[doc(hidden)]
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        if !value.is_null() {
            *self.entry(key) = value;
        }
    }

    /// Takes `key` out of a map.
    #[doc(hidden)]
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let index = self
            .entries()
            .iter()
            .position(|(name, _)| name.as_str() == key)?;
        Some(self.entries_mut().remove(index).1)
    }
}

impl Index<&str> for Value {
    type Output = Value;
    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&NULL)
    }
}

impl Index<usize> for Value {
    type Output = Value;
    fn index(&self, index: usize) -> &Value {
        self.items().get(index).unwrap_or(&NULL)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (&self.data, &other.data) {
            (Data::Null, Data::Null) => true,
            (Data::Bool(a), Data::Bool(b)) => a == b,
            (Data::Int(a), Data::Int(b)) => a == b,
            (Data::Float(a), Data::Float(b)) => a == b,
            (Data::Int(a), Data::Float(b)) | (Data::Float(b), Data::Int(a)) => *a as f64 == *b,
            (Data::Text(a), Data::Text(b)) => a == b,
            (Data::List(a), Data::List(b)) => Arc::ptr_eq(a, b) || a == b,
            (Data::Map(a), Data::Map(b)) => {
                let same = |((key, value), twin): (&(Str, Value), &(Str, Value))| {
                    if *key == twin.0 {
                        *value == twin.1
                    } else {
                        other.get(key) == Some(value)
                    }
                };
                Arc::ptr_eq(a, b) || a.len() == b.len() && a.iter().zip(b.iter()).all(same)
            }
            _ => false,
        }
    }
}

impl PartialEq<&str> for Value {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == Some(other)
    }
}

impl PartialEq<i64> for Value {
    fn eq(&self, other: &i64) -> bool {
        self.as_i64() == Some(*other)
    }
}

impl PartialEq<bool> for Value {
    fn eq(&self, other: &bool) -> bool {
        self.as_bool() == Some(*other)
    }
}
