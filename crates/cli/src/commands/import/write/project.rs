//! AppProjects and ApplicationSets, as `project!` and `application_set!`.

use argosmith_model::Value;

use super::app::group_kind;
use super::pod::whole;
use crate::commands::import::canonical::WAVE;
use crate::commands::import::target::Target;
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

/// Adds all but its name and cluster. Its template goes into `patch` as it is, since only there
/// does it keep its dialect.
pub fn set_fields(block: &mut Block, set: &Value, target: &Target) {
    let generators = &set["spec"]["generators"];
    whole(block, "generators", generators, |it| {
        Some(generator(it, target).map_or_else(|| Expr::Values(it.clone()), Expr::from))
    });
    block.take("template_patch", &set["spec"]["templatePatch"]);
    let wave = set["metadata"]["annotations"][WAVE]
        .scalar_text()
        .parse::<i64>();
    block.take("wave", &wave.ok().filter(|wave| *wave != 0).into());
    metadata(block, set);
}

fn metadata(block: &mut Block, object: &Value) {
    let mut metadata = object["metadata"].clone();
    metadata.entry("annotations").remove(WAVE);
    block.take_all(
        &metadata,
        &[("labels", "labels"), ("annotations", "annotations")],
    );
}

/// A typed generator, if it can say all that `entry` does.
fn generator(entry: &Value, target: &Target) -> Option<Block> {
    let [(kind, body)] = entry.entries() else {
        return None;
    };
    let has_only = |value: &Value, keys: &[&str]| {
        (value.entries().iter()).all(|(key, _)| keys.contains(&key.as_str()))
    };
    // In a typed generator `{{` is literal.
    if entry.to_string().contains("{{") {
        return None;
    }
    match kind.as_str() {
        "list" if has_only(body, &["elements"]) => Some(Block::of(
            "list_generator",
            body,
            &[("elements", "elements")],
        )),
        "clusters" if has_only(body, &["selector", "values"]) => {
            let selector = &body["selector"];
            let mut block = Block::of("cluster_generator", selector, &[("labels", "matchLabels")]);
            block.take("values", &body["values"]);
            has_only(selector, &["matchLabels"]).then_some(block)
        }
        "git" if has_only(body, &["repoURL", "revision", "directories", "files"]) => {
            let mut block = Block::new("git_generator");
            let is_here = body["repoURL"] == target.url.as_str();
            let root = if is_here && !target.folder.is_empty() {
                "/"
            } else {
                ""
            };
            for key in ["directories", "files"] {
                for pattern in body[key].items() {
                    let field = if pattern["exclude"] == true {
                        "exclude"
                    } else {
                        key
                    };
                    let path = format!("{root}{}", pattern["path"].text());
                    block.push(field, &path, pattern.origin);
                }
            }
            if !is_here {
                block.take("repo", &body["repoURL"]);
            }
            if !is_here || body["revision"] != target.revision.as_str() {
                block.take("revision", &body["revision"]);
            }
            Some(block)
        }
        _ => None,
    }
}
