use argosmith_plan::Plan;
use argosmith_plan::arc::Scope;

use crate::Report;

rule! {
    /// A repository's pool names a runner group.
    ///
    /// Only organizations and enterprises have groups. The controller finds no such group, and the pool
    /// stays Pending.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", github = "https://github.com/acme/app", runner_group = "ci", ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", github = "https://github.com/acme", runner_group = "ci", ..standard())
    /// ```
    name = "repository-runner-group",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let group = &pool.values["runnerGroup"];
        let is_named = !group.text().is_empty() && !group.text().eq_ignore_ascii_case("default");
        if is_named
            && Scope::parse(pool.values["githubConfigUrl"].text())
                .is_some_and(|scope| scope.is_repository())
        {
            let message = format!(
                "a repository has no runner groups, so `{}` would not be found and the pool would stay Pending",
                group.text()
            );
            report.add(
                &pool.placed.owner,
                group.origin,
                message,
                report.advice(
                    "set `runner_group = unset`, or register the pool with the organization",
                    "remove it, or register the pool with the organization",
                ),
            );
        }
    }
}
