//! The files of a commit, of the work tree, and of a folder that Git does not know.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use argosmith_argocd::{Content, Overlay, Repository, Stored};
use argosmith_model::RepoPath;

use argosmith_yaml::Ignored;

use crate::tools::git::{Blobs, Git};

const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

/// Folders that tools fill, and that are never committed.
const SKIPPED: [&str; 3] = [".git", ".terraform", "node_modules"];

/// The files of a commit.
pub(super) fn commit(git: &Git, id: &str) -> Result<Arc<dyn Repository>> {
    let mut files = Overlay::default();
    add_commit(&mut files, ".", git, id)?;
    Ok(Arc::new(files))
}

fn add_commit(files: &mut Overlay, folder: &str, git: &Git, id: &str) -> Result<()> {
    let listed = git.ask(&["ls-tree", "-r", "-z", "--full-tree", id])?;
    let blobs = Arc::new(Blobs::open(git)?);
    for (fields, name) in listed.split('\0').filter_map(|line| line.split_once('\t')) {
        let path = RepoPath::join([folder, name]);
        let (blobs, id) = (
            blobs.clone(),
            fields.rsplit(' ').next().unwrap_or_default().to_owned(),
        );
        if fields.starts_with(SUBMODULE) {
            add_submodule(files, path, &git.folder().join(name), &id);
        } else if fields.starts_with(LINK) {
            let target = blobs
                .read(&id)
                .with_context(|| format!("cannot read {path}"))?;
            files.insert(
                path,
                Stored::Link(String::from_utf8_lossy(&target).as_ref().into()),
            );
        } else {
            let read = move || Ok(Content::Bytes(blobs.read(&id)?.into()));
            files.insert(path, Stored::Unread(Box::new(read)));
        }
    }
    Ok(())
}

/// Argo CD checks submodules out. One is at hand here if its clone, at `place`, has the commit.
fn add_submodule(files: &mut Overlay, path: String, place: &Path, id: &str) {
    if !place.join(".git").exists() || add_commit(files, &path, &Git::at(place), id).is_err() {
        files.insert(path, Stored::Submodule(id.into()));
    }
}

/// What `git add --all` would stage.
pub(super) fn work_tree(git: &Git) -> Result<Arc<dyn Repository>> {
    let staged = git.ask(&["ls-files", "-z", "--stage"])?;
    let others = git.ask(&["ls-files", "-z", "--others", "--exclude-standard"])?;
    let staged = staged.split('\0').filter_map(|line| line.split_once('\t'));
    let mut files = Overlay::default();
    for (fields, path) in staged.chain(others.split('\0').map(|path| ("", path))) {
        let place = git.folder().join(path);
        if let Some(rest) = fields.strip_prefix(SUBMODULE).filter(|_| place.is_dir()) {
            let head = place
                .join(".git")
                .exists()
                .then(|| Git::at(&place).line(&["rev-parse", "HEAD"]));
            let id = head
                .flatten()
                .or(rest.split_whitespace().next().map(String::from));
            add_submodule(&mut files, path.into(), &place, &id.unwrap_or_default());
        } else if let Some(file) = on_disk(&place) {
            files.insert(path.into(), file);
        }
    }
    Ok(Arc::new(files))
}

/// The files at `top` that a commit would hold: Git's answer, if it could commit any.
pub fn committable(top: &Path) -> Result<Arc<dyn Repository>> {
    match Ignored::around(top).applies()? {
        true => work_tree(&Git::at(top)),
        false => folder(top, "."),
    }
}

/// The files below `root`, which is the folder `place` of a repository that is not at hand.
pub fn folder(root: &Path, place: &str) -> Result<Arc<dyn Repository>> {
    let (mut files, mut pending) = (
        Overlay::default(),
        vec![(root.to_owned(), place.to_owned())],
    );
    while let Some((folder, place)) = pending.pop() {
        let context = || format!("cannot list {}", folder.display());
        for entry in fs::read_dir(&folder).with_context(context)? {
            let entry = entry.with_context(context)?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let (inner, path) = (entry.path(), RepoPath::join([&*place, &name]));
            match on_disk(&inner) {
                Some(file) => files.insert(path, file),
                None if SKIPPED.contains(&&*name) || inner.join("CACHEDIR.TAG").exists() => {}
                None => pending.extend(inner.is_dir().then_some((inner, path))),
            }
        }
    }
    Ok(Arc::new(files))
}

/// The file or link at `place`.
fn on_disk(place: &Path) -> Option<Stored> {
    let (metadata, place) = (place.symlink_metadata().ok()?, place.to_owned());
    if metadata.is_symlink() {
        return Some(Stored::Link(
            fs::read_link(place).ok()?.to_string_lossy().as_ref().into(),
        ));
    }
    let read = move || Ok(Content::Bytes(argosmith_yaml::read_bytes(&place)?.into()));
    metadata.is_file().then(|| Stored::Unread(Box::new(read)))
}
