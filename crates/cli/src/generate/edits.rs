//! Recognises the hand edits and merge conflicts that `generate` is about to overwrite.
//!
//! A checksum in each header would do this, but any two pull requests that touch one file would then
//! conflict on it. So the evidence is a local record of the last run, and Git.

use std::collections::HashSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use argosmith_plan::stored::fingerprint;

use crate::project::Project;
use crate::tree::{Change, Changes, Record};

/// Copies each edited file to the cache, and gives a line about each edit and conflict.
pub fn keep_copies(project: &Project, changes: &Changes, record: &Record) -> Result<Vec<String>> {
    if changes.changed.is_empty() {
        return Ok(Vec::new());
    }
    let written = record.texts();
    let (mut uncommitted, mut notes) = (None, Vec::new());
    for Change { path, old, new } in &changes.changed {
        let last = written.get(path.as_str()).copied();
        let Some(old) = old.as_ref().filter(|old| last != Some(fingerprint(old))) else {
            continue;
        };
        if old.lines().any(|line| line.starts_with("<<<<<<< ")) {
            notes.push(format!(
                "manifests/{path} had a merge conflict, and was made again from the config"
            ));
            continue;
        }
        // Otherwise it may simply have come with a pull or another branch.
        let config_is_as_before = last.is_some() && last == new.as_deref().map(fingerprint);
        if config_is_as_before
            || uncommitted
                .get_or_insert_with(|| modified(project))
                .contains(path)
        {
            let copy = project.cache().join("overwritten").join(path);
            let saved = copy
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&copy, old));
            saved.with_context(|| {
                format!("nothing was written: cannot keep a copy of manifests/{path}")
            })?;
            notes.push(format!("overwrote a hand edit of manifests/{path}; make that change in the config. The edited file is in {}", copy.display()));
        }
    }
    Ok(notes)
}

/// The files of `manifests/` that differ from Git's index; none without Git.
fn modified(project: &Project) -> HashSet<String> {
    let listed = Command::new("git")
        .args(["ls-files", "--modified", "-z"])
        .current_dir(project.manifests())
        .output();
    let listed = listed.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listed)
        .split('\0')
        .map(Into::into)
        .collect()
}
