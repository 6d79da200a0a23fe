//! `generate`: brings `manifests/` in line with the config, or says how it differs.

mod diff;
mod warning;
mod watch;

use anstream::println;
use anyhow::Result;
pub use warning::warning;

use crate::project::Project;
use crate::style::{self, count};
use crate::tree::Changes;
use crate::{Outcome, manifests};

/// The flags of `generate`.
#[derive(clap::Args, Default)]
pub struct Flags {
    /// Change nothing; list each stale, missing and orphaned file with a diff, and exit 1 if there is one
    #[arg(long)]
    pub check: bool,
    /// Run again whenever a file is saved
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub rendered: manifests::Flags,
}

/// How many paths are listed before the rest are only counted.
const LISTED: usize = 40;

pub(crate) fn run(flags: &Flags) -> Result<Outcome> {
    let project = Project::find()?;
    if flags.watch {
        watch::run(&project, || once(&project, flags))
    } else {
        once(&project, flags)
    }
}

fn once(project: &Project, flags: &Flags) -> Result<Outcome> {
    let (changes, workspace) = manifests::update(project, &flags.rendered, flags.check)?;
    if flags.check {
        return Ok(diff::report(&changes));
    }
    list(&changes);
    let written = changes
        .changed
        .iter()
        .map(|one| (&*one.path, one.old.as_deref(), one.new.as_deref()));
    warning(&project.root, &workspace, written, &changes.unchanged)
        .iter()
        .for_each(style::warn);
    Ok(Outcome::Clean)
}

fn list(changes: &Changes) {
    for change in changes.changed.iter().take(LISTED) {
        let verb = match (&change.old, &change.new) {
            (None, _) => "created",
            (_, None) => "removed",
            _ => "updated",
        };
        println!("{verb} manifests/{}", change.path);
    }
    let (changed, unchanged) = (changes.changed.len(), changes.unchanged.len());
    if changed > LISTED {
        println!("… and {} more", changed - LISTED);
    }
    match changed {
        0 => println!("manifests/ is up to date ({})", count(unchanged, "file")),
        _ => println!("{} changed, {unchanged} unchanged", count(changed, "file")),
    }
}
