//! AppProjects, as `project!`.

use argosmith_model::Value;

use super::app::group_kind;
use super::pod::whole;
use crate::commands::import::canonical::WAVE;
use crate::workspace::rust::{Block, Expr};

/// Adds all but its name and clusters.
pub fn project_fields(block: &mut Block, project: &Value) {
    let spec = &project["spec"];
    block.take("description", &spec["description"]);
    let mut namespaces = Vec::new();
    for destination in spec["destinations"].items() {
        if !namespaces.contains(&destination["namespace"]) {
            namespaces.push(destination["namespace"].clone());
        }
    }
    let lists = [
        (
            "namespaces",
            Value::from(namespaces).at(spec["destinations"].origin),
        ),
        ("sources", spec["sourceRepos"].clone()),
    ];
    for (field, list) in lists.iter().filter(|(_, it)| *it != Value::from(["*"])) {
        block.take(field, list);
    }
    let kinds = [
        ("cluster_kinds", "clusterResourceWhitelist"),
        ("denied_cluster_kinds", "clusterResourceBlacklist"),
        ("namespaced_kinds", "namespaceResourceWhitelist"),
        ("denied_namespaced_kinds", "namespaceResourceBlacklist"),
    ];
    for (field, key) in kinds {
        let list = Value::list(spec[key].items().iter().map(group_kind)).at(spec[key].origin);
        // Here the default allows every kind, and Argo CD's allows none.
        if field == "cluster_kinds" && list.items().is_empty() {
            block.set(field, Expr::List(Vec::new()));
        } else if field != "cluster_kinds" || list != Value::from(["*/*"]) {
            block.take(field, &list);
        }
    }
    block.take("source_namespaces", &spec["sourceNamespaces"]);
    whole(block, "roles", &spec["roles"], |role| {
        let fields = ["name", "description", "groups", "policies"].map(|key| (key, key));
        let role = Block::of("project_role", role, &fields);
        role.is_whole().then(|| role.into())
    });
    whole(block, "sync_windows", &spec["syncWindows"], |window| {
        let fields = [
            ("kind", "kind"),
            ("schedule", "schedule"),
            ("duration", "duration"),
            ("time_zone", "timeZone"),
            ("applications", "applications"),
            ("namespaces", "namespaces"),
            ("match_all", "andOperator"),
            ("manual_sync", "manualSync"),
            ("description", "description"),
        ];
        let block = Block::of("sync_window", window, &fields);
        (block.is_whole() && window["clusters"].is_null()).then(|| block.into())
    });
    metadata(block, project);
}

pub fn metadata(block: &mut Block, object: &Value) {
    let mut metadata = object["metadata"].clone();
    metadata.entry("annotations").remove(WAVE);
    block.take_all(
        &metadata,
        &[("labels", "labels"), ("annotations", "annotations")],
    );
}
