//! Rules about the config itself, whatever it declares.

mod config_panic;
mod declaration_cycle;
mod duplicate_declaration;
mod invalid_allow;
mod invalid_value;
mod missing_declare;
mod missing_field;
mod object_too_large;
mod output_path;
mod patch_target;
mod undeclared_reference;
mod unreached_file;
mod unreadable_file;
mod unused_allow;

pub use object_too_large::{BYTES_IN_ROOT_STATUS, BYTES_IN_SET_STATUS};
pub(crate) use output_path::output_paths;
pub(crate) use unused_allow::unused_allows;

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
