//! What is worked out once, for several rules.

use argosmith_plan::Plan;

use crate::arc::{Mismatched, mismatches};
use crate::config::Fields;
use crate::settings::Scripts;

/// A plan, with the results that several rules share.
pub struct Survey<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) fields: Fields<'a>,
    pub(crate) mismatches: Vec<Mismatched<'a>>,
    pub(crate) scripts: Scripts<'a>,
}

impl<'a> Survey<'a> {
    pub(crate) fn of(plan: &'a Plan) -> Self {
        Survey {
            plan,
            fields: Fields::of(plan),
            mismatches: mismatches(plan),
            scripts: Scripts::run(plan),
        }
    }
}
