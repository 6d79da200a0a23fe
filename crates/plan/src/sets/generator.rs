//! A set's `generators`.

use argosmith_model::sets::{Generator, GitGenerator};
use argosmith_model::{Field, Kind, LabelKey, Located, Map, RepoPath, Text, Value, object};

use super::text::templated;
use crate::clusters::PlannedInstance;

/// One entry of `generators`, as the set holds it.
pub(super) fn lower(generator: &Generator, instance: &PlannedInstance) -> Value {
    let mut entry = entry(generator, instance);
    write_templates(&mut entry, false);
    entry
}

/// Whether the set's parameters include a cluster's.
pub(super) fn gives_clusters(generator: &Generator) -> bool {
    let in_field = |field: &Field<Generator>| field.get().is_some_and(gives_clusters);
    match generator {
        Generator::Clusters(_) => true,
        Generator::Matrix(matrix) => in_field(&matrix.first) || in_field(&matrix.second),
        Generator::Merge(merge) => in_field(&merge.base),
        Generator::Other(entry) => entry.value().get("clusters").is_some(),
        Generator::List(_) | Generator::Git(_) => false,
    }
}

fn entry(generator: &Generator, instance: &PlannedInstance) -> Value {
    let child = |generator: &Generator| entry(generator, instance);
    let (kind, body, origin, filter) = match generator {
        Generator::List(list) => {
            let elements = list.elements.value().or(Value::list(None::<Value>));
            let body = object! { "elements": elements, "elementsYaml": &list.elements_yaml };
            ("list", body, list.origin(), &list.filter)
        }
        Generator::Clusters(clusters) => {
            let body = object! { "selector": selector(&clusters.labels), "values": clusters.values.value().non_empty() };
            ("clusters", body, clusters.origin(), &clusters.filter)
        }
        Generator::Git(git) => ("git", git_body(git, instance), git.origin(), &git.filter),
        Generator::Matrix(matrix) => {
            let children = [&matrix.first, &matrix.second].map(|field| field.get().map(child));
            (
                "matrix",
                object! { "generators": Value::list(children) },
                matrix.origin(),
                &matrix.filter,
            )
        }
        Generator::Merge(merge) => {
            let overrides = merge.overrides.items().iter().map(|item| &item.value);
            let children = Value::list(merge.base.get().into_iter().chain(overrides).map(child));
            let body = object! { "mergeKeys": &merge.keys, "generators": children.at(merge.overrides.origin()) };
            ("merge", body, merge.origin(), &merge.filter)
        }
        Generator::Other(entry) => return entry.value().clone(),
    };
    let mut entry = Value::map([(kind, body.at(origin))]).at(origin);
    entry.set("selector", selector::<Text>(filter));
    entry
}

fn selector<V: argosmith_model::Setting>(labels: &Field<Map<LabelKey, V>>) -> Value {
    object! { "matchLabels": labels.value().non_empty() }
        .at(labels.origin())
        .non_empty()
}

fn git_body(git: &GitGenerator, instance: &PlannedInstance) -> Value {
    let is_own = git
        .repo
        .get()
        .is_none_or(|repo| argosmith_argocd::same_repo(repo, instance.repo.text()));
    let item = |pattern: &Located<Text>, exclude: bool| {
        let path = match is_own {
            true => instance.source_path(pattern),
            false => RepoPath::join([pattern.as_str()]),
        };
        let path = Value::from(path).at(pattern.origin);
        object! { "path": path, "exclude": exclude.then_some(true) }
    };
    let patterns = |included: &[Located<Text>]| {
        let excluded = git
            .exclude
            .items()
            .iter()
            .map(|pattern| item(pattern, true));
        (!included.is_empty()).then(|| {
            Value::list(
                included
                    .iter()
                    .map(|pattern| item(pattern, false))
                    .chain(excluded),
            )
        })
    };
    object! {
        "repoURL": git.repo.value().or(&instance.repo),
        "revision": git.revision.value().or(if is_own { instance.revision.clone() } else { "HEAD".into() }),
        "directories": patterns(git.directories.items()),
        "files": patterns(git.files.items()),
        "pathParamPrefix": &git.path_prefix,
        "values": git.values.value().non_empty(),
    }
}

/// Argo CD renders a generator's `values` and `template` once, and all else in it once for each
/// matrix whose second generator it is in. Text is escaped exactly as often.
fn write_templates(entry: &mut Value, is_rendered: bool) {
    if !entry.is_map() {
        return;
    }
    for (kind, body) in entry.entries_mut() {
        if kind == "selector" || !body.is_map() {
            continue;
        }
        for (key, value) in body.entries_mut() {
            match key.as_str() {
                "values" | "template" if is_rendered => {}
                "values" | "template" => *value = templated(value),
                "generators" if value.is_list() => {
                    for (index, child) in value.items_mut().iter_mut().enumerate() {
                        write_templates(child, is_rendered);
                        if !is_rendered && kind == "matrix" && index == 1 {
                            write_templates(child, true);
                        }
                    }
                }
                _ if is_rendered => *value = templated(value),
                _ => {}
            }
        }
    }
}
