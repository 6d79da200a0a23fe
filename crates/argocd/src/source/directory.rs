//! A folder of plain manifests and Jsonnet (`getPotentiallyValidManifests`).

use std::sync::Arc;

use argosmith_model::{Origin, RepoPath, Value};

use super::{Folder, Manifest, Tool, Unseen, jsonnet};
use crate::glob::Glob;
use crate::repository::{Checkout, Entry, Found, Kind};
use crate::{Problem, ProblemKind};

/// A file with this anywhere in it is passed over.
const SKIP_MARKER: &str = "+argocd:skip-file-rendering";

/// Whether a directory source reads a file of this name as plain manifests. Case matters.
pub fn is_manifest_name(name: &str) -> bool {
    matches!(name.rsplit_once('.'), Some((_, "yaml" | "yml" | "json")))
}

/// Reads `folder`, whose own `entries` are given, with a source's `directory` block.
pub(super) fn read(
    checkout: &Checkout,
    folder: &mut Folder,
    entries: Vec<Entry>,
    source: &Value,
) -> Result<(), String> {
    let (options, named_by) = (&source["directory"], source["path"].origin);
    let recurses = options["recurse"] == true && !entries.is_empty();
    let [include, exclude] = ["include", "exclude"]
        .map(|key| Some(options[key].text()).filter(|it| !it.is_empty()))
        .map(|pattern| pattern.map(Glob::plain));
    let is_selected = |name: &str| {
        include.as_ref().is_none_or(|glob| glob.matches(name))
            && !exclude.as_ref().is_some_and(|glob| glob.matches(name))
    };
    let entries = match recurses {
        true => checkout.walk(&folder.path)?,
        false => entries,
    };
    let mut programs = Vec::new();
    for Entry { name, kind } in entries {
        let path = RepoPath::join([folder.path.as_str(), &name]);
        let is_jsonnet = name.ends_with(".jsonnet");
        match kind {
            Kind::Submodule(_) if recurses => {}
            Kind::File | Kind::Link(_) if is_jsonnet || is_manifest_name(&name) => {
                if kind != Kind::File && checkout.find(&path) == Found::Astray {
                    folder.problems.push(astray(checkout, &path, named_by));
                }
                if !is_selected(&name) {
                    continue;
                }
            }
            Kind::File | Kind::Link(_) if is_manifest_name(&name.to_ascii_lowercase()) => {
                let meant = name
                    .rsplit_once('.')
                    .map(|(stem, end)| format!("{stem}.{}", end.to_ascii_lowercase()));
                let is_excluded = exclude.as_ref().is_some_and(|glob| glob.matches(&name));
                let is_meant = !is_excluded && meant.is_some_and(|meant| is_selected(&meant));
                let file = is_meant.then(|| checkout.file(&path));
                let file = file.flatten().map(|file| file.named_by(named_by));
                folder.passed_over.extend(file);
                continue;
            }
            _ => continue,
        }
        match checkout.file(&path) {
            Some(file) if file.is_submodule => folder.inputs.push(file),
            Some(file) if file.mentions(SKIP_MARKER) => {}
            Some(file) if is_jsonnet => programs.push(file),
            Some(file) => (folder.manifests).push(Arc::new(Manifest::new(file, named_by))),
            None => {}
        }
    }
    if !recurses && folder.manifests.is_empty() {
        let all = checkout.walk(&folder.path).unwrap_or_default();
        let mut names = all.into_iter().map(|entry| entry.name);
        folder.deeper =
            names.find(|name| name.contains('/') && is_manifest_name(name) && is_selected(name));
    }
    if !programs.is_empty() {
        folder.unseen = Some(Unseen::NotRendered(Tool::Directory));
        let imported = jsonnet::inputs(checkout, &folder.path, programs, &options["jsonnet"]);
        folder.inputs.extend(imported);
    }
    Ok(())
}

fn astray(checkout: &Checkout, path: &str, named_by: Origin) -> Problem {
    Problem::new(
        ProblemKind::Unreadable,
        named_by.in_file(&checkout.name(path), 0),
        "this link leads out of the repository, or in a circle",
        "replace it with the file itself",
    )
}
