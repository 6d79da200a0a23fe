use argosmith_argocd::{Deployment, Problem, ProblemKind};
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// An object, in an app's `objects` or its folder of plain manifests, lacks its `apiVersion`,
    /// `kind` or name, or a file there is not valid YAML.
    ///
    /// Argo CD then syncs nothing from that Application. Allow this rule for a folder that a plugin
    /// discovers by itself.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = directory!(path = "apps/web"),
    /// )
    /// ```
    /// ```yaml apps/web/settings.yaml
    /// apiVersion: v1
    /// kind: ConfigMap
    /// metadata: {nmae: web}
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = directory!(path = "apps/web"),
    /// )
    /// ```
    /// ```yaml apps/web/settings.yaml
    /// apiVersion: v1
    /// kind: ConfigMap
    /// metadata: {name: web}
    /// ```
    name = "invalid-manifest",
    level = Error,
    allowable = true,
    check = check_objects,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for (application, source) in deployment.sources() {
        let in_file =
            |one: &&Problem| one.kind == ProblemKind::Unreadable && one.origin.data().is_some();
        for problem in source.problems().filter(in_file) {
            let message = format!("{}, so Argo CD could not sync the folder", problem.message);
            report.add(&application.owner, problem.origin, message, &problem.help);
        }
    }
}

/// An app's `objects` may be rendered with a chart, and then no source holds them yet.
fn check_objects(plan: &Plan, report: &mut Report<'_>) {
    for app in &plan.apps.apps {
        for object in &app.objects {
            let name = object["metadata"]["name"]
                .clone()
                .or(&object["metadata"]["generateName"]);
            let needed = [
                ("apiVersion", &object["apiVersion"]),
                ("kind", &object["kind"]),
                ("metadata.name", &name),
            ];
            if let Some((field, _)) = needed.iter().find(|(_, value)| value.text().is_empty()) {
                let message =
                    format!("this object has no `{field}`, so Argo CD would sync none of the app");
                report.add(
                    &app.placed.owner,
                    object.origin,
                    message,
                    format!("give it `{field}`, as a string"),
                );
            }
        }
    }
}
