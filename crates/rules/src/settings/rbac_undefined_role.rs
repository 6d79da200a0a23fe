use argosmith_model::{is_misspelling, nearest};
use argosmith_plan::Plan;
use argosmith_plan::settings::{Policy, Statement};

use crate::Report;

rule! {
    /// The RBAC policy gives out a role that has no permissions.
    ///
    /// Its members get nothing. `role:readonly`, `role:admin` and the roles of projects need no
    /// definition.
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
    ///                 default_role = "role:read-only",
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
    ///                 default_role = "role:readonly",
    ///             ),
    ///         ),
    ///     ),
    /// )
    /// ```
    name = "rbac-undefined-role",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for settings in plan.settings.instances.values() {
        if settings.policy.is_empty() && settings.rbac["policy.default"].is_null() {
            continue;
        }
        let statements: Result<Vec<_>, _> = settings
            .policy
            .iter()
            .map(|line| Statement::parse(&line.text).map(|parsed| (parsed, line.origin)))
            .collect();
        // A malformed line may be the one that defines the role.
        let Ok(statements) = statements else { continue };
        let (policy, default) = (
            Policy::new(&settings.policy, ""),
            &settings.rbac["policy.default"],
        );
        let given = statements
            .iter()
            .filter_map(|(statement, origin)| match statement {
                Statement::Membership { role, .. } => Some((role.as_str(), *origin)),
                Statement::Permission(_) => None,
            });
        // A default role with no permissions is a common way to say "none".
        let default = Some((default.text(), default.origin))
            .filter(|(role, _)| !role.is_empty() && nearest(role, policy.role_names()).is_some());
        for (role, origin) in given
            .chain(default)
            .filter(|(role, _)| !policy.defines(role) && !role.starts_with("proj:"))
        {
            // Another file may define it.
            if !settings.is_whole && !policy.role_names().any(|it| is_misspelling(role, it)) {
                continue;
            }
            let help = match nearest(role, policy.role_names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => report.advice(
                    "give it `grants` in an `rbac_role!`",
                    "add a `p` line for it",
                ),
            };
            report.add(
                &settings.instance.owner,
                origin,
                format!("no line gives `{role}` a permission, so whoever has it would get nothing"),
                help,
            );
        }
    }
}
