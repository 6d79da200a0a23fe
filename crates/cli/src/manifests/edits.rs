//! Recognises the hand edits and merge conflicts that `generate` is about to overwrite.
//!
//! A checksum in each header would do this, but any two pull requests that touch one file would then
//! conflict on it. So the evidence is a local record of the last run, and Git.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use argosmith_plan::stored::fingerprint;

use crate::project::Project;
use crate::tools::git::Git;
use crate::tree::{Change, Changes, Record};

/// A file that does not hold what the last run here wrote.
struct Suspect<'a> {
    path: &'a str,
    old: &'a str,
    new: &'a str,
    was_written: bool,
    config_is_as_before: bool,
}

/// Copies each edited file to the cache, and gives a line about each edit and conflict.
pub fn keep_copies(project: &Project, changes: &Changes, record: &Record) -> Result<Vec<String>> {
    if changes.changed.is_empty() {
        return Ok(Vec::new());
    }
    let written = record.texts();
    let (mut suspects, mut notes) = (Vec::new(), Vec::new());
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
        suspects.push(Suspect {
            path,
            old,
            new: new.as_deref().unwrap_or_default(),
            was_written: last.is_some(),
            config_is_as_before: last.is_some() && last == new.as_deref().map(fingerprint),
        });
    }
    if suspects.is_empty() {
        return Ok(notes);
    }
    let edited = edited(&project.manifests(), &suspects).unwrap_or_else(|| {
        let certain = suspects.iter().filter(|file| file.config_is_as_before);
        certain.collect()
    });
    for Suspect { path, old, .. } in edited {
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
    Ok(notes)
}

/// The suspects whose text Git did not put there, by a pull, a checkout or a stash. None without Git.
fn edited<'a>(manifests: &Path, suspects: &'a [Suspect<'a>]) -> Option<Vec<&'a Suspect<'a>>> {
    let paths = |arguments: &[&str]| {
        let listed = git(manifests, arguments, "")?;
        Some(listed.split('\0').map(String::from).collect::<HashSet<_>>())
    };
    let modified = paths(&["ls-files", "-z", "--modified"])?;
    let untracked = paths(&["ls-files", "-z", "--others"])?;
    let staged = paths(&["diff", "-z", "--cached", "--name-only", "--relative"])?;
    let is_loose = |file: &Suspect| {
        modified.contains(file.path) || file.was_written && untracked.contains(file.path)
    };
    let doubted: Vec<_> = (suspects.iter())
        .filter(|file| is_loose(file) || staged.contains(file.path) || file.config_is_as_before)
        .collect();
    if doubted.is_empty() {
        return Some(doubted);
    }
    let ids = blob_ids(manifests, doubted.iter().flat_map(|it| [it.old, it.new]))?;
    let found = git(manifests, &["cat-file", "--batch-check"], &ids)?;
    let missing = found.lines().filter_map(|it| it.strip_suffix(" missing"));
    let missing: HashSet<_> = missing.collect();
    let ids: Vec<_> = ids.lines().collect();
    let mut history = None;
    let mut edited = Vec::new();
    for (file, ids) in doubted.into_iter().zip(ids.chunks_exact(2)) {
        let (old, new) = (ids[0], ids[1]);
        let is_edited = if is_loose(file) {
            missing.contains(old)
        } else {
            match history.get_or_insert_with(|| commits(manifests)).get(old) {
                None => staged.contains(file.path),
                // A commit changed nothing else, and this file away from what the config gives.
                Some(before) => file.config_is_as_before && before.as_deref() == Some(new),
            }
        };
        edited.extend(is_edited.then_some(file));
    }
    Some(edited)
}

/// A line with Git's id for each of `texts`.
fn blob_ids<'a>(manifests: &Path, texts: impl Iterator<Item = &'a str>) -> Option<String> {
    let (folder, mut files) = (tempfile::tempdir().ok()?, String::new());
    for (index, text) in texts.enumerate() {
        let file = folder.path().join(index.to_string());
        fs::write(&file, text).ok()?;
        files += &format!("{}\n", file.display());
    }
    let hash = ["hash-object", "--no-filters", "--stdin-paths"];
    git(manifests, &hash, &files)
}

/// Each blob that a commit put in `manifests/`; with the one before it, if only that folder changed.
fn commits(manifests: &Path) -> HashMap<String, Option<String>> {
    let prefix = git(manifests, &["rev-parse", "--show-prefix"], "").unwrap_or_default();
    #[rustfmt::skip]
    let log = [
        "log", "--all", "--format=%x00", "--raw", "--no-abbrev", "--no-renames", "--no-relative",
        "--full-diff", "--", ".",
    ];
    let mut blobs = HashMap::new();
    for commit in git(manifests, &log, "").unwrap_or_default().split('\0') {
        let files = || commit.lines().filter_map(|line| line.split_once('\t'));
        let is_inside = |path: &str| path.trim_start_matches('"').starts_with(prefix.trim_end());
        let is_alone = files().all(|(_, path)| is_inside(path));
        for (fields, _) in files() {
            if let [_, _, before, after, _] = fields.split(' ').collect::<Vec<_>>()[..] {
                let before = is_alone.then(|| before.to_owned());
                // The oldest commit comes last, and is the one that made the text.
                blobs.insert(after.to_owned(), before);
            }
        }
    }
    blobs
}

fn git(folder: &Path, arguments: &[&str], input: &str) -> Option<String> {
    Git::at(folder).feed(arguments, input).ok()?.ok()
}
