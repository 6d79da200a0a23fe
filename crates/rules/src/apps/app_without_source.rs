use argosmith_model::apps::{App, Source};
use argosmith_model::{Origin, Value};
use argosmith_plan::Plan;
use argosmith_plan::apps::sources_of;

use crate::Report;

rule! {
    /// An app has no source and no objects.
    ///
    /// Argo CD refuses its Application.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "cache", clusters = [ci()], namespace = "cache")
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "cache", clusters = [ci()], namespace = "cache", source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "cache", version = "2.1.0"))
    /// ```
    name = "app-without-source",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for placed in plan.apps.apps.iter().map(|app| &app.placed) {
        if has_no_source(&placed.workload) {
            let message = "this app has no source, so Argo CD would refuse its Application";
            let help = "add `source =` a `helm!`, `kustomize!`, `directory!` or `plugin!`, or list its `objects`";
            report.add(&placed.owner, Origin::NONE, message, help);
        }
    }
}

pub(super) fn has_no_source(app: &App) -> bool {
    let is_ref = |source: &Source| matches!(source, Source::Ref(git) if git.name.is_set());
    let gives_one = |patch: &Value| {
        ["source", "sources", "sourceHydrator"]
            .iter()
            .any(|key| !patch["spec"][*key].is_null())
    };
    let is_patched = app
        .patch
        .get()
        .is_some_and(|patch| patch.application.patches().any(gives_one));
    app.objects.items().is_empty() && sources_of(app).all(is_ref) && !is_patched
}
