//! Applications, as the fields that all workloads share and as `app!`'s sources.

use std::cell::RefCell;

use argosmith_argocd::{RESOURCES_FINALIZER, Tool, inline_values, sources};
use argosmith_model::{PARAMETER_MARK, Value};

use super::pod::whole;
use crate::commands::import::canonical::{
    WAVE, has_usual_retry, is_default_option, is_text_needed, plain_path, trimmed,
    without_usual_backoff,
};
use crate::commands::import::read::repo::Repo;
use crate::commands::import::target::Target;
use crate::workspace::checkout::repository_id;
use crate::workspace::rust::{Block, Expr};

/// Whose defaults the fields are written against.
#[derive(Clone, Copy, PartialEq)]
pub enum Defaults {
    App,
    Pool,
    Controller,
}

/// Sync options that are off unless an Application turns them on.
const SWITCHES: [(&str, &str); 6] = [
    ("server_side_apply", "ServerSideApply"),
    ("prune_last", "PruneLast"),
    ("apply_out_of_sync_only", "ApplyOutOfSyncOnly"),
    ("fail_on_shared_resource", "FailOnSharedResource"),
    (
        "skip_dry_run_on_missing_resource",
        "SkipDryRunOnMissingResource",
    ),
    ("replace", "Replace"),
];

/// Adds the `sync` field that gives `application`'s policy.
pub fn sync(block: &mut Block, application: &Value, defaults: Defaults) {
    let spec = &application["spec"];
    let policy = &spec["syncPolicy"];
    let origin = policy.origin.or(application.origin);
    let mut options = policy["syncOptions"].items().to_vec();
    options.retain(|option| !is_default_option(option.text()));
    let asked = RefCell::new(Vec::new());
    let option = |name: &'static str| {
        asked.borrow_mut().push(name);
        let value = |it: &Value| {
            let value = it.text().strip_prefix(name)?.strip_prefix('=')?;
            Some(Value::from(value).at(it.origin))
        };
        Value::from(options.iter().find_map(value))
    };
    let mut sync = Block::new("sync");
    let mut flag = |field, is: bool, default: bool| {
        if is != default {
            sync.set_at(field, is, origin);
        }
    };
    let automated = &policy["automated"];
    let is_automated = automated.is_map() && automated["enabled"] != false;
    flag("automated", is_automated, true);
    if is_automated {
        flag("prune", automated["prune"] == true, true);
        flag("self_heal", automated["selfHeal"] == true, true);
        flag("allow_empty", automated["allowEmpty"] == true, false);
    }
    let has_namespace = !spec["destination"]["namespace"].text().is_empty();
    flag(
        "create_namespace",
        option("CreateNamespace") == "true",
        has_namespace,
    );
    for (field, name) in SWITCHES {
        let default = [
            (Defaults::Pool, "PruneLast"),
            (Defaults::Controller, "ServerSideApply"),
        ];
        flag(
            field,
            option(name) == "true",
            default.contains(&(defaults, name)),
        );
    }
    let respects = option("RespectIgnoreDifferences") == "true";
    flag(
        "respect_ignore_differences",
        respects,
        !spec["ignoreDifferences"].items().is_empty(),
    );
    flag("validate", option("Validate") != "false", true);
    flag(
        "client_side_apply_migration",
        option("ClientSideApplyMigration") != "false",
        true,
    );
    sync.take("prune_guard", &option("Prune"));
    sync.take("delete_guard", &option("Delete"));
    sync.take("prune_propagation", &option("PrunePropagationPolicy"));
    let has_field = |it: &&Value| {
        let name = it.text().split_once('=').map(|(name, _)| name);
        name.is_some_and(|name| asked.borrow().contains(&name))
            && !it.text().contains(PARAMETER_MARK)
    };
    let others = options.iter().filter(|it| !has_field(it));
    sync.take(
        "extra_options",
        &Value::list(others).at(policy["syncOptions"].origin),
    );
    let namespace = [
        ("namespace_labels", "labels"),
        ("namespace_annotations", "annotations"),
    ];
    sync.take_all(&policy["managedNamespaceMetadata"], &namespace);
    sync.nest("retry", retry(policy));
    if !sync.fields.is_empty() {
        block.set_at("sync", sync, origin);
    }
}

