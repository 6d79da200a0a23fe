//! Rules about the config itself, whatever it declares.

mod config_panic;
mod declaration_cycle;
mod duplicate_declaration;
mod fields;
mod invalid_allow;
pub(crate) mod invalid_value;
mod missing_declare;
pub(crate) mod missing_field;
mod object_too_large;
mod output_path;
mod patch_target;
pub(crate) mod undeclared_reference;
mod unreached_file;
pub(crate) mod unreadable_file;
mod unused_allow;

pub(crate) use fields::Fields;
pub use object_too_large::{BYTES_IN_ROOT_STATUS, BYTES_IN_SET_STATUS};

use crate::Rule;

pub(crate) static RULES: &[&Rule] = &[
    &config_panic::RULE,
    &declaration_cycle::RULE,
    &duplicate_declaration::RULE,
    &invalid_allow::RULE,
    &invalid_value::RULE,
    &missing_declare::RULE,
    &missing_field::RULE,
    &object_too_large::RULE,
    &patch_target::RULE,
    &undeclared_reference::RULE,
    &unreached_file::RULE,
    &unreadable_file::RULE,
];

/// These judge what is left once the others have run.
pub(crate) static LAST: &[&Rule] = &[&unused_allow::RULE, &output_path::RULE];
