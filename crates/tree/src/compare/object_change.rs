//! What a merge does to one object, without the noise.

use argosmith_argocd::object::ObjectKey;
use argosmith_argocd::references::pod_template;
use argosmith_kube::stored;
use argosmith_model::credential::redacted;
use argosmith_model::review::containers;
use argosmith_model::{Value, object};
use serde::Serialize;

use super::change::Subject;
use super::diff::{Difference, differences};
use super::kinds::holds_secret;
use super::typed;
use crate::harmless::Place;

/// Labels that change with every version of a chart.
const VERSION_LABELS: [&str; 4] = [
    "app.kubernetes.io/version",
    "chart",
    "helm.sh/chart",
    "version",
];
/// How much of an image's digest is shown.
const DIGEST_SHOWN: usize = "sha256:".len() + 12;

/// What happens to an object, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Argo CD deletes it.
    Delete,
    /// Argo CD deletes it and creates it again.
    Replace,
    /// The API server refuses the change, so it stays as it is.
    Refuse,
    /// Another app takes it over.
    Move,
    /// It leaves Git, and stays on the cluster.
    Leave,
    /// It changes in place.
    Update,
    /// It is new.
    Create,
}

/// What a merge does to one object.
#[derive(Clone, Debug)]
pub struct ObjectChange {
    /// Which object it is.
    pub key: ObjectKey,
    /// What happens to it.
    pub action: Action,
    /// What differs in it, other than version labels and checksums.
    pub fields: Vec<Difference>,
    /// The images that its pods change.
    pub images: Vec<Difference>,
    /// Whether its pods are replaced.
    pub restarts: bool,
    /// Whether the API server may refuse it by a rule of its CRD that could not be run.
    pub is_unchecked: bool,
}

/// The objects that change in one Application.
#[derive(Clone, Debug)]
pub struct AppObjects {
    /// The app or the pool, as the plan's changes name it.
    pub subject: Subject,
    /// The cluster that its Argo CD runs on.
    pub argocd: String,
    /// The Application's name; `namespace/name` outside Argo CD's own namespace.
    pub application: String,
    /// Worst first.
    pub changes: Vec<ObjectChange>,
}

impl ObjectChange {
    pub(super) fn new(key: &ObjectKey, action: Action) -> ObjectChange {
        let name = redacted(&key.name).into();
        ObjectChange {
            key: ObjectKey {
                name,
                ..key.clone()
            },
            action,
            fields: Vec::new(),
            images: Vec::new(),
            restarts: false,
            is_unchecked: false,
        }
    }

    /// The update from `old` to `new`.
    pub fn between(key: &ObjectKey, old: &Value, new: &Value) -> ObjectChange {
        let (before, after) = (without_noise(old), without_noise(new));
        let fields = match key.kind.as_str() {
            _ if before == after => Vec::new(),
            _ if holds_secret(key) => vec![Difference::opaque("its content".into(), true, true)],
            "CustomResourceDefinition" => definition_differences(before, after),
            _ => differences(typed::OBJECT, &before, &after),
        };
        let pods = pod_template(old).zip(pod_template(new));
        ObjectChange {
            fields,
            images: pods.map(|(old, new)| images(old, new)).unwrap_or_default(),
            restarts: rolls_out(new) && pods.is_some_and(|(old, new)| stored(old) != stored(new)),
            ..ObjectChange::new(key, Action::Update)
        }
    }

    /// Whether nothing differs but version labels and checksums, and nothing comes of that.
    pub fn is_noise(&self) -> bool {
        self.action == Action::Update && self.fields.is_empty() && !self.restarts
    }
}

/// Whether a workload replaces its pods when their template changes.
fn rolls_out(workload: &Value) -> bool {
    let spec = &workload["spec"];
    matches!(
        workload["kind"].text(),
        "DaemonSet" | "Deployment" | "Rollout" | "StatefulSet"
    ) && spec["updateStrategy"]["type"] != "OnDelete"
        && spec["paused"] != true
        && spec["replicas"] != 0
}

fn images(old: &Value, new: &Value) -> Vec<Difference> {
    let place = Place::top(typed::OBJECT).under("image");
    let short = |image: &Value| match image.text().split_once('@') {
        Some((name, digest)) => format!("{name}@{digest:.DIGEST_SHOWN$}").into(),
        None => image.clone(),
    };
    let changed = |container: &Value| {
        let twin = containers(&old["spec"]).find(|it| it["name"] == container["name"])?;
        let (from, to) = (&twin["image"], &container["image"]);
        let mut difference = Difference::opaque("image".into(), true, true);
        if place.shows(from) && place.shows(to) {
            (difference.before, difference.after) = (Some(short(from)), Some(short(to)));
        }
        (from != to).then_some(difference)
    };
    containers(&new["spec"]).filter_map(changed).collect()
}

/// A schema may differ in thousands of places, so each counts as one.
fn definition_differences(mut old: Value, mut new: Value) -> Vec<Difference> {
    let schemas = |definition: &mut Value| {
        let versions = definition
            .entry("spec")
            .entry("versions")
            .items_mut()
            .iter_mut();
        Value::map(versions.map(|it| (it["name"].text().to_owned(), it.remove("schema"))))
    };
    let (before, after) = (schemas(&mut old), schemas(&mut new));
    let mut fields = differences(typed::OBJECT, &old, &new);
    for (name, schema) in after.entries() {
        if before.get(name).is_some_and(|it| it != schema) {
            fields.push(Difference::opaque(format!("schema of {name}"), true, true));
        }
    }
    fields
}

/// `value` without the version labels and the checksums of each `metadata` in it.
fn without_noise(value: &Value) -> Value {
    if value.is_list() {
        return Value::list(value.items().iter().map(without_noise));
    }
    if !value.is_map() {
        return value.clone();
    }
    let quiet = |key: &str, inner: &Value| match key {
        "metadata" if inner.is_map() => quiet_metadata(inner),
        // A schema is large, and has no labels.
        "openAPIV3Schema" => inner.clone(),
        _ => without_noise(inner),
    };
    let entries = value
        .entries()
        .iter()
        .map(|(key, it)| (key, quiet(key, it)));
    Value::map(entries.filter(|(_, it)| !it.is_null()))
}

fn quiet_metadata(metadata: &Value) -> Value {
    // Anywhere but in what a chart has made, `version` and `chart` may mean anything.
    let labels = &metadata["labels"];
    let is_charts = !labels["helm.sh/chart"].is_null() || labels["heritage"] == "Helm";
    let is_noise = |key: &str| {
        VERSION_LABELS.contains(&key) && (is_charts || key.contains('/'))
            || key.to_lowercase().contains("checksum")
    };
    let mut quiet = object! {};
    for (key, part) in metadata.entries() {
        match key.as_str() {
            "annotations" | "labels" => {
                let kept = part.entries().iter().filter(|(key, _)| !is_noise(key));
                quiet.set(key, Value::map(kept.cloned()).non_empty());
            }
            _ => quiet.set(key, part),
        }
    }
    quiet.non_empty()
}
