//! One spelling for objects and values that mean the same, so that they can be compared.

use argosmith_argocd::object::{APPLICATION, APPLICATION_SET};
use argosmith_argocd::{RESOURCES_FINALIZER, inline_values, sources};
use argosmith_model::{PARAMETER_MARK, Value, object};
use argosmith_plan::apps::{USUAL_LIMIT, USUAL_WAIT};

use super::read::chart::{self, Release};
use super::read::item::remote;

pub const WAVE: &str = "argocd.argoproj.io/sync-wave";
pub const DEFAULT_IMAGE: &str = "ghcr.io/actions/actions-runner:latest";
pub const RUNNER_COMMAND: &str = "/home/runner/run.sh";

/// Sync options that only spell out what Argo CD does anyway.
pub fn is_default_option(option: &str) -> bool {
    match option.split_once('=') {
        Some(("Validate" | "ClientSideApplyMigration" | "Prune" | "Delete", value)) => {
            value == "true"
        }
        Some(("PrunePropagationPolicy", value)) => value == "foreground",
        Some((_, value)) => value == "false",
        None => false,
    }
}

/// Whether Go's zero value, which is what an absent field reads as.
fn is_zero(value: &Value) -> bool {
    value.clone().non_empty().is_null() || *value == "" || *value == false
}

/// `value` without its zero fields, at any depth but inside the user's own data.
pub fn trimmed(value: &Value) -> Value {
    if value.is_list() {
        return Value::list(value.items().iter().map(trimmed));
    }
    if !value.is_map() {
        return value.clone();
    }
    let trim = |(key, inner): &(argosmith_model::Str, Value)| match key.as_str() {
        // Here an empty block has a meaning.
        "automated"
        | "plugin"
        | "clusters"
        | "namespaceResourceWhitelist"
        | "orphanedResources" => (!inner.is_null()).then(|| (key.clone(), trimmed(inner))),
        "valuesObject" | "values" | "labels" | "matchLabels" | "annotations" | "elements" => {
            (!is_zero(inner)).then(|| (key.clone(), inner.clone()))
        }
        _ => Some((key.clone(), trimmed(inner))).filter(|(_, it)| !is_zero(it)),
    };
    Value::map(value.entries().iter().filter_map(trim)).at(value.origin)
}

/// An Application, set or project of an Argo CD in `namespace`.
pub fn object(object: &Value, namespace: &str) -> Value {
    let mut object = object.clone();
    let metadata = object.entry("metadata");
    if metadata["namespace"] == namespace {
        metadata.remove("namespace");
    }
    if metadata["annotations"][WAVE].scalar_text() == "0" {
        metadata.entry("annotations").remove(WAVE);
    }
    match object["kind"].text() {
        APPLICATION => application(&mut object),
        APPLICATION_SET if object["spec"]["template"].is_map() => {
            let keeps = object["spec"]["syncPolicy"]["preserveResourcesOnDeletion"] == true;
            let template = object.entry("spec").entry("template");
            // The set's controller adds it.
            if !keeps && template["metadata"]["finalizers"].items().is_empty() {
                (template.entry("metadata")).set("finalizers", [RESOURCES_FINALIZER]);
            }
            application(template);
        }
        _ => {}
    }
    trimmed(&object)
}

/// An Application, or a set's template of one.
fn application(object: &mut Value) {
    // It keeps the root's waves from waiting for an Application that is synced by hand.
    (object.entry("metadata").entry("annotations")).remove("argocd.argoproj.io/ignore-healthcheck");
    let name = object["metadata"]["name"].clone();
    let sources = Value::list(sources(object).iter().map(|it| source(it, &name)));
    let is_own = remote(object).is_none();
    let spec = object.entry("spec");
    spec.remove("source");
    spec.set("sources", sources);
    if is_own {
        let destination = spec.entry("destination");
        destination.remove("name");
        destination.set("server", argosmith_argocd::IN_CLUSTER_SERVER);
    }
    if spec["revisionHistoryLimit"] == 10 {
        spec.remove("revisionHistoryLimit");
    }
    sync_policy(spec.entry("syncPolicy"));
}

