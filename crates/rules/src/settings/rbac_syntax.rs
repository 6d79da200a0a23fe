use argosmith_plan::Plan;
use argosmith_plan::settings::Statement;

use crate::Report;

rule! {
    /// A line of the RBAC policy is malformed.
    ///
    /// Argo CD refuses the whole policy, and keeps to the last one that it could read or, after a
    /// restart, to none.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(
    ///             rbac = rbac!(
    ///                 policy = "p, role:dev, applications, sync, web/*",
    ///             ),
    ///         ),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(
    ///             rbac = rbac!(
    ///                 policy = "p, role:dev, applications, sync, web/*, allow",
    ///             ),
    ///         ),
    ///     ),
    /// )
    /// ```
    name = "rbac-syntax",
    level = Error,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for settings in plan.settings.instances.values() {
        for line in &settings.policy {
            if let Err(cause) = Statement::parse(&line.text) {
                let message = format!(
                    "Argo CD would refuse the whole policy for the line `{}`: {cause}",
                    line.text
                );
                report.add(
                    &settings.instance.owner,
                    line.origin,
                    message,
                    "write `p, subject, resource, action, object, allow` or `g, member, role`",
                );
            }
        }
    }
}
