use argosmith_plan::Plan;

use super::pods::{run_script, runners};
use crate::Report;

rule! {
    /// The runner would start as root.
    ///
    /// `run.sh` then says "Must not run interactively with sudo" and exits as if all were well, so ARC starts
    /// runner after runner while jobs queue. Allow this for an image that sets `RUNNER_ALLOW_RUNASROOT`.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", security_context = security_context!(run_as_user = 0), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", security_context = security_context!(run_as_user = 0), env = [("RUNNER_ALLOW_RUNASROOT", "1")], ..standard())
    /// ```
    name = "runner-as-root",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let user = runners(pool, "runAsUser");
        if *user != 0 || run_script(pool).is_none() {
            continue;
        }
        let consent = pool.runner()["env"].named("RUNNER_ALLOW_RUNASROOT");
        if consent["value"].text().is_empty() && consent["valueFrom"].is_null() {
            let message = "`run.sh` refuses to run as root, so each runner would exit at once";
            let help = report.advice(
                "use the user 1001, or add `(\"RUNNER_ALLOW_RUNASROOT\", \"1\")` to `env`",
                "use the user 1001, or set the variable `RUNNER_ALLOW_RUNASROOT` to \"1\"",
            );
            report.add(&pool.placed.owner, user.origin, message, help);
        }
    }
}