fn sync_policy(policy: &mut Value) {
    let options = policy.entry("syncOptions").items_mut();
    options.retain(|option| !is_default_option(option.text()));
    options.sort_by(|a, b| a.text().cmp(b.text()));
    options.dedup();
    if policy["automated"]["enabled"] == false {
        policy.remove("automated");
    } else if policy["automated"].is_map() {
        policy.entry("automated").remove("enabled");
    }
    if has_usual_retry(policy) {
        policy.remove("retry");
    } else {
        let backoff = policy.entry("retry").entry("backoff");
        *backoff = without_usual_backoff(backoff);
    }
}

/// Whether a sync policy's `retry` is absent, Argo CD's default or Argosmith's.
pub fn has_usual_retry(policy: &Value) -> bool {
    let retry = &policy["retry"];
    let is_automated = policy["automated"].is_map() && policy["automated"]["enabled"] != false;
    let backoff = without_usual_backoff(&retry["backoff"]);
    let ours = backoff == object! { "maxDuration": USUAL_WAIT };
    retry.is_null()
        || is_automated && retry["limit"] == USUAL_LIMIT && (ours || backoff.entries().is_empty())
}

/// A retry's backoff, without what Argo CD would assume anyway.
pub fn without_usual_backoff(backoff: &Value) -> Value {
    let usual = object! { "duration": "5s", "factor": 2, "maxDuration": "3m" };
    let mut backoff = backoff.clone();
    (backoff.entries_mut()).retain(|(key, value)| usual[key.as_str()] != *value);
    backoff
}

/// Whether the text of `helm.values` says more than a `valuesObject` could. Applying an object
/// drops its nulls, with which Helm would remove a default; and a set fills text in before Helm
/// reads it, so a placeholder there may become a number or a whole block.
pub fn is_text_needed(helm: &Value) -> bool {
    let text = helm["values"].text();
    let is_filled_in = text.contains(PARAMETER_MARK) || text.contains("{{");
    helm["valuesObject"].is_null()
        && (is_filled_in || inline_values(helm).is_ok_and(|it| first_null(&it).is_some()))
}

/// The first null that stands under a key.
pub fn first_null(values: &Value) -> Option<&Value> {
    let mut inner = values.entries().iter().map(|(_, it)| it);
    inner.find_map(|it| {
        if it.is_null() {
            Some(it)
        } else {
            first_null(it)
        }
    })
}

/// A source's `path`, without a leading `./` or a trailing slash.
pub fn plain_path(path: &str) -> &str {
    match path.trim_start_matches("./").trim_end_matches('/') {
        "" => ".",
        plain => plain,
    }
}

pub fn source(source: &Value, application: &Value) -> Value {
    let mut source = source.clone();
    let revision = source["targetRevision"].scalar_text();
    source.set("targetRevision", revision.trim_start_matches("HEAD"));
    if let Some(path) = source["path"].as_str().filter(|path| !path.is_empty()) {
        let path = plain_path(path).to_owned();
        source.set("path", path);
    }
    let helm = source.entry("helm");
    if let Some(values) = inline_values(helm).ok().filter(|_| !is_text_needed(helm)) {
        helm.remove("values");
        helm.set("valuesObject", values);
    }
    if helm["releaseName"] == *application {
        helm.remove("releaseName");
    }
    trimmed(&source)
}

