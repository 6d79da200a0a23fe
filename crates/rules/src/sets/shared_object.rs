use std::collections::{BTreeMap, HashMap};

use argosmith_argocd::hook::is_hook;
use argosmith_argocd::object::group;
use argosmith_model::Value;

use crate::{Inventory, Report};

rule! {
    /// Two Applications hold the same object on one cluster, or the same release of a chart.
    ///
    /// Each sync takes the object from the other, and removing either app deletes it. Hooks do not
    /// count, and nor do equal copies of a CRD, which Argo CD marks as no app's own.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = directory!(path = "apps/web"),
    /// ),
    /// app!(
    ///     name = "shop",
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
    name = "shared-object",
    level = Error,
    allowable = true,
    yields_to = ["duplicate-application"],
    objects = check,
}

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    let deployment = inventory.deployment;
    let (mut holders, mut pairs) = (HashMap::new(), BTreeMap::new());
    let applications = deployment.applications.iter();
    for application in applications.filter(|one| !one.cluster.is_empty()) {
        let destination = application.namespace();
        // Pools have a rule of their own, and their objects are not named after the release.
        let charts = application
            .written_sources()
            .iter()
            .filter(|source| !matches!(source["chart"].text(), "" | "gha-runner-scale-set"));
        let releases = charts.filter_map(|source| {
            let release = source["helm"].get("releaseName")?;
            Some((
                (
                    source["chart"].text(),
                    "Helm release",
                    destination,
                    release.text(),
                ),
                release.origin,
                &Value::NULL,
            ))
        });
        let tracked = application.objects().filter(|object| !is_hook(object));
        let objects = tracked.map(|object| {
            let (name, own) = (
                &object["metadata"]["name"],
                object["metadata"]["namespace"].text(),
            );
            let namespace = match inventory.is_cluster_scoped(application, object) {
                Some(true) => "",
                _ if own.is_empty() => destination,
                _ => own,
            };
            (
                (group(object), object["kind"].text(), namespace, name.text()),
                name.origin,
                object,
            )
        });
        for (identity @ (_, kind, namespace, name), origin, object) in releases.chain(objects) {
            let holder = holders.entry((&application.cluster, identity));
            let (first, other) = *holder.or_insert((application, object));
            let is_copy = || kind == "CustomResourceDefinition" && object["spec"] == other["spec"];
            if name.is_empty() || first.name() == application.name() || is_copy() {
                continue;
            }
            let place = if namespace.is_empty() {
                String::new()
            } else {
                format!(" in `{namespace}`")
            };
            let message = format!(
                "both `{}` and `{}` hold the {kind} `{name}`{place} on `{}`",
                first.name().text(),
                application.name().text(),
                application.cluster,
            );
            // Two apps that share a folder have one fault.
            let pair = [first, application].map(|it| it.name().text());
            let first = (application, origin, message, 0);
            pairs.entry((&application.cluster, pair)).or_insert(first).3 += 1;
        }
    }
    for (application, origin, message, count) in pairs.into_values() {
        let more = match count - 1 {
            0 => String::new(),
            more => format!(", and {more} more"),
        };
        report.add(
            &application.owner,
            origin,
            format!("{message}{more}, so they would overwrite each other"),
            "leave it to one of them, or give it another name or namespace",
        );
    }
}
