use std::collections::BTreeMap;

use argosmith_argocd::Via;
use argosmith_argocd::object::sync_wave;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// Applications are in different sync waves, and argocd-cm has no health check for
    /// Applications.
    ///
    /// Argo CD has no such check of its own, so a wave does not wait for the apps of the one before
    /// it.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     argocd = argocd!(patch = patch!(values = values!({ "configs": { "cm": {
    ///         "resource.customizations.health.argoproj.io_Application": null,
    ///     } } }))),
    ///     ..ci()
    /// ),
    /// runner_pool!(name = "linux", ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ..standard())
    /// ```
    name = "waves-without-health",
    level = Warning,
    plain = true,
    check = check,
}

const KEY: &str = "resource.customizations.health.argoproj.io_Application";

fn check(plan: &Plan, report: &mut Report<'_>) {
    // A config's root holds all; in plain YAML nothing holds the roots, and any other app is a parent.
    let is_held = |via: &Via| match report.is_plain {
        true => matches!(via, Via::App(_)),
        false => *via == Via::Root,
    };
    let applications = plan.deployment.applications.iter();
    let applications = applications.map(|one| (&one.instance, &one.object, &one.via));
    let sets = plan
        .deployment
        .objects_of("ApplicationSet")
        .filter(|_| !report.is_plain);
    let all = applications.chain(sets.map(|one| (&one.instance, &one.object, &one.via)));
    let mut waves = BTreeMap::new();
    for (instance, object, via) in all.filter(|(.., via)| is_held(via)) {
        let wave = sync_wave(object);
        let (_, first, differ) = waves
            .entry((&instance.name, via))
            .or_insert((instance, wave, false));
        *differ |= *first != wave;
    }
    for (instance, _, _) in waves.into_values().filter(|(_, _, differ)| *differ) {
        let Some(data) = plan
            .deployment
            .settings
            .get(&instance.name)
            .map(|argocd| &argocd.settings)
        else {
            continue;
        };
        let in_one_key = data["resource.customizations"].text().lines().any(|line| {
            matches!(
                line.trim_end()
                    .trim_end_matches(':')
                    .trim_matches(['"', '\'']),
                "argoproj.io/Application" | "argoproj.io/*"
            )
        });
        if data.is_map() && data[KEY].text().is_empty() && !in_one_key {
            report.add(
                &plan.planned(instance).owner,
                plan.planned(instance).argocd.patch.origin().or(plan.planned(instance).argocd.settings.origin()),
                "argocd-cm has no health check for Applications, so apps and pools would not wait for what they come after",
                report.advice("keep the health check for `argoproj.io/Application`, or write one that demands Synced and Healthy", format!("add `{KEY}`, with a script that demands Synced and Healthy")),
            );
        }
    }
}
