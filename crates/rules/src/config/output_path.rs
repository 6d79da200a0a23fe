use std::collections::HashMap;

use argosmith_model::Origin;

use crate::{Outcome, Report};

rule! {
    /// Two generated files would have one path, even if only on a system that ignores letter case.
    ///
    /// One would overwrite the other. This is the last net under the rules about names, and is
    /// silent while any of them has an error.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.14.2", app_name = "arc"), ..ci()),
    /// runner_pool!(name = "arc-controller", ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "runners", ..standard())
    /// ```
    name = "output-path",
    level = Error,
    outcome = check,
}

fn check(outcome: &Outcome<'_>, report: &mut Report<'_>) {
    // Most other errors that share a name would share a file too.
    if outcome.has_errors {
        return;
    }
    let plan = outcome.plan;
    let mut first = HashMap::with_capacity(plan.outputs.len());
    for file in &plan.outputs {
        if let Some(earlier) = first.insert(file.path.to_lowercase(), file) {
            let message = format!(
                "manifests/{} would be written both for this and for the declaration at {}",
                file.path,
                plan.place(earlier.owner.call)
            );
            report.add(
                &file.owner,
                Origin::NONE,
                message,
                "give one of them another name",
            );
        }
    }
}
