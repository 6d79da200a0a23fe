//! Rules about Secrets.

mod encrypted_file;
mod secret_keys_mismatch;
mod secret_not_provided;

use crate::Rule;

pub(crate) static RULES: &[&Rule] = &[
    &encrypted_file::RULE,
    &secret_keys_mismatch::RULE,
    &secret_not_provided::RULE,
];
