//! Each Argo CD: its root Application, and what installs it.

mod chart;
mod installed;
mod kustomize;
mod root;
mod secrets;
mod site;
mod site_pool;
mod terraform;

use std::sync::Arc;

use argosmith_model::install::Install;
use argosmith_model::{Patch, Value, object};
pub use chart::ArgoCdChart;
pub(crate) use installed::finish;
pub use secrets::{GITHUB_KEYS, SiteSecret, secrets_by_cluster};
pub use site::{Installation, Installer, Site};
pub use site_pool::SitePool;
pub use terraform::{BUILT_IN_NAMESPACES, secret_variables};

use crate::clusters::PlannedInstance;
use crate::{Content, Patched, Plan};

pub(crate) fn lower(plan: &mut Plan) {
    let secrets = secrets_by_cluster(plan);
    for instance in plan.instances.clone().values() {
        let targets = ["application", "values"];
        let patch = plan.patch(
            &instance.owner,
            &instance.argocd.patch,
            Patched::ArgoCd,
            &targets,
        );
        let root = root::lower(plan, instance);
        let settings = config_map(instance, "argocd-cm", settings(plan, instance));
        emit(plan, instance, "install/argocd-cm.yaml", vec![settings]);
        if let Some(sources) = installer_files(plan, instance, &patch) {
            root::own_application(plan, instance, sources, &patch);
        }
        for (name, text) in terraform::Module::new(plan, instance, &root, &secrets).files() {
            let path = format!("{}/terraform/{name}", instance.name);
            plan.emit(path, &instance.owner, Content::Text(text));
        }
    }
}

/// Writes what installs Argo CD, and returns the sources through which it then manages itself.
fn installer_files(
    plan: &mut Plan,
    instance: &Arc<PlannedInstance>,
    patch: &Patch,
) -> Option<Vec<Value>> {
    match instance.install() {
        Install::External => {
            other_settings(plan, instance);
            None
        }
        Install::Kustomize => Some(kustomize::lower(plan, instance)),
        _ => Some(chart::lower(plan, instance, patch)),
    }
}

/// The data of argocd-cm: all of it, or the keys to add to one that is managed elsewhere.
fn settings(plan: &Plan, instance: &PlannedInstance) -> Value {
    let settings = &plan.settings.instances[&instance.name];
    match instance.install() {
        Install::External => settings.additions(),
        _ => settings.argocd_cm.clone(),
    }
}

/// Writes the keys for Argo CD's other ConfigMaps, and returns the names of those that get any.
fn other_settings(plan: &mut Plan, instance: &PlannedInstance) -> Vec<&'static str> {
    let settings = &plan.settings.instances[&instance.name];
    let maps = [
        ("argocd-cmd-params-cm", settings.params.clone()),
        ("argocd-rbac-cm", settings.rbac.clone()),
    ];
    let mut names = Vec::new();
    for (name, data) in maps
        .into_iter()
        .filter(|(_, data)| !data.entries().is_empty())
    {
        emit(
            plan,
            instance,
            &format!("install/{name}.yaml"),
            vec![config_map(instance, name, data)],
        );
        names.push(name);
    }
    names
}

fn config_map(instance: &PlannedInstance, name: &str, data: Value) -> Value {
    // A whole object could be applied, which would remove the keys of whoever manages Argo CD.
    if instance.install() == Install::External {
        return object! { "data": data };
    }
    object! {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": object! {
            "name": name,
            "namespace": &instance.namespace,
            "labels": object! { "app.kubernetes.io/name": name, "app.kubernetes.io/part-of": "argocd" },
        },
        "data": data,
    }
}

/// `path` is relative to the instance's folder.
fn emit(plan: &mut Plan, instance: &PlannedInstance, path: &str, documents: Vec<Value>) {
    let path = format!("{}/{path}", instance.name);
    plan.emit(path, &instance.owner, Content::Yaml(documents));
}
