//! The line that `generate` prints when what it has written is destructive.

use std::collections::HashSet;
use std::path::Path;

use super::git::Repository;
use super::plan::destructions;
use super::snapshot::Snapshot;
use super::text::printable;
use crate::tree::Tree;

/// The only keys of a values file that a destruction can hinge on.
const TELLING_KEYS: [&str; 5] = [
    "githubConfigUrl:",
    "runnerScaleSetName:",
    "type:",
    "serviceAccountName:",
    "fullnameOverride:",
];

/// A file under `manifests/`, with its text before and after.
pub type Written<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

/// The warning for a run in the workspace `root` that wrote some files and left the rest.
pub fn warning<'a>(
    root: &Path,
    written: impl Iterator<Item = Written<'a>>,
    unchanged: &Tree,
) -> Option<String> {
    let written: Vec<Written> = written.collect();
    // Most runs change a few values, and should not pay for a whole plan.
    if written.iter().all(is_harmless) {
        return None;
    }
    // Nor should a change to one Argo CD pay for reading all the others.
    let touched: HashSet<_> = written.iter().map(|(path, ..)| instance(path)).collect();
    let matters = |path: &str| instance(path).is_none() || touched.contains(&instance(path));
    let kept = unchanged.iter().filter(|(path, _)| matters(path));
    let mut old: Tree = kept
        .map(|(path, text)| (path.clone(), text.clone()))
        .collect();
    let mut new = old.clone();
    for (path, before, after) in written.iter().copied() {
        old.extend(before.map(|text| (path.into(), text.into())));
        new.extend(after.map(|text| (path.into(), text.into())));
    }
    // What was never committed was never deployed, so Git is the better witness where there is one.
    let committed = Repository::around(root).and_then(|repository| {
        let base = repository.part_at("HEAD", matters)?;
        anyhow::ensure!(base.commit.is_some());
        Ok((base.snapshot, repository.working(new.clone())?))
    });
    let (before, after) = committed.unwrap_or_else(|_| {
        (
            Snapshot::new(old, Tree::new()),
            Snapshot::new(new, Tree::new()),
        )
    });

    let comparison = destructions(&before, &after);
    // A file that is unreadable after a merge conflict is what `generate` has just repaired.
    let mut denied = comparison
        .denied()
        .filter(|change| change.subject.kind != "file");
    let first = printable(&denied.next()?.line());
    let more = match denied.count() {
        0 => String::new(),
        more => format!(", and {more} more"),
    };
    Some(format!(
        "this is destructive ({first}{more}); see `cargo xtask plan` before you merge"
    ))
}

/// The cluster whose Argo CD a file under `manifests/` belongs to.
fn instance(path: &str) -> Option<&str> {
    Some(path.split_once('/')?.0)
}

fn is_harmless((path, before, after): &Written) -> bool {
    fn telling(text: &str) -> impl Iterator<Item = &str> {
        text.lines().filter(|line| {
            TELLING_KEYS
                .iter()
                .any(|key| line.trim_start().starts_with(key))
        })
    }
    match (path.split('/').nth(1), before, after) {
        (_, None, _) | (Some("install" | "terraform"), ..) => true,
        (Some("values"), Some(before), Some(after)) => telling(before).eq(telling(after)),
        _ => false,
    }
}
