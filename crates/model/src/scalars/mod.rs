//! Strings and numbers with a validator. The macros run it on literals, and the rules on the rest.

/// Defines a kind of string: `Name => validator;`.
macro_rules! text {
    ($($(#[doc = $doc:literal])+ $name:ident => $check:expr;)+) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name($crate::Str);

        impl $name {
            /// Checks a string.
            pub const CHECK: fn(&str) -> $crate::Checked = $check;

            /// Wraps a string, valid or not.
            pub fn new(text: impl Into<$crate::Str>) -> Self {
                $name(text.into())
            }
        }

        impl std::ops::Deref for $name {
            type Target = $crate::Str;
            fn deref(&self) -> &$crate::Str {
                &self.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }

        impl $crate::Setting for $name {
            fn shape() -> $crate::Shape {
                $crate::Shape::Text(&$crate::TextInfo {
                    name: stringify!($name),
                    docs: concat!($($doc, "\n"),+),
                    check: $name::CHECK,
                })
            }

            fn export(&self) -> $crate::Value {
                (&self.0).into()
            }

            fn visit(&self, origin: $crate::Origin, see: &mut dyn FnMut($crate::Seen<'_>)) {
                if let Err(invalid) = Self::CHECK(&self.0)
                    && !self.0.contains($crate::PARAMETER_MARK)
                {
                    see($crate::Seen::Invalid(origin, invalid));
                }
            }
        }

        converts_text!($name, $name);
    )+};
}

mod cron;
mod duration;
mod image;
mod name;
mod number;
mod path;
mod quantity;
mod url;
mod version;

pub use cron::{Cron, CronFields, TimeZone};
pub use duration::Duration;
pub use image::Image;
pub use name::{
    EnvName, LabelKey, LabelValue, Name, ObjectName, Text, check_name, reads_as_plain_text,
};
pub use number::{Count, CountRange, Int};
pub use path::{File, RepoPath, WorkspacePath};
pub use quantity::{Bytes, Quantity};
pub use url::{GitHubUrl, RepoUrl, Url};
pub use version::{Revision, Version};

/// Starts an ApplicationSet's parameter inside a string. Such a string is checked once expanded.
pub const PARAMETER_MARK: char = '\u{E000}';