/// One that only says what Argo CD does anyway gets Argosmith's usual retries.
fn retry(policy: &Value) -> Block {
    let given = &policy["retry"];
    let mut retry = Block::new("retry");
    if has_usual_retry(policy) {
        return retry;
    }
    // Argosmith's defaults for these two are not Argo CD's.
    retry.take("limit", &given["limit"].clone().or(0));
    retry.set("refresh", given["refresh"] == true);
    let backoff = [
        ("duration", "duration"),
        ("factor", "factor"),
        ("max_duration", "maxDuration"),
    ];
    retry.take_all(&without_usual_backoff(&given["backoff"]), &backoff);
    retry
}

/// Adds how the Application is delivered, apart from its name, cluster and project.
pub fn delivery(block: &mut Block, application: &Value, defaults: Defaults) {
    let (metadata, spec) = (&application["metadata"], &application["spec"]);
    block.take("app_labels", &metadata["labels"]);
    let mut annotations = metadata["annotations"].clone();
    let wave = annotations.remove(WAVE).unwrap_or_default();
    block.take("app_annotations", &annotations);
    if let Some(number) = wave.scalar_text().parse::<i64>().ok().filter(|it| *it != 0) {
        block.take("wave", &Value::from(number).at(wave.origin));
    }
    sync(block, application, defaults);

    let finalizers = metadata["finalizers"].items().iter().cloned();
    let (deleting, others): (Vec<_>, Vec<_>) =
        finalizers.partition(|it| it.text().starts_with(RESOURCES_FINALIZER));
    match deleting.first().map(Value::text) {
        None => block.set("deletion", Expr::code("Deletion::Keep")),
        Some(name) if name.ends_with("/background") => {
            block.set("deletion", Expr::code("Deletion::CascadeInBackground"));
        }
        Some(_) => {}
    }
    block.take("finalizers", &Value::from(others));
    whole(
        block,
        "ignore_differences",
        &spec["ignoreDifferences"],
        |entry| {
            let mut block = Block::new("ignore_difference");
            let fields = [
                ("group", "group"),
                ("kind", "kind"),
                ("name", "name"),
                ("namespace", "namespace"),
                ("json_pointers", "jsonPointers"),
                ("jq_paths", "jqPathExpressions"),
                ("managers", "managedFieldsManagers"),
            ];
            block.take_all(entry, &fields);
            block.is_whole().then(|| block.into())
        },
    );
    if spec["revisionHistoryLimit"] != 10 {
        block.take("history_limit", &spec["revisionHistoryLimit"]);
    }
}

/// `apps/Deployment`, from an entry with a `group` and a `kind`.
pub fn group_kind(entry: &Value) -> Value {
    let text = match (entry["group"].text(), entry["kind"].text()) {
        ("", kind) if kind != "*" => kind.to_owned(),
        (group, kind) => format!("{group}/{kind}"),
    };
    Value::from(text).at(entry.origin)
}

/// Adds `source` or `sources`.
pub fn add_sources(
    block: &mut Block,
    application: &Value,
    name: &str,
    target: &Target,
    repo: &Repo,
) {
    let convert = |it| source(it, application, name, target, repo);
    let mut blocks: Vec<_> = sources(application).iter().map(convert).collect();
    let origin = sources(application)
        .first()
        .map_or(application.origin, |it| it.origin);
    match blocks.len() {
        0 => {}
        1 => block.set_at("source", blocks.remove(0), origin),
        _ => block.set_at("sources", blocks, origin),
    }
}

pub fn source(
    source: &Value,
    application: &Value,
    name: &str,
    target: &Target,
    repo: &Repo,
) -> Block {
    let is_chart = !source["chart"].text().is_empty();
    let mut block = Block::new(match repo.source(source).tool().map(Tool::key) {
        _ if is_chart => "helm",
        _ if source["path"].is_null() && !source["ref"].is_null() => "git_ref",
        // Argo CD finds such a plugin by itself.
        Some("plugin") if source["plugin"]["name"].is_null() => "directory",
        Some(tool) => tool,
        None => "directory",
    });
    if is_chart {
        let url = &source["repoURL"];
        let scheme = if url.text().contains("://") {
            ""
        } else {
            "oci://"
        };
        block.take(
            "repo",
            &Value::from(format!("{scheme}{}", url.text())).at(url.origin),
        );
        block.take_all(source, &[("chart", "chart"), ("version", "targetRevision")]);
    } else {
        place_in_git(&mut block, source, target);
    }
    // An Application's patch could only replace the whole list of sources, typed fields and all.
    let mut rest = source.clone();
    let located = ["repoURL", "targetRevision", "path", "chart"];
    (rest.entries_mut()).retain(|(key, _)| !located.contains(&key.as_str()));
    let mut options = rest.remove(block.name).unwrap_or_default();
    match block.name {
        "helm" => helm(&mut block, &mut options, application, name),
        "kustomize" => kustomize_options(&mut block, &mut options),
        "plugin" => {
            block.take_out(&mut options, &[("name", "name")]);
            block.take_as("env", &mut options, "env", pairs);
        }
        "git_ref" => drop(block.take("name", &source["ref"])),
        _ => {
            if options.remove("recurse").is_some_and(|it| it == true) {
                block.set("recurse", true);
            }
            for field in ["include", "exclude"] {
                block.take_as(field, &mut options, field, alternatives);
            }
        }
    }
    rest.set(block.name, options.non_empty());
    block.take("patch", &trimmed(&rest));
    block
}

