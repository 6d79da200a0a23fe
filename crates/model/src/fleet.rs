//! All that a config declares, and references between declarations.

use std::any::Any;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::{Field, Kind, KindInfo, Map, Origin, Seen, Setting, Shape, Str, Text, Value};

/// Rule names, each with the reason for silencing it.
pub type Allow = Map<Text, Text>;

/// A kind that a `#[declare]` function can return.
pub trait Declaration: Kind {
    /// Its `allow` field.
    fn allowed(&self) -> &Field<Allow>;

    /// Adds it to `fleet`, as the result of the `#[declare]` function at `declare`.
    fn join(self, fleet: &mut Fleet, declare: Origin);

    /// Its `name` field; empty if it has none.
    fn declared_name(&self) -> Str {
        match self.lookup("name").map(|name| name.export().data) {
            Some(crate::Data::Text(name)) => name,
            _ => Str::default(),
        }
    }
}

/// The declaration that a finding or a generated file belongs to.
#[derive(Clone, Default)]
pub struct Owner {
    /// Its macro call.
    pub call: Origin,
    /// The `#[declare]` function that returned it.
    pub declare: Origin,
    /// The rules that are silenced for it.
    pub allow: Field<Allow>,
}

/// A declaration in a fleet.
#[derive(Clone)]
pub struct Declared<K> {
    /// What was declared.
    pub value: K,
    /// By whom.
    pub owner: Owner,
}

impl<K> Deref for Declared<K> {
    type Target = K;
    fn deref(&self) -> &K {
        &self.value
    }
}

/// A declaration of any kind.
pub trait AnyDeclared: Any + Send + Sync {
    /// Its kind.
    fn kind(&self) -> &'static KindInfo;
    /// Its name; empty if it has none.
    fn name(&self) -> Str;
    /// Who declared it.
    fn owner(&self) -> &Owner;
    /// It as plain data.
    fn export(&self) -> Value;
    /// See [`Setting::visit`].
    fn visit(&self, see: &mut dyn FnMut(Seen<'_>));
    /// Each macro call that went into it, from the bottom of its `..base` chain up.
    fn layer_origins(&self) -> Vec<Origin>;
}

impl<K: Declaration> AnyDeclared for Declared<K> {
    fn kind(&self) -> &'static KindInfo {
        K::info()
    }

    fn name(&self) -> Str {
        self.value.declared_name()
    }

    fn owner(&self) -> &Owner {
        &self.owner
    }

    fn export(&self) -> Value {
        self.value.export()
    }

    fn visit(&self, see: &mut dyn FnMut(Seen<'_>)) {
        self.value.visit(self.owner.call, see);
    }

    fn layer_origins(&self) -> Vec<Origin> {
        self.value.layers().iter().map(Kind::origin).collect()
    }
}

/// Every declaration of a config, by kind.
#[derive(Default)]
pub struct Fleet {
    kinds: BTreeMap<&'static str, Vec<Box<dyn AnyDeclared>>>,
}

impl Fleet {
    pub(crate) fn add<K: Declaration>(&mut self, value: K, declare: Origin) {
        let owner = Owner {
            call: value.origin(),
            declare,
            allow: value.allowed().clone(),
        };
        let declared = self.kinds.entry(K::info().name).or_default();
        declared.push(Box::new(Declared { value, owner }));
    }

    /// Puts each kind in order of name, so that the order of declaration changes nothing.
    pub fn sort(&mut self) {
        for declared in self.kinds.values_mut() {
            declared.sort_by_cached_key(|one| {
                (
                    one.name(),
                    one.owner().declare.position(),
                    one.owner().call.position(),
                )
            });
        }
    }

    /// The declarations of one kind.
    pub fn all<K: Declaration>(&self) -> impl Iterator<Item = &Declared<K>> {
        let declared = self.kinds.get(K::info().name).into_iter().flatten();
        declared.filter_map(|one| (one.as_ref() as &dyn Any).downcast_ref())
    }

    /// The first declaration of that kind and name, in a sorted fleet.
    pub fn get<K: Declaration>(&self, name: &str) -> Option<&Declared<K>> {
        (self.find(K::info(), name)? as &dyn Any).downcast_ref()
    }

    /// Like [`Fleet::get`], for a kind that is known only at run time.
    pub fn find(&self, kind: &KindInfo, name: &str) -> Option<&dyn AnyDeclared> {
        let declared = self.kinds.get(kind.name)?;
        let first = declared.get(declared.partition_point(|one| one.name().as_str() < name))?;
        (first.name() == name).then_some(first.as_ref())
    }

    /// Every declaration.
    pub fn declarations(&self) -> impl Iterator<Item = &dyn AnyDeclared> {
        self.kinds.values().flatten().map(AsRef::as_ref)
    }
}

/// What a `#[declare]` function can return.
#[diagnostic::on_unimplemented(
    message = "a `#[declare]` function cannot return `{Self}`",
    note = "return a declaration, such as a `Cluster` or a `RunnerPool`, or a `Vec` of them; a function that makes a part of one needs no `#[declare]`"
)]
pub trait Declare: Clone + 'static {
    #[doc(hidden)]
    fn declare(self, fleet: &mut Fleet, declare: Origin);
}

#[diagnostic::do_not_recommend]
impl<K: Declaration> Declare for K {
    fn declare(self, fleet: &mut Fleet, declare: Origin) {
        self.join(fleet, declare);
    }
}

#[diagnostic::do_not_recommend]
impl<D: Declare> Declare for Vec<D> {
    fn declare(self, fleet: &mut Fleet, declare: Origin) {
        self.into_iter().for_each(|one| one.declare(fleet, declare));
    }
}

/// A reference to a declaration. It keeps only the name.
#[derive(Clone)]
pub struct Ref<K>(Str, PhantomData<fn() -> K>);

impl<K: Declaration> Ref<K> {
    /// A reference to `target`.
    pub fn to(target: &K) -> Self {
        Ref(target.declared_name(), PhantomData)
    }

    /// How it is exported from a field that can refer to several kinds.
    pub fn tagged(&self) -> Value {
        crate::object! { "kind": K::info().name, "name": self.name() }
    }
}

impl<K> Ref<K> {
    /// The target's name.
    pub fn name(&self) -> &Str {
        &self.0
    }
}

impl<K> AsRef<str> for Ref<K> {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl<K: Declaration> Setting for Ref<K> {
    fn shape() -> Shape {
        Shape::Reference(K::info())
    }

    fn export(&self) -> Value {
        self.name().into()
    }

    fn visit(&self, origin: Origin, see: &mut dyn FnMut(Seen<'_>)) {
        see(Seen::Reference(origin, K::info(), &self.0));
    }
}
