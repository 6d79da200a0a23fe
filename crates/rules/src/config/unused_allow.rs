use std::collections::BTreeMap;

use argosmith_model::{Located, Owner, Str, Text};
use argosmith_plan::Plan;

use crate::review::Catalogue;
use crate::{Outcome, Report, reads_objects};

rule! {
    /// An `allow` silences nothing.
    ///
    /// Left in place, it would hide the next real fault. One in a prototype counts as used if any
    /// declaration that inherits it needs it. One for a rule about charts or their objects is judged
    /// only by `check --render`.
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
    outcome = check,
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

/// Whether the rule may yet find something in objects that only the command line sees.
fn awaits_rendering(plan: &Plan, name: &str) -> bool {
    let is_unseen = || (plan.deployment.sources()).any(|(_, source)| source.unseen().is_some());
    reads_objects(name) && (plan.remarks.is_none() || is_unseen())
}

fn check(&Outcome { plan, used, .. }: &Outcome<'_>, report: &mut Report<'_>) {
    let catalogue = Catalogue::of(plan);
    for (owner, name, _) in allows(plan) {
        if catalogue.get(&name).allowable
            && !used.contains(&(name.origin, Str::clone(&name)))
            && owner.allow.entry(RULE.name).is_none()
            && !awaits_rendering(plan, &name)
        {
            let message = format!(
                "`{}` finds nothing here, so this `allow` could only hide a later fault",
                name.value
            );
            report.add(&owner, name.origin, message, "remove it");
        }
    }
}
