//! `manifests/` as the config gives it: in memory, on disk, and as Argo CD would read it.

mod edits;
mod folder;
mod rendered;

use anyhow::Result;
use argosmith_plan::OutputFile;
use argosmith_tree::{self as tree, Changes, Record, Snapshot, Tree};
pub use rendered::Flags;

use crate::objects::{self, Depth};
use crate::project::{Broken, Evaluation, Project};
use crate::repository::{self, GitClone};
use crate::{findings, style};

/// All that `generate` would write, rendered charts included.
pub fn tree(evaluation: &mut Evaluation) -> Result<Tree> {
    folder::check(evaluation)?;
    let mut tree = tree::render(&rendered::files(evaluation, &Flags::default(), true)?);
    tree.append(&mut tree::render(&evaluation.files()?));
    Ok(tree)
}

/// The repository as it would be after `generate` and a commit of everything.
pub fn snapshot(evaluation: &mut Evaluation) -> Result<Snapshot> {
    let tree = tree(evaluation)?;
    with_tree(evaluation, tree)
}

/// Like [`snapshot`], without the apps that Helm or Kustomize would have to render first.
pub fn unrendered_snapshot(evaluation: &Evaluation) -> Result<Snapshot> {
    with_tree(evaluation, tree::render(&evaluation.files()?))
}

fn with_tree(evaluation: &Evaluation, tree: Tree) -> Result<Snapshot> {
    let root = &evaluation.project.root;
    // The root's paths start at the folder that the config states.
    if let (Ok(()), Ok(clone)) = (folder::check(evaluation), GitClone::around(root)) {
        return clone.working(tree);
    }
    let workspace = folder::stated(evaluation)?;
    let files = repository::folder(root, &workspace)?;
    Ok(Snapshot::generating(files, &workspace, tree))
}

/// Generates for `project`, and prints nothing on stdout.
pub(crate) fn write(project: &Project) -> Result<()> {
    update(project, &Flags::default(), false).map(drop)
}

/// Finds the changes and, unless only checking, makes them. Also gives the workspace's folder in
/// the repository.
pub(crate) fn update(
    project: &Project,
    flags: &Flags,
    only_check: bool,
) -> Result<(Changes, String)> {
    // Held from before the build, so that an older plan cannot be written over a newer one.
    let _lock = project.lock(&project.cache().join("lock"))?;
    let mut evaluation = project.evaluate()?;
    folder::check(&evaluation)?;
    let (rendered, record) = (
        rendered::files(&mut evaluation, flags, only_check)?,
        Record::read(&project.cache()),
    );
    refuse_faulty_objects(&evaluation, &rendered)?;
    let changes = Changes::find(&project.manifests(), &evaluation.stored, &rendered, &record)?;
    if !only_check {
        changes.refuse_foreign()?;
        let edited = edits::keep_copies(project, &changes, &record)?;
        tree::apply(&project.manifests(), &changes)?;
        Record::write(&project.cache(), &changes.written)?;
        edited.iter().for_each(style::warn);
    }
    Ok((changes, folder::stated(&evaluation)?))
}

fn refuse_faulty_objects(evaluation: &Evaluation, rendered: &[OutputFile]) -> Result<()> {
    let found = objects::check(evaluation, Depth::Committed(rendered))?.findings;
    findings::eprint(&found, &evaluation.project.root);
    match findings::errors(&found) {
        0 => Ok(()),
        errors => Err(Broken(format!("the fleet has {}", style::count(errors, "error"))).into()),
    }
}
