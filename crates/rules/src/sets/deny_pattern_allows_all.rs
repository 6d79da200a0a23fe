use std::collections::BTreeMap;

use argosmith_argocd::Deployment;
use argosmith_model::Value;

use crate::Report;

rule! {
    /// A project has a `!` pattern beside a list of what it allows.
    ///
    /// To Argo CD `!x` also means "allow everything that is not x", so the list no longer restricts
    /// anything.
    ///
    /// # Example
    /// ```rust
    /// project!(
    ///     name = "team",
    ///     clusters = [ci()],
    ///     namespaces = ["team-*", "!team-admin"],
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// project!(
    ///     name = "team",
    ///     clusters = [ci()],
    ///     namespaces = ["team-web", "team-api"],
    /// )
    /// ```
    name = "deny-pattern-allows-all",
    level = Warning,
    yields_to = ["invalid-project"],
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for project in deployment.objects_of("AppProject") {
        let spec = &project.object["spec"];
        // Patterns compete where the rest of their destination is the same.
        let mut lists: BTreeMap<_, Vec<&Value>> = BTreeMap::new();
        lists.insert(
            ("repository", "", ""),
            spec["sourceRepos"].items().iter().collect(),
        );
        for item in spec["destinations"].items() {
            let [name, server, namespace] = ["name", "server", "namespace"].map(|key| &item[key]);
            lists
                .entry(("namespace", name.text(), server.text()))
                .or_default()
                .push(namespace);
            let clusters = [name, server]
                .into_iter()
                .filter(|pattern| !pattern.text().is_empty());
            lists
                .entry(("cluster", namespace.text(), ""))
                .or_default()
                .extend(clusters);
        }
        for ((what, ..), patterns) in lists {
            let (denying, allowing): (Vec<&Value>, Vec<&Value>) = patterns
                .into_iter()
                .partition(|pattern| pattern.text().starts_with('!'));
            // The repository that holds the config is listed without being asked for.
            let is_restriction = |pattern: &&&Value| pattern.text() != project.instance.repo.text();
            let allows_all = allowing
                .iter()
                .any(|pattern| matches!(pattern.text(), "*" | "**"));
            if let (Some(denial), Some(allowed), false) = (
                denying.first(),
                allowing.iter().find(is_restriction),
                allows_all,
            ) {
                report.add(
                    &project.owner,
                    denial.origin,
                    format!("`{}` also allows every other {what}, so the project would not be limited to `{}`", denial.text(), allowed.text()),
                    "list only what is allowed, or only what is denied",
                );
            }
        }
    }
}
