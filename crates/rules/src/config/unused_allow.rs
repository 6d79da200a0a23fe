use std::collections::{BTreeMap, HashSet};

use argosmith_model::{Located, Origin, Owner, Str, Text};
use argosmith_plan::{Plan, Problem};

use crate::review::Catalogue;

rule! {
    /// An `allow` silences nothing.
    ///
    /// Left in place, it would hide the next real fault. One in a prototype counts as used if any
    /// declaration that inherits it needs it.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", allow = [("release-name-differs", "adopted")], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ..standard())
    /// ```
    name = "unused-allow",
    level = Warning,
}

/// Each `allow` that was written, once: its owner, the rule and the reason.
pub(super) fn allows(plan: &Plan) -> impl Iterator<Item = (Owner, Located<Text>, Located<Text>)> {
    // An Application's owner also has what environments and `on` allow.
    let declared = plan.fleet.declarations().map(|declared| declared.owner());
    let mut written = BTreeMap::new();
    for owner in declared.chain(
        plan.deployment
            .applications
            .iter()
            .map(|application| &application.owner),
    ) {
        for (name, reason) in owner.allow.entries() {
            written
                .entry((name.origin, name.value.clone()))
                .or_insert_with(|| (owner.clone(), name.clone(), reason.clone()));
        }
    }
    written.into_values()
}

pub(crate) fn unused_allows(
    plan: &Plan,
    used: &HashSet<(Origin, Str)>,
    problems: &mut Vec<Problem>,
) {
    let catalogue = Catalogue::of(plan);
    for (owner, name, _) in allows(plan) {
        if catalogue.get(&name).allowable
            && !used.contains(&(name.origin, Str::clone(&name)))
            && owner.allow.entry(RULE.name).is_none()
        {
            let message = format!(
                "`{}` finds nothing here, so this `allow` could only hide a later fault",
                name.value
            );
            problems.push(Problem::new(
                RULE.name,
                &owner,
                name.origin,
                message,
                "remove it",
            ));
        }
    }
}
