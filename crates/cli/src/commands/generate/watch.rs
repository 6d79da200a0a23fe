//! `generate --watch`.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{Event, RecursiveMode, Watcher};

use crate::project::Project;
use crate::{Outcome, style};

/// An editor saves in several steps, and a checkout in many.
const SETTLE: Duration = Duration::from_millis(150);

/// Runs `once` now and after each save, until the process is ended.
pub fn run(project: &Project, once: impl Fn() -> Result<Outcome>) -> Result<Outcome> {
    let (sender, saves) = mpsc::channel();
    let ignored = [project.manifests(), project.target.clone()];
    let is_source = move |path: &Path| {
        !ignored.iter().any(|folder| path.starts_with(folder)) && !path.ends_with(".git")
    };
    let matters = is_source.clone();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        if event.is_ok_and(|event| {
            !event.kind.is_access() && event.paths.iter().any(|path| matters(path))
        }) {
            // The receiver lives as long as the watcher.
            sender.send(()).ok();
        }
    })?;
    watcher
        .watch(&project.root, RecursiveMode::NonRecursive)
        .context("cannot watch for changes")?;
    let mut watched = Vec::new();
    loop {
        // Folder by folder, because `target` and `.git` are large and never quiet.
        for entry in project.root.read_dir()? {
            let folder = entry?.path();
            if folder.is_dir() && is_source(&folder) && !watched.contains(&folder) {
                watcher
                    .watch(&folder, RecursiveMode::Recursive)
                    .with_context(|| format!("cannot watch {}", folder.display()))?;
                watched.push(folder);
            }
        }
        if let Err(error) = once() {
            style::error(format_args!("{error:#}"));
        }
        anstream::eprintln!("Watching for changes; Ctrl-C stops.");
        saves.recv()?;
        while saves.recv_timeout(SETTLE).is_ok() {}
        watched.retain(|folder| folder.is_dir());
    }
}
