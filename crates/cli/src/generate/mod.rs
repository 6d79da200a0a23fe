//! `generate`: brings `manifests/` in line with the config, or says how it differs.

mod diff;
mod edits;
mod folder;
mod rendered;
mod watch;

use anstream::println;
use anyhow::Result;

use crate::project::{Evaluation, Project};
use crate::style::{self, count};
use crate::tree::{self, Changes, Record, Tree};
use crate::{Outcome, review};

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
    pub rendered: rendered::Flags,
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

/// All that `generate` would write, rendered charts included.
pub fn tree(evaluation: &mut Evaluation) -> Result<Tree> {
    let flags = Flags {
        check: true,
        ..Flags::default()
    };
    let mut tree = tree::render(&rendered::files(evaluation, &flags)?);
    tree.append(&mut tree::render(&evaluation.files()?));
    Ok(tree)
}

fn once(project: &Project, flags: &Flags) -> Result<Outcome> {
    let changes = update(project, flags)?;
    if flags.check {
        return Ok(diff::report(&changes));
    }
    list(&changes);
    let written = changes
        .changed
        .iter()
        .map(|one| (&*one.path, one.old.as_deref(), one.new.as_deref()));
    review::warning(&project.root, written, &changes.unchanged)
        .iter()
        .for_each(style::warn);
    Ok(Outcome::Clean)
}

/// Generates for `project`, and prints nothing on stdout.
pub(crate) fn write(project: &Project) -> Result<()> {
    update(project, &Flags::default()).map(drop)
}

/// Finds the changes and, unless only checking, makes them.
fn update(project: &Project, flags: &Flags) -> Result<Changes> {
    // Held from before the build, so that an older plan cannot be written over a newer one.
    let _lock = project.lock(&project.cache().join("lock"))?;
    let mut evaluation = project.evaluate()?;
    folder::check(&evaluation)?;
    let (rendered, record) = (
        rendered::files(&mut evaluation, flags)?,
        Record::read(&project.cache()),
    );
    let changes = Changes::find(&project.manifests(), &evaluation.stored, &rendered, &record)?;
    if !flags.check {
        changes.refuse_foreign()?;
        let edited = edits::keep_copies(project, &changes, &record)?;
        tree::apply(&project.manifests(), &changes)?;
        Record::write(&project.cache(), &changes.written)?;
        edited.iter().for_each(style::warn);
    }
    Ok(changes)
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