/// The values of a release, such that equal ones render the same objects.
///
/// Argo CD's own leave out argocd-cm, which is compared by its meaning.
pub fn values(release: &Release) -> Value {
    let mut values = match release.chart {
        chart::POOL => pool_values(&release.values),
        _ => release.values.clone(),
    };
    if release.chart != chart::ARGOCD {
        one_spelling(&mut values);
    }
    if release.chart == chart::CONTROLLER {
        drop_nulls(&mut values);
        let usual = argosmith_plan::arc::controller_name(&release.name, &values);
        let account = values.entry("serviceAccount");
        if account["create"] != false && ["", &usual].contains(&account["name"].text()) {
            account.remove("name");
        }
    }
    if release.chart == chart::ARGOCD {
        let configs = values.entry("configs");
        let cm = configs.entry("cm").entries_mut();
        cm.retain(|(key, _)| key == "create" || key == "annotations");
        for block in ["cm", "params", "rbac"] {
            // Argosmith has these ConfigMaps replaced whole, which the report says.
            let annotations = configs.entry(block).entry("annotations");
            annotations.remove("argocd.argoproj.io/sync-options");
            if annotations.entries().is_empty() {
                configs.entry(block).remove("annotations");
            }
            for (key, value) in configs.entry(block).entries_mut() {
                if key != "create" && !value.is_map() && !value.is_null() {
                    *value = Value::from(value.scalar_text()).at(value.origin);
                }
            }
        }
        (configs.entries_mut()).retain(|(_, it)| !it.clone().non_empty().is_null());
    }
    let is_absent =
        |it: &Value| it.is_null() || *it == "" || (it.is_map() || it.is_list()) && is_zero(it);
    values.entries_mut().retain(|(_, it)| !is_absent(it));
    values
}

fn pool_values(given: &Value) -> Value {
    let runner = object! { "name": "runner", "image": DEFAULT_IMAGE, "command": [RUNNER_COMMAND] };
    let mut values = object! { "template": object! { "spec": object! { "containers": [runner] } } };
    values.merge(given);
    drop_nulls(&mut values);
    if let Some(url) = values["githubConfigUrl"].as_str() {
        let url = Value::from(url.trim_end_matches('/')).at(values["githubConfigUrl"].origin);
        values.set("githubConfigUrl", url);
    }
    let pod = values.entry("template").entry("spec");
    if pod["restartPolicy"] == "Never" {
        pod.remove("restartPolicy");
    }
    // The wave orders deletion, and is no part of the scale set's spec.
    if let Some(mut meta) = values.remove("resourceMeta") {
        let own = meta.entry("autoscalingRunnerSet");
        own.entry("annotations").remove(WAVE);
        values.set("resourceMeta", trimmed(&meta));
    }
    values
}

/// Spells ARC's values as typed fields do, so that no patch stays to override such a field.
pub fn one_spelling(values: &mut Value) {
    fn quote(value: &mut Value, is_text: bool) {
        if value.is_list() {
            (value.items_mut().iter_mut()).for_each(|item| quote(item, is_text));
        } else if value.is_map() {
            for (key, inner) in value.entries_mut() {
                let holds_text = matches!(
                    key.as_str(),
                    "requests"
                        | "limits"
                        | "sizeLimit"
                        | "nodeSelector"
                        | "labels"
                        | "annotations"
                        | "podAnnotations"
                        | "args"
                        | "command"
                        | "values"
                        | "scaleSetLabels"
                        | "runnerScaleSetLabels"
                );
                quote(inner, is_text || holds_text);
            }
        } else if is_text && !value.is_null() {
            *value = Value::from(value.scalar_text()).at(value.origin);
        }
    }
    quote(values, false);
    if values["minRunners"] == 0 {
        values.remove("minRunners");
    }
}

/// A null in Helm's values removes its key.
fn drop_nulls(value: &mut Value) {
    if value.is_map() {
        value.entries_mut().retain_mut(|(_, inner)| {
            drop_nulls(inner);
            !inner.is_null()
        });
    }
}

/// How many scalars and empty blocks a value has.
pub fn leaves(value: &Value) -> usize {
    let children = value
        .entries()
        .iter()
        .map(|(_, it)| it)
        .chain(value.items());
    children.map(leaves).sum::<usize>().max(1)
}
