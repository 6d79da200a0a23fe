use argosmith_argocd::Application;
use argosmith_model::Origin;
use argosmith_model::install::Install;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// ARC's controller, or an Argo CD that was installed with Kustomize, is synced without
    /// server-side apply.
    ///
    /// Their CRDs are larger than the annotation in which client-side apply keeps a copy, so the
    /// sync fails. Argo CD's Helm chart marks its CRDs itself.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.14.2", sync = sync!(server_side_apply = false)), ..ci()),
    /// runner_pool!(name = "linux", ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.14.2"), ..ci()),
    /// runner_pool!(name = "linux", ..standard()),
    /// ```
    name = "client-side-apply",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for controller in plan.arc.controllers.values() {
        let application = controller
            .application
            .map(|at| &plan.deployment.applications[at]);
        if let Some(options) = application.and_then(client_side) {
            let sync = controller.arc.sync.get();
            let said = sync.map_or(Origin::NONE, |sync| sync.server_side_apply.origin());
            report.add(
                &controller.cluster.owner,
                said.or(options).or(controller.arc.patch.origin()),
                "ARC's CRDs are too large for client-side apply, so the controller's sync would fail",
                report.advice("leave server-side apply on", "add the sync option `ServerSideApply=true`"),
            );
        }
    }
    for application in &plan.deployment.applications {
        let instance = plan.planned(&application.instance);
        if instance.install() == Install::Kustomize
            && instance.own_application() == application.name().as_str()
            && let Some(options) = client_side(application)
        {
            report.add(
                &application.owner,
                options.or(instance.argocd.patch.origin()),
                "Argo CD's CRDs are too large for client-side apply, so it could not sync itself",
                "keep `ServerSideApply=true` among the sync options",
            );
        }
    }
}

/// Where its sync options are written, if it applies CRDs client-side.
fn client_side(application: &Application) -> Option<Origin> {
    let options = &application.object["spec"]["syncPolicy"]["syncOptions"];
    // Replacing keeps no copy either.
    let mut texts = options.items().iter().map(|option| option.text());
    let fits = texts.any(|text| matches!(text, "ServerSideApply=true" | "Replace=true"));
    let mut sources = application.written_sources().iter();
    (!fits && sources.all(|source| source["helm"]["skipCrds"] != true)).then_some(options.origin)
}
