use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// Apps come `after` each other in a cycle.
    ///
    /// No sync wave can put each of them last.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "cache", clusters = [ci()], namespace = "shop", after = [app!(name = "web")], source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "cache", version = "2.1.0")),
    /// app!(name = "web", clusters = [ci()], namespace = "shop", after = [app!(name = "cache")], source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "web", version = "1.4.0")),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "cache", clusters = [ci()], namespace = "shop", source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "cache", version = "2.1.0")),
    /// app!(name = "web", clusters = [ci()], namespace = "shop", after = [app!(name = "cache")], source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "web", version = "1.4.0")),
    /// ```
    name = "order-cycle",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let placed = |index: usize| &plan.apps.apps[index].placed;
    for cycle in &plan.apps.cycles {
        let round = cycle.iter().chain(&cycle[..1]);
        let names = Vec::from_iter(round.map(|(index, _)| format!("`{}`", placed(*index).name)));
        let message = format!(
            "these apps wait for each other, so none would be deployed: {}",
            names.join(" after ")
        );
        let (first, origin) = cycle[0];
        report.add(
            &placed(first).owner,
            origin,
            message,
            "remove one of them from an `after`",
        );
    }
}
