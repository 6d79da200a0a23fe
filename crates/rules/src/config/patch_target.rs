use argosmith_plan::{Patched, Plan};

use crate::Report;

rule! {
    /// A patch names a target that its declaration does not have.
    ///
    /// It would change nothing, and the sync would still be green.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", patch = patch!(project = values!({ "spec": { "revisionHistoryLimit": 3 } })), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", patch = patch!(application = values!({ "spec": { "revisionHistoryLimit": 3 } })), ..standard())
    /// ```
    name = "patch-target",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for idle in &plan.idle_patches {
        let what = match idle.what.patched {
            Patched::App => "an app",
            Patched::ArgoCd => "Argo CD",
            Patched::Cluster => "a cluster",
            Patched::Controller => "ARC's controller",
            Patched::Pool => "a pool",
            Patched::Project => "a project",
            Patched::Set => "an ApplicationSet",
        };
        let message = format!(
            "{what} has no `{}` to patch, so this would change nothing",
            idle.what.target
        );
        let help = format!("its targets are: {}", idle.what.targets.join(", "));
        report.add(&idle.owner, idle.origin, message, help);
    }
}
