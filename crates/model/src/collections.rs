//! Lists, which replace what they override, and maps, which merge into it by key.

use std::collections::{BTreeMap, HashSet};

use crate::{Convert, Field, Given, Invalid, Located, Origin, Seen, Setting, Shape, Value};

/// A list.
#[derive(Clone)]
pub struct List<T>(Vec<Located<T>>);

/// A list of `(key, value)` pairs, in the order written.
#[derive(Clone)]
pub struct Map<K, V>(Vec<Entry<K, V>>);

/// One `(key, value)` pair.
#[derive(Clone)]
pub struct Entry<K, V> {
    key: Located<K>,
    /// `None` is `unset`, which must outlive a merge to reach the layers further down.
    value: Option<Located<V>>,
}

impl<T> List<T> {
    /// The items.
    pub fn items(&self) -> &[Located<T>] {
        &self.0
    }
}

impl<K: AsRef<str>, V> Map<K, V> {
    /// The pairs.
    pub fn entries(&self) -> impl Iterator<Item = (&Located<K>, &Located<V>)> {
        self.0
            .iter()
            .filter_map(|entry| Some((&entry.key, entry.value.as_ref()?)))
    }
}

impl<T> Field<List<T>> {
    /// The items; none if the field has no value.
    pub fn items(&self) -> &[Located<T>] {
        self.get().map_or(&[], List::items)
    }
}

impl<K: AsRef<str>, V> Field<Map<K, V>> {
    /// The pairs; none if the field has no value.
    pub fn entries(&self) -> impl Iterator<Item = (&Located<K>, &Located<V>)> {
        self.get().into_iter().flat_map(Map::entries)
    }

    /// The value under `key`.
    pub fn entry(&self, key: &str) -> Option<&Located<V>> {
        self.entries()
            .find(|(name, _)| name.value.as_ref() == key)
            .map(|(_, value)| value)
    }
}

impl<T: Setting> Setting for List<T> {
    fn shape() -> Shape {
        Shape::List(Box::new(T::shape()))
    }

    fn export(&self) -> Value {
        Value::list(&self.0)
    }

    fn visit(&self, _: Origin, see: &mut dyn FnMut(Seen<'_>)) {
        for item in &self.0 {
            item.value.visit(item.origin, see);
        }
    }
}

impl<K: Setting + AsRef<str>, V: Setting> Setting for Map<K, V> {
    fn shape() -> Shape {
        Shape::Map(Box::new(K::shape()), Box::new(V::shape()))
    }

    fn export(&self) -> Value {
        Value::map(
            self.entries()
                .map(|(key, value)| (key.value.as_ref(), value)),
        )
    }

    fn merged(&self, lower: &Self) -> Option<Self> {
        let mut entries = lower.0.clone();
        let mut inherited: Vec<_> = lower
            .0
            .iter()
            .map(|entry| Some(entry.key.value.as_ref()))
            .collect();
        for upper in &self.0 {
            let mut entry = upper.clone();
            // A key that `self` repeats stays repeated, so that the rules still see it.
            let Some(index) = inherited
                .iter()
                .position(|key| *key == Some(upper.key.value.as_ref()))
            else {
                entries.push(entry);
                continue;
            };
            inherited[index] = None;
            if let (Some(upper), Some(lower)) = (&mut entry.value, &entries[index].value)
                && let Some(merged) = upper.value.merged(&lower.value)
            {
                upper.value = merged;
            }
            entries[index] = entry;
        }
        Some(Map(entries))
    }

    fn visit(&self, _: Origin, see: &mut dyn FnMut(Seen<'_>)) {
        let mut keys = HashSet::new();
        for (key, value) in self.entries() {
            let name = key.value.as_ref();
            if self.0.len() > 1 && !keys.insert(name) {
                let message =
                    format!("`{name}` is given twice, and one of its values would be lost");
                see(Seen::Invalid(
                    key.origin,
                    Invalid {
                        message,
                        help: "remove one of the two".into(),
                    },
                ));
            }
            key.value.visit(key.origin, see);
            value.value.visit(value.origin, see);
        }
    }
}

/// An array literal, converted element by element so that its elements can differ in type.
#[doc(hidden)]
pub struct Items<T>(Vec<Located<T>>);

impl<T> Items<T> {
    pub fn empty() -> Self {
        Items(Vec::new())
    }

