use argosmith_argocd::{Application, Source};
use argosmith_plan::Plan;
use argosmith_plan::handover::RemarkKind;

use super::{application, remarks};
use crate::Report;

rule! {
    /// A value asks a chart for an object, which it leaves out because the cluster lacks the API.
    ///
    /// Charts test `.Capabilities.APIVersions`, and say nothing if the answer is no. An app with
    /// `render = true` sees only the cluster's `api_versions`; any other also sees the CRDs that the fleet
    /// installs there. `check --render` finds this.
    ///
    /// # Example
    /// ```rust,staged
    /// cluster!(name = "prod", kubernetes_version = "1.34.1", ..spoke()),
    /// app!(name = "edge", values = values!({ "serviceMonitor": { "enabled": true } }), ..edge()),
    /// ```
    ///
    /// # Fix
    /// ```rust,staged
    /// cluster!(name = "prod", kubernetes_version = "1.34.1", api_versions = ["monitoring.coreos.com/v1"], ..spoke()),
    /// app!(name = "edge", values = values!({ "serviceMonitor": { "enabled": true } }), ..edge()),
    /// ```
    name = "chart-needs-api",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for (remark, kind, path) in remarks(plan) {
        let RemarkKind::NeedsApi(api, kind) = kind else {
            continue;
        };
        let cluster = &application(plan, remark).cluster;
        let may_provide = |(other, source): (&Application, &Source)| {
            other.cluster == *cluster && source.unseen().is_some()
        };
        let has_unseen = || {
            plan.deployment.sources().any(may_provide)
                || plan
                    .deployment
                    .sets
                    .iter()
                    .any(|set| set.unseen().is_some())
        };
        if !remark.what.is_committed && has_unseen() {
            continue;
        }
        let message = format!(
            "`{path}` asks for a {kind}, which the chart leaves out because `{cluster}` is not known to serve {api}"
        );
        let help = format!(
            "install its CRD if nothing does, and add {api:?} to the cluster's `api_versions`"
        );
        report.add(&remark.owner, remark.origin, message, help);
    }
}
