use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// One Argo CD would get two different projects of the same name.
    ///
    /// They would be one object. Clusters that share a default project must not differ in its
    /// settings, and a declared project needs a name that no default one has.
    ///
    /// # Example
    /// ```rust
    /// project!(name = "ci", clusters = [ci()], namespaces = ["shop-*"])
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// project!(name = "shop", clusters = [ci()], namespaces = ["shop-*"])
    /// ```
    name = "project-conflict",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for rival in &plan.apps.rival_projects {
        let (name, other) = &rival.what;
        let message = format!(
            "a different project called `{name}` comes from {}, and Argo CD would have only one of the two",
            plan.place(*other)
        );
        let help = "give one of them another `name`, or use the same `project!` for both";
        report.add(&rival.owner, rival.origin, message, help);
    }
}
