//! A team's own rules and levels.

mod catalogue;
mod invalid_level;
mod invalid_policy;
mod policies;
mod terraform_owns_object;

pub(crate) use catalogue::Catalogue;
pub(crate) use policies::run_policies;

use crate::Rule;

pub(crate) static RULES: &[&Rule] = &[
    &invalid_level::RULE,
    &invalid_policy::RULE,
    &terraform_owns_object::RULE,
];
