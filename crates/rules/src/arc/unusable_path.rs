use argosmith_plan::Plan;

use super::pods::run_script;
use crate::Report;

rule! {
    /// The runner's `PATH` lacks the system's programs.
    ///
    /// Kubernetes does not expand `$PATH`, nor `$(PATH)` from the image. `run.sh` then finds neither `dirname`
    /// nor `cp`, and each runner exits at once.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", env = [("PATH", "/opt/tools:$PATH")], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", env = [("PATH", "/opt/tools:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin")], ..standard())
    /// ```
    name = "unusable-path",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let env = &pool.runner()["env"];
        let path = &env.named("PATH")["value"];
        let may_have_them = |folder: &str| {
            let variable = folder
                .strip_prefix("$(")
                .and_then(|it| it.strip_suffix(')'));
            matches!(folder.trim_end_matches('/'), "/usr/bin" | "/bin")
                || variable.is_some_and(|name| name != "PATH" && !env.named(name).is_null())
        };
        if !path.is_null()
            && run_script(pool).is_some()
            && !path.text().split(':').any(may_have_them)
        {
            let message = "this replaces the image's `PATH` and has no `/usr/bin`, so `run.sh` would fail and each runner exit at once";
            let help = "write it out, ending in `:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin`";
            report.add(&pool.placed.owner, path.origin, message, help);
        }
    }
}
