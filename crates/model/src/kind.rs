//! Kinds: the types that the config's macros make, and how their layers combine.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use crate::{AnyField, KindInfo, Origin, Seen, Setting, Value};

/// The fields of one kind.
#[doc(hidden)]
pub trait Fields: Clone + Default + Send + Sync + 'static {
    /// In the order of [`KindInfo::fields`].
    fn all(&self) -> Vec<&dyn AnyField>;
    fn named(&self, name: &str) -> Option<&dyn AnyField>;
    fn over(&self, lower: &Self) -> Self;
}

/// One macro call's fields, or the result of laying one over another.
#[doc(hidden)]
#[derive(Clone, Default)]
pub struct Block<F> {
    pub fields: F,
    pub origin: Origin,
    /// The lower and the upper layer, kept so that other layers can be ranked between them.
    pub layers: Option<[Arc<Block<F>>; 2]>,
}

/// A kind's share of its block. The kind's own `Drop` releases it, since rustc would otherwise
/// compile the dropping of every field of every kind into each config.
#[doc(hidden)]
#[derive(Clone)]
pub struct Handle<F>(ManuallyDrop<Option<Arc<Block<F>>>>);

impl<F: Fields> Handle<F> {
    const HELD: &str = "only `drop` releases a block";

    pub fn new(block: Arc<Block<F>>) -> Self {
        Handle(ManuallyDrop::new(Some(block)))
    }

    pub fn block(&self) -> &Arc<Block<F>> {
        self.0.as_ref().expect(Self::HELD)
    }

    pub fn make_mut(&mut self) -> &mut Block<F> {
        Arc::make_mut(self.0.as_mut().expect(Self::HELD))
    }

    pub fn release(&mut self) {
        *self.0 = None;
    }
}

/// A type that one of the config's macros makes. Its fields are read as `pool.cpu`.
pub trait Kind: Setting + Default {
    #[doc(hidden)]
    type Fields: Fields;

    /// Its name, docs and fields.
    fn info() -> &'static KindInfo;

    #[doc(hidden)]
    fn block(&self) -> &Arc<Block<Self::Fields>>;

    #[doc(hidden)]
    fn from_block(block: Arc<Block<Self::Fields>>) -> Self;

    /// Where its macro was called.
    fn origin(&self) -> Origin {
        self.block().origin
    }

    /// This over `lower`: a scalar or a list replaces, and maps and nested blocks merge by key.
    fn over(&self, lower: &Self) -> Self {
        let (upper, lower) = (self.block(), lower.block());
        Self::from_block(Arc::new(Block {
            fields: upper.fields.over(&lower.fields),
            origin: upper.origin.or(lower.origin),
            layers: Some([lower.clone(), upper.clone()]),
        }))
    }

    /// What it inherits from `..base`, and what its own call says.
    fn split(&self) -> (Option<Self>, Self) {
        match self.block().layers.clone() {
            Some([lower, upper]) => (Some(Self::from_block(lower)), Self::from_block(upper)),
            None => (None, self.clone()),
        }
    }

    /// Each macro call that went into it, from the lowest to the one that has the last word.
    fn layers(&self) -> Vec<Self> {
        match self.split() {
            (Some(lower), upper) => [lower.layers(), upper.layers()].concat(),
            (None, only) => vec![only],
        }
    }

    /// The field of that name.
    fn lookup(&self, name: &str) -> Option<&dyn AnyField> {
        self.block().fields.named(name)
    }

    /// Where the field of that name was given a value, if it has one.
    fn given_at(&self, name: &str) -> Option<Origin> {
        self.lookup(name)
            .filter(|field| field.has_value())?
            .written_at()
    }
}

pub(crate) fn export<K: Kind>(kind: &K) -> Value {
    let fields = K::info().fields.iter().zip(kind.block().fields.all());
    let set = fields.filter(|(_, field)| field.has_value());
    Value::map(set.map(|(info, field)| (crate::Str::literal(info.name), field.export())))
}

