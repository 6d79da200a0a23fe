//! From what a config writes to what a field holds. Nothing here fails: bad input is kept for the
//! rules, so that one run reports every fault.

use crate::Origin;

/// What an expression gives a field.
pub enum Given<T> {
    /// A value.
    Value(T),
    /// The removal of what was inherited.
    Unset,
    /// Nothing, as if the field were not written.
    Nothing,
}

impl<T> Given<T> {
    /// Converts the value, if there is one.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Given<U> {
        match self {
            Given::Value(value) => Given::Value(convert(value)),
            Given::Unset => Given::Unset,
            Given::Nothing => Given::Nothing,
        }
    }
}

/// An expression that can be written for a field of type `T`.
#[diagnostic::on_unimplemented(
    message = "this field takes `{T}`, and the value is `{Self}`",
    label = "the wrong kind of value",
    note = "text and quantities go in quotes (\"2\"), lists in brackets ([a, b]), maps are lists of pairs ([(\"key\", \"value\")]), and a declaration is named by calling its function (clusters::ci())"
)]
pub trait Convert<T> {
    #[doc(hidden)]
    fn convert(self, origin: Origin) -> Given<T>;
}

/// The type of [`unset`].
#[derive(Clone, Copy)]
pub struct Unset;

/// Removes what was inherited: a whole field (`docker = unset`) or one key of a map
/// (`env = [("DEBUG", unset)]`).
#[allow(non_upper_case_globals)]
pub const unset: Unset = Unset;

#[diagnostic::do_not_recommend]
impl<T> Convert<T> for Unset {
    fn convert(self, _: Origin) -> Given<T> {
        Given::Unset
    }
}

/// `None` leaves the field as it was, which suits declarations made in a loop.
#[diagnostic::do_not_recommend]
impl<T, V: Convert<T>> Convert<T> for Option<V> {
    fn convert(self, origin: Origin) -> Given<T> {
        self.map_or(Given::Nothing, |value| value.convert(origin))
    }
}

/// Lets each source type be written for `$target`: `converts!(Target: A => |a| …, B => |b| …)`.
macro_rules! converts {
    ($target:ty: $($source:ty => |$value:pat_param| $convert:expr),+ $(,)?) => {$(
        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl $crate::Convert<$target> for $source {
            fn convert(self, _: $crate::Origin) -> $crate::Given<$target> {
                let $value = self;
                $crate::Given::Value($convert)
            }
        }
    )+};
}

/// Lets every string type be written for `$target`: `converts_text!(Target, |text: Str| …)`.
macro_rules! converts_text {
    ($target:ty, $convert:expr) => {
        converts!($target:
            &str => |text| $convert($crate::Str::from(text)),
            &&str => |text| $convert($crate::Str::from(*text)),
            String => |text| $convert($crate::Str::from(text)),
            &String => |text| $convert($crate::Str::from(text)),
        );
    };
}