    pub fn item(mut self, item: impl Convert<T>, origin: impl Into<Origin>) -> Self {
        let origin = origin.into();
        if let Given::Value(value) = item.convert(origin) {
            self.0.push(Located { value, origin });
        }
        self
    }

    fn of<V: Convert<T>>(items: impl IntoIterator<Item = V>, origin: Origin) -> Self {
        items
            .into_iter()
            .fold(Items::empty(), |all, item| all.item(item, origin))
    }
}

#[diagnostic::do_not_recommend]
impl<T> Convert<List<T>> for Items<T> {
    fn convert(self, _: Origin) -> Given<List<T>> {
        Given::Value(List(self.0))
    }
}

#[diagnostic::do_not_recommend]
impl<K, V> Convert<Map<K, V>> for Items<Entry<K, V>> {
    fn convert(self, _: Origin) -> Given<Map<K, V>> {
        Given::Value(Map(self.0.into_iter().map(|entry| entry.value).collect()))
    }
}

/// A pair literal, with the origin of each half.
#[doc(hidden)]
pub struct Pair<A, B, O>(pub A, pub O, pub B, pub O);

#[diagnostic::do_not_recommend]
impl<K, V, A: Convert<K>, B: Convert<V>, O: Into<Origin>> Convert<Entry<K, V>> for Pair<A, B, O> {
    fn convert(self, _: Origin) -> Given<Entry<K, V>> {
        let Pair(key, key_origin, value, origin) = self;
        let (key_origin, origin) = (key_origin.into(), origin.into());
        let value = match value.convert(origin) {
            Given::Value(value) => Some(Located { value, origin }),
            Given::Unset => None,
            Given::Nothing => return Given::Nothing,
        };
        key.convert(key_origin).map(|key| Entry {
            key: Located {
                value: key,
                origin: key_origin,
            },
            value,
        })
    }
}

#[diagnostic::do_not_recommend]
impl<K, V, A: Convert<K>, B: Convert<V>> Convert<Entry<K, V>> for (A, B) {
    fn convert(self, origin: Origin) -> Given<Entry<K, V>> {
        Pair(self.0, origin, self.1, origin).convert(origin)
    }
}

macro_rules! sequences {
    ($([$($generics:tt)*] $source:ty => |$items:ident| $iterate:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, I: Convert<T> + Clone, $($generics)*> Convert<List<T>> for $source {
            fn convert(self, origin: Origin) -> Given<List<T>> {
                let $items = self;
                Items::<T>::of($iterate, origin).convert(origin)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<K, V, I: Convert<Entry<K, V>> + Clone, $($generics)*> Convert<Map<K, V>> for $source {
            fn convert(self, origin: Origin) -> Given<Map<K, V>> {
                let $items = self;
                Items::<Entry<K, V>>::of($iterate, origin).convert(origin)
            }
        }
    )*};
}

sequences! {
    [] Vec<I> => |items| items;
    [] &Vec<I> => |items| items.iter().cloned();
    [] &[I] => |items| items.iter().cloned();
    [const N: usize] [I; N] => |items| items;
    [const N: usize] &[I; N] => |items| items.iter().cloned();
}

// A `HashMap` is left out on purpose: its order would change the output from run to run.
#[diagnostic::do_not_recommend]
impl<K, V, A: Convert<K>, B: Convert<V>> Convert<Map<K, V>> for BTreeMap<A, B> {
    fn convert(self, origin: Origin) -> Given<Map<K, V>> {
        Items::<Entry<K, V>>::of(self, origin).convert(origin)
    }
}
