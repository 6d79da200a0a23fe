//! One entry of a discovered folder, as the fields of an app.

use argosmith_argocd::Tool;
use argosmith_model::apps::{App, DirectorySource, HelmSource, KustomizeSource};
use argosmith_model::{Data, Origin, Owner, RepoPath, Str, Value, Values};

use crate::{Noted, Plan};

/// Each key of an entry's file, with the type of its value.
pub const KEYS: [(&str, &str); 7] = [
    ("name", "a string"),
    ("namespace", "a string"),
    ("repo", "a string"),
    ("chart", "a string"),
    ("version", "a string"),
    ("values", "a map"),
    ("enabled", "a boolean"),
];

/// The name of a YAML file without its ending.
pub(super) fn stem(name: &str) -> Option<&str> {
    let (stem, ending) = name.rsplit_once('.')?;
    matches!(ending.to_ascii_lowercase().as_str(), "yaml" | "yml").then_some(stem)
}

pub(super) fn folder(plan: &Plan, path: &str, named_by: Origin) -> App {
    let at = named_by.in_file(path, 0);
    let entries = plan.files.list(path).unwrap_or_default();
    let app = App::__new(at).name(RepoPath::name(path), at);
    let is_chart = entries.iter().any(|entry| entry.name == "Chart.yaml");
    match Tool::detect(&entries) {
        // The source names its tool, so a chart stays one though it has a kustomization too.
        _ if is_chart => app.source(HelmSource::__new(at).path(path, at), at),
        Tool::Kustomize => app.source(KustomizeSource::__new(at).path(path, at), at),
        _ => app.source(
            DirectorySource::__new(at).path(path, at).recurse(true, at),
            at,
        ),
    }
}

pub(super) fn file(plan: &mut Plan, owner: &Owner, path: &str, named_by: Origin) -> Option<App> {
    let file = plan.read(owner, path, named_by.in_file(path, 0))?;
    let documents = plan.parse_yaml(owner, &file)?;
    let at = file.line(0);
    let faults = faults(&documents, at);
    let entry = documents.first().filter(|_| faults.is_empty());
    let note = |(origin, what)| Noted::new(owner, origin, what);
    plan.sets.malformed.extend(faults.into_iter().map(note));
    let entry = entry?;
    let text = |key: &str| entry[key].as_str();
    let origin = |key: &str| entry[key].origin.or(at);
    let chart = HelmSource::__new(at)
        .repo(text("repo"), origin("repo"))
        .chart(text("chart"), origin("chart"))
        .version(text("version"), origin("version"));
    let app = App::__new(at)
        .name(text("name").or(stem(RepoPath::name(path))), origin("name"))
        .namespace(text("namespace"), origin("namespace"))
        .enabled(entry["enabled"].as_bool(), origin("enabled"))
        .values(
            entry["values"].is_map().then(|| values(&entry["values"])),
            origin("values"),
        );
    Some(app.source(chart, at))
}

/// How a file departs from an entry's form.
pub enum Malformed {
    /// It has an `apiVersion`.
    Manifest,
    /// It has no document.
    Empty,
    /// It holds this in place of a map.
    NotAMap(Value),
    /// It has more than one document.
    SecondDocument,
    /// It has a key that is not among [`KEYS`].
    UnknownKey(Str),
    /// One of [`KEYS`] has this value, which is of another type.
    Mistyped((&'static str, &'static str), Value),
    /// It lacks this key.
    Lacks(&'static str),
}

fn faults(documents: &[Value], file: Origin) -> Vec<(Origin, Malformed)> {
    let entry = match documents {
        [first, ..] if !first["apiVersion"].is_null() => return vec![(file, Malformed::Manifest)],
        [entry] if entry.is_map() => entry,
        [] => return vec![(file, Malformed::Empty)],
        [other] => return vec![(other.origin, Malformed::NotAMap(other.clone()))],
        [_, second, ..] => return vec![(second.origin, Malformed::SecondDocument)],
    };
    let mut faults = Vec::new();
    for (key, value) in entry.entries() {
        let fault = match KEYS.into_iter().find(|(name, _)| key == name) {
            None => Malformed::UnknownKey(key.clone()),
            Some((_, wanted)) if value.is_null() || value.type_name() == wanted => continue,
            Some(known) => Malformed::Mistyped(known, value.clone()),
        };
        faults.push((value.origin, fault));
    }
    let mut needed = ["repo", "chart", "version"].into_iter();
    if let Some(key) = needed.find(|key| faults.is_empty() && entry[*key].is_null()) {
        faults.push((file, Malformed::Lacks(key)));
    }
    faults
}

/// The same data, with each node's line.
fn values(value: &Value) -> Values {
    match &value.data {
        Data::List(items) => Values::list(items.iter().map(values).collect(), value.origin),
        Data::Map(entries) => Values::map(
            entries
                .iter()
                .map(|(key, child)| (key.to_string(), values(child)))
                .collect(),
            value.origin,
        ),
        _ => Values::of(value, value.origin),
    }
}
