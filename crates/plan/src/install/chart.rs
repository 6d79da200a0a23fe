//! The argo-cd chart: which release of it, and its values.

use argosmith_model::{Patch, Value, object};
use serde::{Deserialize, Serialize};

use crate::Plan;
use crate::apps::plugin_values;
use crate::clusters::{PlannedInstance, versions};

/// The argo-cd chart, and its release.
#[derive(Clone, Serialize, Deserialize)]
pub struct ArgoCdChart {
    /// A URL, with the scheme `oci://` for a registry.
    pub repository: String,
    /// The chart's version.
    pub version: String,
    /// The name of the release.
    pub release: String,
}

impl ArgoCdChart {
    pub(super) fn of(instance: &PlannedInstance) -> ArgoCdChart {
        let argocd = &instance.argocd;
        let repository = argocd
            .chart_repo
            .text_or("https://argoproj.github.io/argo-helm");
        let pinned = argocd.chart_version.get().map(|version| version.bare());
        ArgoCdChart {
            repository: repository.trim_end_matches('/').into(),
            version: pinned
                .unwrap_or(versions::nearest_chart(instance.version()))
                .into(),
            release: argocd.release_name.text_or("argocd").into(),
        }
    }
}

/// Writes the values, and returns the sources that render the same release.
pub(super) fn lower(plan: &mut Plan, instance: &PlannedInstance, patch: &Patch) -> Vec<Value> {
    let (argocd, chart) = (&instance.argocd, ArgoCdChart::of(instance));
    let mut values = object! {};
    if argocd.version.is_set() && versions::exact_chart(instance.version()) != Some(&chart.version)
    {
        values.set(
            "global",
            object! { "image": object! { "tag": format!("v{}", instance.version()) } },
        );
    }
    if let Some(own) = argocd.values.get().filter(|own| own.value().is_map()) {
        values.merge(own.value());
    }
    add_plugins(&mut values, &plugin_values(instance));
    patch.values.apply(&mut values);
    plan.settings.instances[&instance.name].write_values(&mut values);
    if instance.own_application().is_some() {
        replace_settings_on_sync(&mut values);
    }
    super::emit(plan, instance, "install/values.yaml", vec![values]);

    let values_file = instance.repo_path(&format!("{}/install/values.yaml", instance.name));
    let source = object! {
        // Argo CD cannot find a `chart` under an `oci://` address.
        "repoURL": chart.repository.trim_start_matches("oci://"),
        "chart": "argo-cd",
        "targetRevision": chart.version,
        "helm": object! { "releaseName": chart.release, "valueFiles": [format!("$values/{values_file}")] },
    };
    vec![source, instance.values_source()]
}

/// Merges, except that sidecars and volumes join the user's own.
fn add_plugins(values: &mut Value, plugins: &Value) {
    if plugins.is_map() {
        plugins
            .entries()
            .iter()
            .for_each(|(key, value)| add_plugins(values.entry(key), value));
    } else if plugins.is_list() {
        values.items_mut().extend_from_slice(plugins.items());
    } else if !plugins.is_null() {
        *values = plugins.clone();
    }
}

/// Helm goes on owning each key that it installed, so a server-side apply would never remove one:
/// a deleted health check or account would stay in force.
fn replace_settings_on_sync(values: &mut Value) {
    for name in ["cm", "params", "rbac"] {
        if values["configs"][name].is_map() {
            let annotations = values.entry("configs").entry(name).entry("annotations");
            let options = annotations.entry("argocd.argoproj.io/sync-options");
            *options = options.clone().or("Replace=true");
        }
    }
}
