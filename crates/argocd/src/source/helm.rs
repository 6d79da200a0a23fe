//! What Helm would read of a source (`helmTemplate` and `getResolvedValueFiles`).

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use argosmith_model::{RepoPath, Value};

use super::advice;
use crate::glob::{Glob, fixed_folder};
use crate::repository::{Checkout, File, Found, Kind};
use crate::{Problem, ProblemKind};

/// The files of the chart in `folder` and of its `file://` dependencies, at any depth.
pub fn chart_files(checkout: &Checkout, folder: &str) -> Result<Vec<Arc<File>>, String> {
    let (mut files, mut entered) = (BTreeMap::new(), HashSet::new());
    let mut pending = vec![folder.to_owned()];
    while let Some(folder) = pending.pop() {
        match checkout.find(&folder) {
            Found::Folder(real) if entered.insert(real.clone()) => {}
            Found::Submodule(path) => {
                files.extend(checkout.file(&path).map(|file| (path, file)));
                continue;
            }
            _ => continue,
        }
        for entry in checkout.walk(&folder)? {
            let path = RepoPath::join([folder.as_str(), &entry.name]);
            let Some(file) = checkout.file(&path) else {
                // Helm enters a link to a folder.
                pending.extend(matches!(entry.kind, Kind::Link(_)).then_some(path));
                continue;
            };
            if matches!(RepoPath::name(&path), "Chart.yaml" | "requirements.yaml") {
                let chart = file.value();
                let local = (chart["dependencies"].items().iter())
                    .filter_map(|one| one["repository"].text().strip_prefix("file://"));
                let beside = RepoPath::parent(&path);
                pending.extend(local.filter_map(|local| RepoPath::resolve(beside, local)));
            }
            files.insert(path, file);
        }
    }
    Ok(files.into_values().collect())
}

/// The values in a source's `helm` block. Argo CD reads `values` only where there is no `valuesObject`.
pub fn inline_values(helm: &Value) -> Result<Value, argosmith_yaml::Error> {
    let mut values = helm["valuesObject"].clone();
    if values.is_null() && !helm["values"].text().is_empty() {
        let documents = argosmith_yaml::read_embedded(&helm["values"])?;
        documents.iter().for_each(|document| values.merge(document));
    }
    Ok(values)
}

/// The value files of one source.
#[derive(Clone, Default, PartialEq)]
pub struct ValueFiles {
    /// Those that are at hand, weakest first.
    pub found: Vec<Arc<File>>,
    /// The entries whose files are not: in a published chart, in another repository, or at a URL.
    pub unseen: Vec<Value>,
}

/// Where a file that a source names is looked for.
pub(super) struct Place<'a> {
    /// None if the repository is not at hand.
    pub checkout: Option<&'a Checkout>,
    pub folder: &'a str,
}

/// Resolves `entries`. `referred` gives the repository of the source with a `ref`.
pub(super) fn value_files<'a>(
    entries: &[&Value],
    own: &Place<'_>,
    referred: &dyn Fn(&str) -> Option<Place<'a>>,
    may_be_missing: bool,
    problems: &mut Vec<Problem>,
) -> ValueFiles {
    let mut resolved = Vec::new();
    let mut files = ValueFiles::default();
    for entry in entries {
        let text = entry.text();
        let by_ref = text.strip_prefix('$').and_then(|rest| rest.split_once('/'));
        let by_ref = by_ref.and_then(|(name, path)| Some((referred(name)?, path)));
        let (place, name) = by_ref
            .as_ref()
            .map_or((own, text), |(at, name)| (at, *name));
        // Argo CD expands variables and fetches URLs.
        if name.is_empty() || name.contains('$') || name.contains("://") {
            files.unseen.push((*entry).clone());
            continue;
        }
        let mut missing = |message: String, help: String| {
            problems.push(Problem::new(
                ProblemKind::MissingFile,
                entry.origin,
                message,
                help,
            ));
        };
        let Some(path) = RepoPath::resolve(place.folder, name) else {
            let help = "a file of another repository is named as `$name/path`, with a source whose `ref` is that name";
            missing(
                format!("the value file {text} is outside its repository"),
                help.into(),
            );
            continue;
        };
        let is_glob = path.contains(['*', '?', '[']);
        let is_there = || place.checkout.is_some_and(|it| it.file(&path).is_some());
        if is_glob && !Glob::doublestar(&path).matches(&path) && is_there() {
            let message =
                format!("Argo CD takes {path} for a pattern, which the file does not match");
            missing(
                message,
                "keep `[` out of the names of the file and its folders".into(),
            );
            continue;
        }
        let found = place.checkout.and_then(|checkout| match is_glob {
            true => Some((checkout, matching(checkout, &path)?)),
            false => Some((checkout, Vec::from_iter(checkout.file(&path)))),
        });
        let Some((checkout, found)) = found else {
            files.unseen.push((*entry).clone());
            continue;
        };
        if found.is_empty() && !may_be_missing {
            let start = match place.folder == "." || name.starts_with('/') {
                true => "the repository's root",
                false => "the chart's folder",
            };
            let otherwise = format!("create it, or correct the path, which starts at {start}");
            let help = advice(checkout, &path, &otherwise);
            missing(format!("the repository has no value file {path}"), help);
        }
        resolved.extend(
            found
                .into_iter()
                .map(|file| (file.named_by(entry.origin), is_glob)),
        );
    }
    // A file counts once: where it is named outright, or else where a pattern first matches it.
    for (file, is_glob) in &resolved {
        let is_it = |other: &Arc<File>| Arc::ptr_eq(file, other);
        let is_named = || resolved.iter().any(|(it, is_glob)| !is_glob && is_it(it));
        if !(files.found.iter().any(is_it) || *is_glob && is_named()) {
            files.found.push(file.clone());
        }
    }
    files
}

/// None if the folder cannot be looked into.
fn matching(checkout: &Checkout, pattern: &str) -> Option<Vec<Arc<File>>> {
    let (glob, folder) = (
        Glob::doublestar(pattern),
        RepoPath::join([fixed_folder(pattern)]),
    );
    let entries = checkout.walk(&folder).ok()?;
    let paths = (entries.iter()).map(|entry| RepoPath::join([folder.as_str(), &entry.name]));
    let mut paths = Vec::from_iter(paths.filter(|path| glob.matches(path)));
    // doublestar gives a folder's own files before those of the folders in it.
    paths.sort_by_cached_key(|path| {
        Vec::from_iter(RepoPath::parent(path).split('/').map(String::from))
    });
    Some(
        paths
            .iter()
            .filter_map(|path| checkout.file(path))
            .collect(),
    )
}
