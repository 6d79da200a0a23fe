use argosmith_plan::Plan;
use argosmith_plan::settings::Setting;

use crate::Report;

rule! {
    /// Two declarations set one key of argocd-cm, or give one kind a health check.
    ///
    /// The ConfigMap holds one value for each key, so the other would be lost.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(admin = false, keys = [("admin.enabled", "true")]),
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
    ///         settings = settings!(admin = false),
    ///     ),
    /// )
    /// ```
    name = "duplicate-setting",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for second in &plan.settings.given_twice {
        let (setting, first) = &second.what;
        let what = match setting {
            Setting::Key(key) => format!("`{key}`"),
            Setting::Customization(field, kind) => format!("`{field}` of `{kind}`"),
            Setting::HealthCheck(kind) => format!("the health check for `{kind}`"),
        };
        let message = format!(
            "{what} is also set at {}, and argocd-cm can hold only one of the two",
            plan.place(*first)
        );
        report.add(&second.owner, second.origin, message, "keep one of them");
    }
}
