//! The settings that differ between two values, named the way that users think of them.

use std::collections::{HashMap, HashSet};
use std::fmt;

use argosmith_model::Value;
use serde::Serialize;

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
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// The setting.
    pub name: String,
    /// Its old value: null if it had none, and absent if it is a secret, a block or a long text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Value>,
    /// Its new value, likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Value>,
}

impl Difference {
    /// A difference that is named without its values.
    pub(super) fn opaque(name: String, existed: bool, exists: bool) -> Difference {
        Difference {
            name,
            before: (!existed).then_some(Value::NULL),
            after: (!exists).then_some(Value::NULL),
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
pub(super) fn differences(old: &Value, new: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    walk("", old, new, &mut found);
    found
}

fn walk(path: &str, old: &Value, new: &Value, found: &mut Vec<Difference>) {
    if old == new {
        return;
    }
    let comes_or_goes = old.is_null() || new.is_null();
    let whole_block = comes_or_goes
        && !path.is_empty()
        && !path.ends_with(".env")
        && size(old) + size(new) > SMALL_BLOCK;
    let before = found.len();
    if let (false, Some(old), Some(new)) = (whole_block, members(old), members(new)) {
        let mut rest: HashMap<&str, &Value> = old.iter().map(|(k, v)| (&**k, *v)).collect();
        // An item's name is already in its path.
        let is_step = |key: &str| key == ".name" && path.ends_with(']') && comes_or_goes;
        rest.retain(|key, _| !is_step(key));
        for (key, value) in new.iter().filter(|(key, _)| !is_step(key)) {
            let old = rest.remove(&**key).cloned().unwrap_or_default();
            walk(&format!("{path}{key}"), &old, value, found);
        }
        for (key, value) in old.iter().filter(|(key, _)| rest.contains_key(&**key)) {
            walk(&format!("{path}{key}"), value, &Value::NULL, found);
        }
    } else if !(is_short(old) && is_short(new)) && old.items().len() == new.items().len() {
        for (index, (old, new)) in old.items().iter().zip(new.items()).enumerate() {
            walk(&format!("{path}[{index}]"), old, new, found);
        }
    }
    // Also reached when the members agree and only their order differs.
    if found.len() == before {
        let name = words(path);
        found.push(if is_shown(path, old) && is_shown(path, new) {
            Difference {
                name,
                before: Some(old.clone()),
                after: Some(new.clone()),
            }
        } else {
            Difference::opaque(name, !old.is_null(), !new.is_null())
        });
    }
}

/// The parts of a map, or of a list of maps, each with its step in a path.
fn members(value: &Value) -> Option<Vec<(String, &Value)>> {
    if value.is_map() || value.is_null() {
        let entries = value.entries().iter();
        return Some(entries.map(|(k, v)| (format!(".{k}"), v)).collect());
    }
    let items = value.items();
    (value.is_list() && items.iter().all(Value::is_map)).then(|| {
        let names: HashSet<&str> = items
            .iter()
            .filter_map(|item| item["name"].as_str())
            .collect();
        let step = |(index, item): (usize, &Value)| match names.len() == items.len() {
            true => format!("[{}]", item["name"].text()),
            false => format!("[{index}]"),
        };
        items.iter().enumerate().map(step).zip(items).collect()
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

/// A plan may be posted where more people can read it than can read the repository.
fn is_shown(path: &str, value: &Value) -> bool {
    let text = show(value);
    // As in `--password=…` and `postgres://user:…@host`.
    let in_argument = text
        .split([' ', '&'])
        .filter_map(|word| word.split_once('='))
        .any(|(name, _)| is_secret(name));
    let authority = text
        .split_once("://")
        .and_then(|(_, rest)| rest.split('/').next());
    let in_url = authority
        .and_then(|part| part.split_once('@'))
        .is_some_and(|(login, _)| login.contains(':'));
    is_short(value) && !is_secret(path) && !in_argument && !in_url
}

fn is_secret(name: &str) -> bool {
    let name = name.to_lowercase().replace(['_', '-'], "");
    let names_one = ["name", "ref", "ref.key", "configsecret", "existingsecret"];
    let holds_one = [
        "password",
        "token",
        "secret",
        "privatekey",
        "apikey",
        "credential",
    ];
    !names_one.iter().any(|end| name.ends_with(end))
        && holds_one.iter().any(|word| name.contains(word))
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
