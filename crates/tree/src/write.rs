//! Applies changes so that a run that is killed, or runs out of disk, does no harm.
//!
//! 1. Every new text is written to a staging folder. A full disk stops the run here.
//! 2. Each root's folder gets a file that Argo CD cannot parse, so that it syncs nothing from a
//!    half-updated tree, in which a pool may be in neither its old set nor its new one.
//! 3. The staged files are renamed into place, and the orphans removed.
//! 4. The files of step 2 are removed. After a crash they are orphans, which `--check` reports and
//!    the next run removes last.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result};

use crate::{Changes, header};

/// Inside `manifests/`, because a rename cannot cross file systems.
pub const STAGING: &str = ".argosmith-staging";
pub const BARRIER: &str = "argocd/UNFINISHED.yaml";
/// Argo CD skips a broken file unless it holds these three words.
pub const BARRIER_TEXT: &str = "# That command was interrupted. Until it is run again, this file stops Argo CD from syncing.\napiVersion: [\nkind:\nmetadata:\n";

/// Makes `changes` in the folder `manifests`.
pub fn apply(manifests: &Path, changes: &Changes) -> Result<()> {
    let staging = manifests.join(STAGING);
    clear(&staging)?;
    if changes.changed.is_empty() {
        return Ok(());
    }
    let applied = stage_and_swap(manifests, &staging, changes);
    applied.and(clear(&staging))
}

fn stage_and_swap(manifests: &Path, staging: &Path, changes: &Changes) -> Result<()> {
    let barriers = barriers(changes);
    let barrier_texts: Vec<_> = barriers
        .iter()
        .map(|path| header(path, "the config") + BARRIER_TEXT)
        .collect();
    let texts = changes
        .changed
        .iter()
        .filter_map(|change| Some((&change.path, change.new.as_ref()?)));
    let writes: Vec<_> = barriers.iter().zip(&barrier_texts).chain(texts).collect();
    fs::create_dir_all(staging)
        .with_context(|| format!("nothing was written: cannot create {}", staging.display()))?;
    for (index, (path, text)) in writes.iter().enumerate() {
        fs::write(staging.join(index.to_string()), text)
            .with_context(|| format!("nothing was written: cannot write manifests/{path}"))?;
    }
    for (index, (path, _)) in writes.iter().enumerate() {
        let target = manifests.join(path);
        let moved = target
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::rename(staging.join(index.to_string()), &target));
        moved.with_context(|| {
            format!("cannot write manifests/{path}; fix that and run this again")
        })?;
    }
    let orphans = changes
        .changed
        .iter()
        .filter(|change| change.new.is_none() && !barriers.contains(&change.path));
    for path in orphans.map(|change| &change.path).chain(&barriers) {
        remove(manifests, path).with_context(|| {
            format!("cannot remove manifests/{path}; fix that and run this again")
        })?;
    }
    Ok(())
}

/// One for each Argo CD whose folder changes.
fn barriers(changes: &Changes) -> BTreeSet<String> {
    let instances: BTreeSet<_> = changes
        .changed
        .iter()
        .filter_map(|change| Some(change.path.split_once('/')?.0))
        .collect();
    let in_roots: BTreeSet<_> = changes
        .changed
        .iter()
        .filter_map(|change| Some(change.path.split_once("/argocd/")?.0))
        .collect();
    let has_root = |instance: &&str| {
        let root = format!("{instance}/argocd/");
        in_roots.contains(instance)
            || changes
                .unchanged
                .range(root.clone()..)
                .next()
                .is_some_and(|(path, _)| path.starts_with(&root))
    };
    instances
        .into_iter()
        .filter(has_root)
        .map(|instance| format!("{instance}/{BARRIER}"))
        .collect()
}

/// Also removes the folders that this leaves empty.
fn remove(manifests: &Path, path: &str) -> io::Result<()> {
    fs::remove_file(manifests.join(path))?;
    for (end, _) in path.rmatch_indices('/') {
        if fs::remove_dir(manifests.join(&path[..end])).is_err() {
            break;
        }
    }
    Ok(())
}

fn clear(staging: &Path) -> Result<()> {
    match fs::symlink_metadata(staging).and_then(|_| fs::remove_dir_all(staging)) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(error).with_context(|| format!("cannot remove {}", staging.display()))
        }
        _ => Ok(()),
    }
}