pub(crate) fn visit(
    kind: &'static KindInfo,
    fields: Vec<&dyn AnyField>,
    origin: Origin,
    see: &mut dyn FnMut(Seen<'_>),
) {
    for (info, field) in kind.fields.iter().zip(fields) {
        if field.has_value() {
            field.visit(see);
        } else if info.required {
            see(Seen::Missing(
                field.written_at().unwrap_or(origin),
                kind,
                info,
            ));
        }
    }
}

/// Defines a kind: its type, a setter for each field, and its description.
///
/// A `block` is the value of another kind's field. A `declared` kind can also be returned by a
/// `#[declare]` function, and gets the field `allow`.
///
/// What a config calls is `#[inline(never)]` and not generic, so that it is compiled once, here, and
/// not after each edit.
macro_rules! kind {
    ($(#[doc = $doc:literal])+ block $kind:ident = $name:ident { $($fields:tt)* }) => {
        kind!(@define false, $(#[doc = $doc])+ $kind $name { $($fields)* });
    };
    ($(#[doc = $doc:literal])+ declared $kind:ident = $name:ident { $($fields:tt)* }) => {
        kind!(@define true, $(#[doc = $doc])+ $kind $name {
            $($fields)*
            /// Rules to silence for this declaration, each with the reason:
            /// `[("release-name-differs", "adopted from a live cluster")]`.
            allow: $crate::Allow,
        });

        #[doc(hidden)]
        impl $crate::Declaration for $kind {
            fn allowed(&self) -> &$crate::Field<$crate::Allow> {
                &self.allow
            }

            #[inline(never)]
            fn join(self, fleet: &mut $crate::Fleet, declare: $crate::Origin) {
                fleet.add(self, declare);
            }
        }

        converts!($crate::Ref<$kind>:
            $kind => |target| $crate::Ref::to(&target),
            &$kind => |target| $crate::Ref::to(target),
        );
    };
    (@required) => { false };
    (@required required) => { true };
    (@define $declared:literal, $(#[doc = $doc:literal])+ $kind:ident $name:ident {
        $($(#[doc = $field_doc:literal])+ $field:ident: $type:ty $([$required:ident])?,)*
    }) => {
        $(#[doc = $doc])+
        #[derive(Clone)]
        #[must_use]
        pub struct $kind($crate::kind::Handle<<Self as $crate::Kind>::Fields>);

        const _: () = {
            use std::sync::Arc;

            use $crate::kind::{Block, Handle};

            #[derive(Clone, Default)]
            #[non_exhaustive]
            pub struct Fields {
                $($(#[doc = $field_doc])+ pub $field: $crate::Field<$type>,)*
            }

            static INFO: $crate::KindInfo = $crate::KindInfo {
                name: stringify!($name),
                type_name: stringify!($kind),
                docs: concat!($($doc, "\n"),+),
                declared: $declared,
                fields: &[$($crate::FieldInfo {
                    name: stringify!($field),
                    docs: concat!($($field_doc, "\n"),+),
                    required: kind!(@required $($required)?),
                    shape: <$type as $crate::Setting>::shape,
                }),*],
            };

            // The setters bear the fields' names, whatever clippy would call a method.
            #[allow(clippy::wrong_self_convention, clippy::should_implement_trait)]
            impl $kind {
                #[doc(hidden)]
                pub fn __new(origin: impl Into<$crate::Origin>) -> Self {
                    #[inline(never)]
                    fn new(origin: $crate::Origin) -> $kind {
                        $kind(Handle::new(Arc::new(Block { origin, ..Block::default() })))
                    }
                    new(origin.into())
                }

                #[doc(hidden)]
                #[inline(never)]
                pub fn __base(self, base: Self) -> Self {
                    $crate::Kind::over(&self, &base)
                }

                $(
                    $(#[doc = $field_doc])+
                    pub fn $field(self, value: impl $crate::Convert<$type>, origin: impl Into<$crate::Origin>) -> Self {
                        #[inline(never)]
                        fn set(mut kind: $kind, given: $crate::Given<$type>, origin: $crate::Origin) -> $kind {
                            kind.0.make_mut().fields.$field = $crate::Field::new(given, origin);
                            kind
                        }
                        let origin = origin.into();
                        set(self, value.convert(origin), origin)
                    }
                )*
            }

            impl Default for $kind {
                fn default() -> Self {
                    $kind::__new($crate::Origin::NONE)
                }
            }

            impl Drop for $kind {
                #[inline(never)]
                fn drop(&mut self) {
                    self.0.release();
                }
            }

            #[doc(hidden)]
            impl std::ops::Deref for $kind {
                type Target = Fields;
                fn deref(&self) -> &Fields {
                    &self.0.block().fields
                }
            }

            impl $crate::kind::Fields for Fields {
                fn all(&self) -> Vec<&dyn $crate::AnyField> {
                    vec![$(&self.$field),*]
                }

                #[allow(clippy::match_single_binding)]
                fn named(&self, name: &str) -> Option<&dyn $crate::AnyField> {
                    match name {
                        $(stringify!($field) => Some(&self.$field),)*
                        _ => None,
                    }
                }

                fn over(&self, _lower: &Self) -> Self {
                    Fields { $($field: self.$field.over(&_lower.$field)),* }
                }
            }

            #[doc(hidden)]
            impl $crate::Kind for $kind {
                type Fields = Fields;

                fn info() -> &'static $crate::KindInfo {
                    &INFO
                }

                fn block(&self) -> &Arc<Block<Fields>> {
                    self.0.block()
                }

                fn from_block(block: Arc<Block<Fields>>) -> Self {
                    $kind(Handle::new(block))
                }
            }

            #[doc(hidden)]
            impl $crate::Setting for $kind {
                fn shape() -> $crate::Shape {
                    $crate::Shape::Block(&INFO)
                }

                fn export(&self) -> $crate::Value {
                    $crate::kind::export(self)
                }

                fn merged(&self, lower: &Self) -> Option<Self> {
                    Some($crate::Kind::over(self, lower))
                }

                fn visit(&self, _: $crate::Origin, see: &mut dyn FnMut($crate::Seen<'_>)) {
                    $crate::kind::visit(&INFO, $crate::kind::Fields::all(&self.0.block().fields), self.0.block().origin, see);
                }
            }

            converts!($kind: $kind => |kind| kind, &$kind => |kind| kind.clone());
        };
    };
}

/// Defines an enum that a field can hold: `Variant = "how it is exported"`.
macro_rules! choice {
    ($(#[doc = $doc:literal])+ $choice:ident {
        $($(#[doc = $variant_doc:literal])+ $variant:ident = $text:literal,)+
    }) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum $choice {
            $($(#[doc = $variant_doc])+ $variant,)+
        }

        impl AsRef<str> for $choice {
            fn as_ref(&self) -> &str {
                match self {
                    $($choice::$variant => $text,)+
                }
            }
        }

        #[doc(hidden)]
        impl $crate::Setting for $choice {
            fn shape() -> $crate::Shape {
                $crate::Shape::Choice(&$crate::ChoiceInfo {
                    name: stringify!($choice),
                    variants: &[$($crate::VariantInfo {
                        path: concat!(stringify!($choice), "::", stringify!($variant)),
                        text: $text,
                        docs: concat!($($variant_doc, "\n"),+),
                    }),+],
                })
            }

            fn export(&self) -> $crate::Value {
                AsRef::<str>::as_ref(self).into()
            }
        }

        converts!($choice: $choice => |choice| choice);
    };
}

/// Lists what a module gives to configs: its kinds, each of which gets a macro, and other items.
macro_rules! exports {
    (kinds: [$($kind:ident),* $(,)?], items: [$($item:ident),* $(,)?] $(,)?) => {
        pub(crate) fn kinds() -> Vec<&'static $crate::KindInfo> {
            vec![$(<$kind as $crate::Kind>::info()),*]
        }

        pub(crate) mod prelude {
            $(pub use super::$kind;)*
            $(pub use super::$item;)*
        }
    };
}
