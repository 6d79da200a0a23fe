//! What an Argosmith config declares: kinds, validated scalars and their origins.
//!
//! Configs use the `argosmith` crate. This one is its inside, and makes no promise of stability.
//!
//! Each public module but `credential` is a chapter of the reference. Those that are one file only list their kinds,
//! which are defined in `parts/` and `declarations/`.

#[macro_use]
mod convert;
#[macro_use]
mod kind;
#[macro_use]
mod scalars;
#[macro_use]
mod shorthands;

pub mod apps;
pub mod arc;
mod collections;
pub mod credential;
mod declarations;
mod field;
mod fleet;
pub mod install;
mod origin;
mod parts;
pub mod review;
pub mod secrets;
pub mod sets;
pub mod settings;
mod shape;
mod text;
mod value;
mod values;

pub use collections::{Entry, Items, List, Map, Pair};
pub use convert::{Convert, Given, Unset, unset};
pub use field::{AnyField, Field, Located, Seen, Setting};
pub use fleet::{Allow, AnyDeclared, Declaration, Declare, Declared, Fleet, Owner, Ref};
pub use kind::Kind;
pub use origin::{DataLine, Origin, Position};
pub use scalars::*;
pub use shape::{
    Checked, ChoiceInfo, FieldInfo, Invalid, KindInfo, Shape, TextInfo, VariantInfo,
    diagnostic_text, doc_text, invalid,
};
pub use text::{Str, is_misspelling, nearest, shifts_with_its_call};
pub use value::{Data, Value};
pub use values::{Patch, Patches, Values};

/// What a config can name.
pub mod prelude {
    pub use crate::apps::prelude::*;
    pub use crate::arc::prelude::*;
    pub use crate::install::prelude::*;
    #[allow(unused_imports)]
    pub use crate::review::prelude::*;
    pub use crate::secrets::prelude::*;
    #[allow(unused_imports)]
    pub use crate::sets::prelude::*;
    pub use crate::settings::prelude::*;
    pub use crate::{Patch, Value, Values, unset};
}

/// Every kind, in the order of the reference.
pub fn kinds() -> Vec<&'static KindInfo> {
    let areas = [
        apps::kinds(),
        sets::kinds(),
        arc::kinds(),
        secrets::kinds(),
        install::kinds(),
        settings::kinds(),
        review::kinds(),
    ];
    areas.into_iter().flatten().chain([Patch::info()]).collect()
}
