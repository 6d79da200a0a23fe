//! One entry of a discovered folder, as the fields of an app.

use argosmith_argocd::Tool;
use argosmith_model::apps::{App, DirectorySource, HelmSource, KustomizeSource};
use argosmith_model::{Data, Origin, Owner, RepoPath, Value, Values, nearest};

use crate::Plan;

/// Each key of an entry's file, with the type of its value.
const KEYS: [(&str, &str); 7] = [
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
    for (origin, message, help) in &faults {
        plan.problem("invalid-discovery-entry", owner, *origin, message, help);
    }
    let entry = documents.first().filter(|_| faults.is_empty())?;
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

/// Where the file departs from an entry's form, how, and what to do.
fn faults(documents: &[Value], file: Origin) -> Vec<(Origin, String, String)> {
    let form = "an entry gives `repo`, `chart` and `version`, and may give `name`, `namespace`, `values` and `enabled`";
    let fault = |origin, what: &str, help: &str| {
        (
            origin,
            format!("{what}, so no app can be made of it"),
            help.to_owned(),
        )
    };
    let entry = match documents {
        [first, ..] if !first["apiVersion"].is_null() => {
            return vec![fault(
                file,
                "this is a manifest and not an entry",
                "move it into a subfolder, which then is one app",
            )];
        }
        [entry] if entry.is_map() => entry,
        [] => return vec![fault(file, "the file is empty", form)],
        [other] => {
            return vec![fault(
                other.origin,
                &format!("the file holds {}, not a map", other.type_name()),
                form,
            )];
        }
        [_, second, ..] => {
            return vec![fault(
                second.origin,
                "the file holds a second document",
                "give each app a file of its own",
            )];
        }
    };
    let mut faults = Vec::new();
    for (key, value) in entry.entries() {
        match KEYS.iter().find(|(name, _)| key == name) {
            None => {
                let near = nearest(key, KEYS.map(|(name, _)| name));
                let help =
                    near.map_or_else(|| form.to_owned(), |near| format!("did you mean `{near}`?"));
                faults.push((
                    value.origin,
                    format!("an entry has no key `{key}`, so it would have no effect"),
                    help,
                ));
            }
            Some((_, wanted)) if !value.is_null() && value.type_name() != *wanted => {
                let needs_quotes = *wanted == "a string" && !value.is_map() && !value.is_list();
                let help = if needs_quotes {
                    "put it in quotes".to_owned()
                } else {
                    format!("write {wanted}; {form}")
                };
                faults.push((
                    value.origin,
                    format!(
                        "YAML reads this `{key}` as {}, not {wanted}",
                        value.type_name()
                    ),
                    help,
                ));
            }
            Some(_) => {}
        }
    }
    let missing = ["repo", "chart", "version"]
        .into_iter()
        .find(|key| entry[*key].is_null());
    if let Some(key) = missing.filter(|_| faults.is_empty()) {
        faults.push(fault(file, &format!("the entry has no `{key}`"), form));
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
