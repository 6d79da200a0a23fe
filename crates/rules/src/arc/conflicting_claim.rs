use std::collections::HashMap;

use argosmith_model::Kind;
use argosmith_plan::Plan;
use argosmith_plan::arc::amount;

use crate::Report;

rule! {
    /// A shared claim is described in two ways, or has a class and is not created.
    ///
    /// The pools of a namespace create one claim of each name, and its class can never change.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", tool_cache = claim!(name = "tools", size = "50Gi"), ..standard()),
    /// runner_pool!(name = "large", tool_cache = claim!(name = "tools", size = "20Gi"), ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", tool_cache = claim!(name = "tools", size = "50Gi"), ..standard()),
    /// runner_pool!(name = "large", tool_cache = claim!(name = "tools", size = "50Gi"), ..standard()),
    /// ```
    name = "conflicting-claim",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let mut created = HashMap::new();
    for pool in &plan.arc.pools {
        for claim in &pool.claims {
            let (owner, name) = (&pool.placed.owner, claim.name.text());
            if !claim.size.is_set() {
                if claim.storage_class.is_set() {
                    let message =
                        "a claim without a `size` is not created, so this would have no effect";
                    report.add(
                        owner,
                        claim.storage_class.origin(),
                        message,
                        "add a `size`, or remove this",
                    );
                }
                continue;
            }
            let first = *created.entry((pool.place(), name)).or_insert(claim);
            if amount(&first.size.value()) != amount(&claim.size.value())
                || first.storage_class.text() != claim.storage_class.text()
            {
                let message = format!(
                    "the claim `{name}` has another size or class at {}, and only one can exist",
                    report.place(first.origin())
                );
                report.add(
                    owner,
                    claim.origin(),
                    message,
                    "describe it once, in a function that both pools call",
                );
            }
        }
    }
}