fn place_in_git(block: &mut Block, source: &Value, target: &Target) {
    let url = source["repoURL"].text();
    let is_here = repository_id(url) == repository_id(&target.url);
    if !source["path"].is_null() {
        let root = if is_here && !target.folder.is_empty() {
            "/"
        } else {
            ""
        };
        let path = plain_path(source["path"].text());
        block.take(
            "path",
            &Value::from(format!("{root}{path}")).at(source["path"].origin),
        );
    }
    if url != target.url {
        block.take("repo", &source["repoURL"]);
    }
    let revision = Some(source["targetRevision"].scalar_text()).filter(|it| !it.is_empty());
    let revision = revision.unwrap_or_else(|| "HEAD".to_owned());
    if !is_here || revision != target.revision {
        block.take(
            "revision",
            &Value::from(revision).at(source["targetRevision"].origin),
        );
    }
}

/// Takes out of `helm` what has a field.
fn helm(block: &mut Block, helm: &mut Value, application: &Value, name: &str) {
    let release = helm.remove("releaseName").unwrap_or_default();
    let release = release.or(&application["metadata"]["name"]);
    if release != name && !block.take("release_name", &release) {
        helm.set("releaseName", release);
    }
    block.take_out(helm, &[("value_files", "valueFiles")]);
    if let Some(values) = inline_values(helm).ok().filter(|_| !is_text_needed(helm)) {
        helm.remove("values");
        helm.remove("valuesObject");
        if block.take("values", &values) {
            block.set("inline_values", true);
        }
    }
    block.take_as("parameters", helm, "parameters", pairs);
    let flags = [
        ("skip_crds", "skipCrds"),
        ("skip_schema_validation", "skipSchemaValidation"),
        ("pass_credentials", "passCredentials"),
    ];
    block.take_out(helm, &flags);
}

/// Takes out of `options` what has a field.
fn kustomize_options(block: &mut Block, options: &mut Value) {
    let fields = [
        ("name_prefix", "namePrefix"),
        ("name_suffix", "nameSuffix"),
        ("namespace", "namespace"),
        ("common_labels", "commonLabels"),
        ("common_annotations", "commonAnnotations"),
        ("components", "components"),
    ];
    block.take_out(options, &fields);
    block.take_as("images", options, "images", |list| {
        let images = list.items().iter().map(|it| it.text().split_once('='));
        Value::from(images.collect::<Option<Vec<_>>>().map(Value::map)).at(list.origin)
    });
    block.take_as("replicas", options, "replicas", |list| {
        let replicas = list.items().iter();
        Value::map(replicas.map(|it| (it["name"].text(), &it["count"])))
    });
}

/// A list of `name` and `value`, as a map; null if the list says more than a map can.
fn pairs(list: &Value) -> Value {
    let mut map = Value::NULL;
    for item in list.items() {
        let name = item["name"].text();
        if item["forceString"] == true || map.get(name).is_some() {
            return Value::NULL;
        }
        let value = Value::from(item["value"].scalar_text());
        map.set(name, value.at(item.origin));
    }
    map.at(list.origin)
}

/// The globs that `{a,b}` stands for; any other glob stands for itself.
fn alternatives(glob: &Value) -> Value {
    let inner = glob
        .text()
        .strip_prefix('{')
        .and_then(|it| it.strip_suffix('}'));
    match inner.filter(|inner| !inner.contains(['{', '}', '\\', '['])) {
        Some(inner) => Value::list(inner.split(',')).at(glob.origin),
        None => Value::list(Some(glob).filter(|it| !it.text().is_empty())).at(glob.origin),
    }
}
