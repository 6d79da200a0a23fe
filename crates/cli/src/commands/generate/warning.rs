//! The line that `generate` prints when what it has written is destructive.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use argosmith_argocd::Overlay;
use argosmith_tree::Snapshot;
use argosmith_tree::compare::destructions;

use crate::repository::GitClone;
use crate::style::printable;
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
/// `workspace` is its folder in the repository.
pub fn warning<'a>(
    root: &Path,
    workspace: &str,
    written: impl Iterator<Item = Written<'a>>,
    unchanged: &Tree,
) -> Option<String> {
    let written: Vec<Written> = written.collect();
    // Most runs change a few values, and should not pay for a whole plan.
    if written.iter().all(is_harmless) {
        return None;
    }
    // Nor should a change to one Argo CD pay for reading all the others.
    let touched = HashSet::from_iter(written.iter().filter_map(|(path, ..)| instance(path)));
    let kept = (unchanged.iter())
        .filter(|(path, _)| instance(path).is_none_or(|name| touched.contains(&name)))
        .map(|(path, text)| (path.as_str(), Some(text.as_str())));
    let old = kept
        .clone()
        .chain(written.iter().map(|(path, old, _)| (*path, *old)));
    let new = kept.chain(written.iter().map(|(path, _, new)| (*path, *new)));
    // What was never committed was never deployed, so Git is the better witness where there is one.
    let committed = GitClone::around(root).and_then(|clone| {
        let base = clone.at("HEAD")?;
        anyhow::ensure!(base.commit.is_some());
        Ok((base.snapshot, clone.changed(new.clone())?))
    });
    let (before, after) = committed.unwrap_or_else(|_| {
        let nothing = Arc::new(Overlay::default());
        (
            Snapshot::changed(nothing.clone(), workspace, old),
            Snapshot::changed(nothing, workspace, new),
        )
    });

    let comparison = destructions(&before.only(touched.clone()), &after.only(touched));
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
fn instance(path: &str) -> Option<String> {
    Some(path.split_once('/')?.0.into())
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
