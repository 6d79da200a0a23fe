use argosmith_model::Kind;
use argosmith_model::apps::Source;
use argosmith_plan::Plan;
use argosmith_plan::apps::sources_of;

use super::app_without_source::has_no_source;
use crate::Report;

rule! {
    /// An app gives `values` and has no chart.
    ///
    /// The sync is green and the values do nothing. Values that come from a prototype or an
    /// environment are not reported, since other apps may read them.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = kustomize!(repo = "https://github.com/acme/web", revision = "v1.4.0", path = "deploy"),
    ///     values = values!({ "replicas": 3 }),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = kustomize!(repo = "https://github.com/acme/web", revision = "v1.4.0", path = "deploy", replicas = [("web", 3)]),
    /// )
    /// ```
    name = "values-without-chart",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for placed in plan.apps.apps.iter().map(|app| &app.placed) {
        let (app, owner) = (&placed.workload, &placed.owner);
        if sources_of(app).any(|source| matches!(source, Source::Helm(_))) || has_no_source(app) {
            continue;
        }
        // A prototype's or an environment's values are for whichever apps have a chart.
        let own = app
            .layers()
            .into_iter()
            .find(|layer| layer.origin() == owner.call);
        if let Some(own) = own.filter(|own| own.values.is_set()) {
            let message = "this app has no chart, so nothing would read these values";
            let help = "remove them, or give the app a `helm!` source";
            report.add(owner, own.values.origin(), message, help);
        }
    }
}
