use std::collections::HashSet;

use argosmith_argocd::object::sync_wave;
use argosmith_plan::apps::IGNORE_HEALTH;
use argosmith_plan::{Plan, wave};

use crate::Report;

rule! {
    /// Argo CD cannot keep the order that an `after` or a `wave` asks for.
    ///
    /// A root Application orders only what it holds itself, by sync wave, and does not wait for an
    /// app that is synced by hand. So the other app must be deployed by the same Argo CD, be synced
    /// automatically and have an earlier wave. No app can come before its project or its cluster.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "cache", clusters = [ci()], namespace = "shop", wave = 2, source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "cache", version = "2.1.0")),
    /// app!(name = "web", clusters = [ci()], namespace = "shop", wave = 1, after = [app!(name = "cache")], source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "web", version = "1.4.0")),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "cache", clusters = [ci()], namespace = "shop", wave = 2, source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "cache", version = "2.1.0")),
    /// app!(name = "web", clusters = [ci()], namespace = "shop", after = [app!(name = "cache")], source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "web", version = "1.4.0")),
    /// ```
    name = "unenforceable-order",
    level = Error,
    allowable = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let projects: HashSet<_> = plan
        .deployment
        .objects_of("AppProject")
        .map(|project| {
            (
                &project.instance.name,
                project.object["metadata"]["name"].text(),
            )
        })
        .collect();
    for app in &plan.apps.apps {
        let (placed, object) = (
            &app.placed,
            &plan.deployment.applications[app.application].object,
        );
        for (name, origin) in &app.after_absent {
            let cluster = &placed.cluster;
            let message = format!(
                "the Argo CD on `{}` does not deploy `{name}`, so it cannot wait for it",
                cluster.instance.name
            );
            let help = format!(
                "run `{name}` on `{}` too, or drop it from `after` there with `on`",
                cluster.name
            );
            report.add(&placed.owner, *origin, message, help);
        }
        let own = sync_wave(object);
        for (earlier, origin) in &app.after {
            let earlier = &plan.apps.apps[*earlier];
            let (name, other) = (
                &earlier.placed.name,
                &plan.deployment.applications[earlier.application].object,
            );
            if !plan.deployment.applications[earlier.application].is_automated() {
                let message =
                    format!("`{name}` is synced by hand, so Argo CD would not wait for it");
                report.add(
                    &placed.owner,
                    *origin,
                    message,
                    format!("sync `{name}` automatically, or drop it from `after`"),
                );
            } else if other["metadata"]["annotations"][IGNORE_HEALTH] == "true" {
                let message = format!(
                    "the root ignores the health of `{name}`, so Argo CD would not wait for it"
                );
                report.add(
                    &placed.owner,
                    *origin,
                    message,
                    format!("remove its annotation `{IGNORE_HEALTH}`, or drop it from `after`"),
                );
            } else if sync_wave(other) >= own {
                let message = format!(
                    "`{name}` is in wave {} and this app in wave {own}, so Argo CD would not wait for it",
                    sync_wave(other)
                );
                report.add(
                    &placed.owner,
                    *origin,
                    message,
                    "leave this app's wave to `after`, and set any other only with `wave`",
                );
            }
        }
        let cluster = &placed.cluster;
        let (first, needs) = if !cluster.is_local() && cluster.has_generated_secret() {
            (wave::CREDENTIALS, "its cluster's Secret")
        } else if projects.contains(&(&cluster.instance.name, object["spec"]["project"].text())) {
            (wave::PROJECTS, "its project")
        } else {
            continue;
        };
        let earliest = plan.secrets.earliest_wave.get(&cluster.instance.name);
        let first = earliest.map_or(first, |earliest| first.min(*earliest));
        if own < first {
            let message = format!(
                "wave {own} comes before {needs}, so the root would wait for ever on an app that cannot sync"
            );
            report.add(
                &placed.owner,
                placed.workload.wave.origin(),
                message,
                format!("use wave {first} or a later one"),
            );
        }
    }
}
