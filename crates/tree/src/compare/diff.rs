//! The settings that differ between two values, named the way that users think of them.

use std::collections::{HashMap, HashSet};
use std::fmt;

use argosmith_model::Value;
use argosmith_model::credential::redacted;
use serde::Serialize;

use crate::harmless::{self, Place, Typed};

/// A new or removed block with more settings than this is one difference.
const SMALL_BLOCK: usize = 3;
/// The longest value that a line shows, in characters.
const LONGEST_SHOWN: usize = 100;

/// Paths in a pool's values, and the words that replace them. The first match counts.
const WORDS: [(&str, &str); 20] = [
    ("minRunners", "min runners"),
    ("maxRunners", "max runners"),
    ("runnerGroup", "runner group"),
    ("githubConfigSecret", "credentials"),
    ("template.spec.containers[runner].image", "image"),
    (
        "template.spec.containers[runner].resources.requests.",
        "requested ",
    ),
    (
        "template.spec.containers[runner].resources.limits.",
        "limit on ",
    ),
    ("template.spec.containers[runner].", ""),
    ("template.spec.containers[dind].", "Docker "),
    ("template.spec.initContainers[dind].", "Docker "),
    ("template.spec.nodeSelector.", "node selector "),
    ("template.spec.", "pod "),
    ("template.metadata.", "pod "),
    ("configs.cm.", "argocd-cm "),
    ("configs.rbac.", "RBAC "),
    (
        "metadata.annotations.argocd.argoproj.io/sync-wave",
        "sync wave",
    ),
    ("spec.jobTemplate.spec.template.spec.", ""),
    ("spec.template.spec.", ""),
    ("metadata.", ""),
    ("spec.", ""),
];

/// One setting that differs.
#[derive(Clone, Serialize)]
pub struct Difference {
    /// The setting.
    pub name: String,
    /// Its old value: null if it had none, and absent if it is long or not known to be harmless.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Value>,
    /// Its new value, likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Value>,
    /// The values that are withheld, as in `a → b`. An acknowledgement may still quote them.
    #[serde(skip)]
    pub(super) withheld: Option<String>,
}

impl Difference {
    /// A difference that is named without its values.
    pub(super) fn opaque(name: String, existed: bool, exists: bool) -> Difference {
        Difference {
            name: redacted(&name).into(),
            before: (!existed).then_some(Value::NULL),
            after: (!exists).then_some(Value::NULL),
            withheld: None,
        }
    }

    pub(super) fn is_removal(&self) -> bool {
        self.after.as_ref().is_some_and(Value::is_null)
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match (&self.before, &self.after) {
            (Some(old), Some(new)) => write!(f, "{name} {} → {}", show(old), show(new)),
            (Some(_), None) => write!(f, "{name} is added"),
            (None, Some(_)) => write!(f, "{name} is removed"),
            (None, None) => write!(f, "{name} changes"),
        }
    }
}

impl fmt::Debug for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A scalar or a list of scalars, as a line of a plan shows it.
pub(super) fn show(value: &Value) -> String {
    match value.as_str() {
        _ if value.is_null() => "none".into(),
        _ if value.is_list() => {
            let items: Vec<String> = value.items().iter().map(show).collect();
            format!("[{}]", items.join(", "))
        }
        Some(text) if !text.is_empty() && text.trim() == text => text.into(),
        _ => value.to_string(),
    }
}

/// Every setting that differs, in the new value's order.
pub(super) fn differences(typed: Typed, old: &Value, new: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    walk("", Place::top(typed), old, new, &mut found);
    found
}

fn walk(path: &str, place: Place, old: &Value, new: &Value, found: &mut Vec<Difference>) {
    if old == new {
        return;
    }
    let place = place.holding(old).holding(new);
    let comes_or_goes = old.is_null() || new.is_null();
    let whole_block = comes_or_goes
        && !path.is_empty()
        && !path.ends_with(".env")
        && size(old) + size(new) > SMALL_BLOCK;
    let before = found.len();
    if let (false, Some(old), Some(new)) = (whole_block, members(old), members(new)) {
        let mut descend = |step: &Step, old: &Value, new: &Value| {
            let (path, place) = match step {
                // An item's name is already in its path.
                Step::Key("name") if path.ends_with(']') && comes_or_goes => return,
                Step::Key(key) => (format!("{path}.{}", harmless::key(key)), place.under(key)),
                Step::Name(name) => (format!("{path}[{}]", harmless::key(name)), place.clone()),
                Step::Index(index) => (format!("{path}[{index}]"), place.clone()),
            };
            walk(&path, place, old, new, found);
        };
        let mut rest: HashMap<Step, &Value> = old.iter().copied().collect();
        for (step, value) in &new {
            descend(step, rest.remove(step).unwrap_or(&Value::NULL), value);
        }
        for (step, value) in old.iter().filter(|(step, _)| rest.contains_key(step)) {
            descend(step, value, &Value::NULL);
        }
    } else if !(is_short(old) && is_short(new)) && old.items().len() == new.items().len() {
        for (index, (old, new)) in old.items().iter().zip(new.items()).enumerate() {
            walk(&format!("{path}[{index}]"), place.clone(), old, new, found);
        }
    }
    // Also reached when the members agree and only their order differs.
    if found.len() == before {
        let mut difference = Difference::opaque(words(path), !old.is_null(), !new.is_null());
        if is_short(old) && is_short(new) {
            if place.shows(old) && place.shows(new) {
                (difference.before, difference.after) = (Some(old.clone()), Some(new.clone()));
            } else {
                difference.withheld = Some(format!("{} → {}", show(old), show(new)));
            }
        }
        found.push(difference);
    }
}

/// The way from a map or a list to one of its parts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step<'a> {
    Key(&'a str),
    Name(&'a str),
    Index(usize),
}

/// The parts of a map, or of a list of maps, each with its step in a path.
fn members(value: &Value) -> Option<Vec<(Step<'_>, &Value)>> {
    if value.is_map() || value.is_null() {
        let entries = value.entries().iter();
        return Some(entries.map(|(k, v)| (Step::Key(k), v)).collect());
    }
    let items = value.items();
    (value.is_list() && items.iter().all(Value::is_map)).then(|| {
        let names: HashSet<&str> = items
            .iter()
            .filter_map(|item| item["name"].as_str())
            .collect();
        let steps = items.iter().enumerate();
        let steps = steps.map(|(index, item)| match names.len() == items.len() {
            true => Step::Name(item["name"].text()),
            false => Step::Index(index),
        });
        steps.zip(items).collect()
    })
}

fn size(value: &Value) -> usize {
    match members(value) {
        Some(members) => members.iter().map(|(_, member)| size(member)).sum(),
        None => 1,
    }
}

fn is_short(value: &Value) -> bool {
    let is_scalar = |value: &Value| !value.is_map() && !value.is_list();
    let flat = is_scalar(value) || value.is_list() && value.items().iter().all(is_scalar);
    flat && !value.text().contains('\n') && show(value).chars().count() <= LONGEST_SHOWN
}

fn words(path: &str) -> String {
    let path = path.trim_start_matches('.');
    let reworded = WORDS
        .iter()
        .find_map(|(start, words)| Some(format!("{words}{}", path.strip_prefix(start)?)));
    let path = reworded.as_deref().unwrap_or(path);
    match path
        .strip_suffix("].value")
        .and_then(|rest| rest.split_once("env["))
    {
        Some((container, variable)) => format!("{container}env {variable}"),
        None => path.into(),
    }
}
