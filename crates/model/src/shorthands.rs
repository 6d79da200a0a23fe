//! Macros that several kinds are defined with.

/// Defines a field type that is one of several others: `Variant(Type)`.
///
/// Each variant's type converts to it. A variant that takes strings is listed with `text:`.
macro_rules! either {
    ($(#[doc = $doc:literal])+ $either:ident $(, text: $text:ident($text_type:ty))? {
        $($variant:ident($type:ty),)+
    }) => {
        either!(@define $(#[doc = $doc])+ $either { $($text($text_type),)? $($variant($type),)+ });
        $(converts_text!($either, |text| $either::$text(<$text_type>::new(text)));)?
        $(converts!($either:
            $type => |value| $either::$variant(value),
            &$type => |value| $either::$variant(value.clone()),
        );)+
    };
    (@define $(#[doc = $doc:literal])+ $either:ident { $($variant:ident($type:ty),)+ }) => {
        $(#[doc = $doc])+
        #[derive(Clone)]
        #[allow(missing_docs)]
        pub enum $either {
            $($variant($type),)+
        }

        impl $crate::Setting for $either {
            fn shape() -> $crate::Shape {
                $crate::Shape::Either(vec![$(<$type as $crate::Setting>::shape()),+])
            }

            fn export(&self) -> $crate::Value {
                match self {
                    $($either::$variant(value) => $crate::Setting::export(value),)+
                }
            }

            fn merged(&self, lower: &Self) -> Option<Self> {
                match (self, lower) {
                    $(($either::$variant(upper), $either::$variant(lower)) => {
                        $crate::Setting::merged(upper, lower).map($either::$variant)
                    })+
                    _ => None,
                }
            }

            fn visit(&self, origin: $crate::Origin, see: &mut dyn FnMut($crate::Seen<'_>)) {
                match self {
                    $($either::$variant(value) => $crate::Setting::visit(value, origin, see),)+
                }
            }
        }
    };
}

/// Defines a block that ends with the fields for a container's requests and limits.
macro_rules! sized_kind {
    ($(#[doc = $doc:literal])+ block $kind:ident = $name:ident { $($fields:tt)* }) => {
        kind! {
            $(#[doc = $doc])+
            block $kind = $name {
                $($fields)*
                /// The CPU to request.
                cpu: $crate::Quantity,
                /// The CPU at which it is throttled.
                cpu_limit: $crate::Quantity,
                /// The memory to request.
                memory: $crate::Bytes,
                /// The memory at which it is killed.
                memory_limit: $crate::Bytes,
                /// The disk space on the node to request.
                ephemeral_storage: $crate::Bytes,
                /// The disk space on the node at which the pod is evicted.
                ephemeral_storage_limit: $crate::Bytes,
            }
        }
    };
}
