//! A team's own rules.

use std::sync::Arc;

use super::Deployed;
use crate::{Convert, Given, Name, Origin, Setting, Shape, Text, TextInfo, Value};

kind! {
    /// A rule of the team's own, as a plain Rust function. What it objects to fails the build at
    /// the offending value, and `allow` and `levels!` take its name like any rule's.
    declared Policy = policy {
        /// Its name, such as `production-pins-revision`.
        name: Name [required],
        /// A function that is called for each Application: `fn(&Deployed, &mut Objections)`.
        check: Check,
        /// A function that is called once, for budgets and the like:
        /// `fn(&[Deployed], &mut Objections)`.
        check_all: CheckAll,
        /// How to comply. It is shown under each finding, and by `explain`.
        help: Text,
    }
}

/// What a policy objects to.
#[derive(Default)]
pub struct Objections(Vec<Objection>);

/// One offending value.
#[doc(hidden)]
pub struct Objection {
    /// The position of its Application among those that the policy was shown.
    pub application: usize,
    pub origin: Origin,
    pub message: String,
}

impl Objections {
    /// Objects to `value`, a part of `app`. The finding goes under the config's token that wrote
    /// the value, or under the declaration if the value is absent or a default.
    pub fn add(&mut self, app: &Deployed, value: &Value, message: impl Into<String>) {
        self.0.push(Objection {
            application: app.index,
            origin: value.origin,
            message: message.into(),
        });
    }

    #[doc(hidden)]
    pub fn into_vec(self) -> Vec<Objection> {
        self.0
    }
}

macro_rules! function {
    ($(#[doc = $doc:literal])+ $name:ident($argument:ty)) => {
        $(#[doc = $doc])+
        #[derive(Clone)]
        #[allow(clippy::type_complexity)]
        pub struct $name(pub Arc<dyn Fn($argument, &mut Objections) + Send + Sync>);

        impl Setting for $name {
            fn shape() -> Shape {
                Shape::Text(&TextInfo {
                    name: stringify!($name),
                    docs: concat!($($doc, "\n"),+),
                    check: |_| Ok(()),
                })
            }

            fn export(&self) -> Value {
                "(function)".into()
            }
        }

        impl<F: Fn($argument, &mut Objections) + Send + Sync + 'static> Convert<$name> for F {
            fn convert(self, _: Origin) -> Given<$name> {
                Given::Value($name(Arc::new(self)))
            }
        }
    };
}

function! {
    /// The name of a Rust function that looks at one Application.
    Check(&Deployed)
}

function! {
    /// The name of a Rust function that looks at all Applications.
    CheckAll(&[Deployed])
}
