//! The AppProject object.

use std::collections::BTreeSet;

use argosmith_argocd::RESOURCES_FINALIZER;
use argosmith_argocd::object::WAVE;
use argosmith_model::apps::{Grant, GroupKind, ProjectRole, SyncWindow};
use argosmith_model::{Field, List, Located, Value, object};

use super::project::PlannedProject;
use crate::clusters::PlannedInstance;
use crate::{Plan, wave};

pub(super) fn object(plan: &Plan, instance: &PlannedInstance, planned: &PlannedProject) -> Value {
    let PlannedProject {
        name,
        project,
        clusters,
        ..
    } = planned;
    const OPTIONS: &str = "argocd.argoproj.io/sync-options";
    // Pruned in its own wave, a renamed project would hold the root's sync forever: its finalizer
    // waits for apps that move to the new one only in a later wave.
    let mut annotations = Value::map([
        (WAVE, wave::PROJECTS.to_string()),
        (OPTIONS, "PruneLast=true".into()),
    ]);
    annotations.merge(&project.annotations.value().or(Value::object([])));
    let options = annotations.entry(OPTIONS);
    if !options.text().contains("PruneLast=") {
        *options = Value::from(format!("{},PruneLast=true", options.text())).at(options.origin);
    }
    let namespaces = project.namespaces.value().or(["*"]);
    let destinations = clusters.values().flat_map(|cluster| {
        namespaces
            .items()
            .iter()
            .map(|namespace| cluster.destination(namespace))
    });
    let windows = project
        .sync_windows
        .items()
        .iter()
        .map(|window| sync_window(plan, instance, window));
    object! {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "AppProject",
        "metadata": object! {
            "name": name,
            "namespace": &instance.namespace,
            "labels": project.labels.value().non_empty(),
            "annotations": annotations,
            "finalizers": [RESOURCES_FINALIZER],
        },
        "spec": object! {
            "description": &project.description,
            "sourceRepos": source_repos(instance, &project.sources.value()),
            "sourceNamespaces": project.source_namespaces.value().non_empty(),
            "destinations": Value::list(destinations).non_empty().at(namespaces.origin),
            "clusterResourceWhitelist": kinds(&project.cluster_kinds).or([object! { "group": "*", "kind": "*" }]).non_empty(),
            "clusterResourceBlacklist": kinds(&project.denied_cluster_kinds).non_empty(),
            // Here an empty list allows nothing, and an absent one everything.
            "namespaceResourceWhitelist": kinds(&project.namespaced_kinds),
            "namespaceResourceBlacklist": kinds(&project.denied_namespaced_kinds).non_empty(),
            "roles": Value::list(project.roles.items().iter().map(|one| role(name.text(), one))).non_empty(),
            "syncWindows": Value::list(windows).non_empty(),
        },
    }
}

/// Values files and rendered manifests come from the config's repository, so it is always allowed.
fn source_repos(instance: &PlannedInstance, listed: &Value) -> Value {
    if listed.is_null() {
        return ["*"].into();
    }
    // An Application names a registry without its scheme.
    let bare = |glob: &Value| Value::from(glob.text().replacen("oci://", "", 1)).at(glob.origin);
    let is_own = |glob: &Value| {
        *glob == "*" || argosmith_argocd::same_repo(glob.text(), instance.repo.text())
    };
    let own = (!listed.items().iter().any(is_own)).then(|| instance.repo.clone());
    Value::list(own.into_iter().chain(listed.items().iter().map(bare))).at(listed.origin)
}

fn kinds(field: &Field<List<GroupKind>>) -> Value {
    let one = |item: &Located<GroupKind>| {
        let (group, kind) = item.parts();
        object! { "group": group, "kind": kind }.at(item.origin)
    };
    Value::from(
        field
            .get()
            .map(|kinds| Value::list(kinds.items().iter().map(one))),
    )
    .at(field.origin())
}

fn role(project: &str, role: &Located<ProjectRole>) -> Value {
    let mut grants: BTreeSet<Grant> = role
        .grants
        .items()
        .iter()
        .map(|grant| grant.value)
        .collect();
    // Argo CD shows nothing of an Application, and does nothing to it, without `get`.
    if !grants.is_empty() {
        grants.insert(Grant::View);
    }
    let applications = role.applications.value().or(["*"]);
    let mut policies = Vec::new();
    for grant in grants {
        let (resource, action) = match grant {
            Grant::View => ("applications", "get"),
            Grant::Action => ("applications", "action/*"),
            Grant::Logs => ("logs", "get"),
            Grant::Exec => ("exec", "create"),
            _ => ("applications", grant.as_ref()),
        };
        for glob in applications.items() {
            let line = format!(
                "p, proj:{project}:{}, {resource}, {action}, {project}/{}, allow",
                role.name.text(),
                glob.text()
            );
            policies.push(Value::from(line).at(glob.origin.or(role.name.origin())));
        }
    }
    policies.extend(role.policies.items().iter().map(Value::from));
    object! {
        "name": &role.name,
        "description": &role.description,
        "groups": role.groups.value().non_empty(),
        "policies": Value::from(policies).non_empty(),
    }
    .at(role.origin)
}

fn sync_window(plan: &Plan, instance: &PlannedInstance, window: &Located<SyncWindow>) -> Value {
    let mut clusters: Vec<_> = window
        .clusters
        .items()
        .iter()
        .flat_map(|target| plan.clusters_of(target))
        .collect();
    clusters.retain(|cluster| cluster.instance.name == instance.name);
    clusters.sort_by(|a, b| a.name.cmp(&b.name));
    clusters.dedup_by(|a, b| a.name == b.name);
    // A window is matched against what the Application's destination says, name or server.
    let destinations = clusters
        .iter()
        .map(|cluster| cluster.destination(Value::NULL));
    let clusters = Value::list(
        destinations.map(|destination| destination["name"].clone().or(&destination["server"])),
    );
    let has_selector =
        window.applications.is_set() || window.namespaces.is_set() || window.clusters.is_set();
    let has_other = window.applications.is_set() || window.namespaces.is_set();
    // A window for another Argo CD's clusters has nothing to cover here.
    if window.clusters.is_set()
        && clusters.items().is_empty()
        && (!has_other || window.match_all.is(false))
    {
        return Value::NULL;
    }
    object! {
        "kind": &window.kind,
        "schedule": &window.schedule,
        "duration": &window.duration,
        "timeZone": &window.time_zone,
        "applications": if has_selector { window.applications.value().non_empty() } else { ["*"].into() },
        "namespaces": window.namespaces.value().non_empty(),
        "clusters": clusters.non_empty(),
        "andOperator": window.match_all.is(false).then_some(true),
        "manualSync": window.manual_sync.is(false).then_some(true),
        "description": &window.description,
    }
    .at(window.origin)
}
