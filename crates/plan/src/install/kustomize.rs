//! Upstream's install manifest, with the fleet's settings laid over it.

use argosmith_model::{RepoPath, Value, object};

use super::root;
use crate::Plan;
use crate::apps::plugin_objects;
use crate::clusters::PlannedInstance;

/// Writes the kustomization, and returns it as a source.
pub(super) fn lower(plan: &mut Plan, instance: &PlannedInstance) -> Vec<Value> {
    // A second argocd-cm under `resources` would clash with upstream's. A patch finds it by its
    // target, since upstream's has no namespace yet.
    let target = |kind: &str, name: &str| object! { "kind": kind, "name": name };
    let inline = |kind: &str, name: &str, patch: Value| {
        object! { "target": target(kind, name), "patch": argosmith_yaml::write(&patch) }
    };
    let clear = Value::map([
        ("op", Value::from("add")),
        ("path", "/data".into()),
        ("value", object! {}),
    ]);
    // Cleared first, so that a stock key which the fleet drops is gone.
    let mut patches = vec![inline("ConfigMap", "argocd-cm", [clear].into())];
    for name in ["argocd-cm"]
        .into_iter()
        .chain(super::other_settings(plan, instance))
    {
        patches
            .push(object! { "target": target("ConfigMap", name), "path": format!("{name}.yaml") });
    }
    if instance.namespace != "argocd" {
        // Kustomize leaves a subject that names a namespace as it is.
        let path = "/subjects/0/namespace";
        let operation = object! { "op": "replace", "path": path, "value": &instance.namespace };
        patches.push(inline(
            "ClusterRoleBinding",
            "argocd-.*",
            [operation].into(),
        ));
    }
    patches.extend(restart_on_change(plan, instance));
    let mut resources = vec!["namespace.yaml".to_owned(), manifest(instance)];
    if let Some((config, sidecars)) = plugin_objects(instance) {
        super::emit(plan, instance, "install/argocd-cmp-cm.yaml", vec![config]);
        resources.push("argocd-cmp-cm.yaml".into());
        patches.push(inline("Deployment", "argocd-repo-server", sidecars));
    }
    let kustomization = object! {
        "apiVersion": "kustomize.config.k8s.io/v1beta1",
        "kind": "Kustomization",
        "namespace": &instance.namespace,
        "resources": resources,
        "patches": patches,
    };
    let mut namespace = root::namespace(instance);
    let keep = object! { "argocd.argoproj.io/sync-options": "Delete=false,Prune=false" };
    namespace.entry("metadata").set("annotations", keep);
    super::emit(plan, instance, "install/namespace.yaml", vec![namespace]);
    super::emit(
        plan,
        instance,
        "install/kustomization.yaml",
        vec![kustomization],
    );
    vec![object! {
        "repoURL": &instance.repo,
        "targetRevision": &instance.revision,
        "path": instance.repo_path(&format!("{}/install", instance.name)),
    }]
}

/// Argo CD reads these settings only when it starts, so they go on its pods too, as the chart's
/// checksums do.
fn restart_on_change(plan: &Plan, instance: &PlannedInstance) -> Option<Value> {
    let settings = &plan.settings.instances[&instance.name];
    let changed = settings.additions();
    let timeouts = changed
        .entries()
        .iter()
        .filter(|(key, _)| key.starts_with("timeout."));
    let at_start = Value::map(settings.params.entries().iter().chain(timeouts).cloned());
    let annotations = object! { "argosmith/start-settings": at_start.to_string() };
    let patch = object! {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": object! { "name": "any" },
        "spec": object! { "template": object! { "metadata": object! { "annotations": annotations } } },
    };
    let target = object! { "kind": "Deployment|StatefulSet", "name": "argocd-(server|repo-server|dex-server|.+-controller)" };
    (!at_start.entries().is_empty())
        .then(|| object! { "target": target, "patch": argosmith_yaml::write(&patch) })
}

/// Where Argo CD's manifest is, as the kustomization names it.
fn manifest(instance: &PlannedInstance) -> String {
    let location = &instance.argocd.install_manifest;
    match location.get() {
        None => format!(
            "https://raw.githubusercontent.com/argoproj/argo-cd/v{}/manifests/install.yaml",
            instance.version()
        ),
        Some(url) if url.contains("://") => url.to_string(),
        Some(_) => {
            let path = RepoPath::join([location.text()]);
            let inside = path.strip_prefix(&format!("manifests/{}/install/", instance.name));
            inside.map_or_else(|| RepoPath::join(["../../..", &path]), String::from)
        }
    }
}
