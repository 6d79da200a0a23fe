//! The Git clone that a workspace is in: its commits and its work tree, as snapshots of the fleet.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use argosmith_argocd::{Kind, Overlay, Repository};
use argosmith_model::RepoPath;
use argosmith_tree::{Snapshot, Tree};

use super::files::{commit, work_tree};
use crate::tools::git::{Git, Remote};

/// The Git clone that a workspace is in.
pub struct GitClone {
    /// Git, at the clone's top.
    git: Git,
    /// The workspace's folder, from there.
    workspace: String,
}

/// What a fleet is compared with.
pub struct Base {
    /// The repository at that commit.
    pub snapshot: Snapshot,
    /// The commit; none before the first one.
    pub commit: Option<String>,
    /// What a reader should know about this base.
    pub notes: Vec<String>,
}

impl GitClone {
    /// The clone around `workspace`.
    pub fn around(workspace: &Path) -> Result<GitClone> {
        let text = Git::at(workspace).run(&["rev-parse", "--show-toplevel", "--show-prefix"])?;
        let text = text.map_err(|said| match argosmith_yaml::checkout(workspace) {
            Some(_) => anyhow!("git: {said}"),
            None => anyhow!(
                "`plan` compares with a commit, so it needs a Git repository: run `git init` first\n\
                 git: {said}"
            ),
        })?;
        let (top, prefix) = text.split_once('\n').unwrap_or((&text, ""));
        Ok(GitClone {
            git: Git::at(top.as_ref()),
            workspace: RepoPath::join([prefix.trim_end_matches('\n')]),
        })
    }

    /// The repository at `reference`.
    pub fn at(&self, reference: &str) -> Result<Base> {
        let Some(id) = self.resolve(reference)? else {
            if reference != "HEAD" {
                bail!(self.unknown(reference)?);
            }
            return Ok(Base {
                snapshot: Snapshot::of(Arc::new(Overlay::default()), &self.workspace),
                commit: None,
                notes: vec!["Nothing is committed yet, so everything is new.".into()],
            });
        };
        let (files, mut notes) = (commit(&self.git, &id)?, Vec::new());
        if files.kind(&RepoPath::join([&*self.workspace, "manifests"])) != Some(Kind::Folder) {
            notes.push("The base has no manifests, so everything is new.".into());
        } else if self.has_moved_on(&id)? {
            notes.push(
                "The base has commits to the manifests that this branch lacks. They show here as \
                 undone, though a merge would keep them: merge or rebase, then plan again."
                    .into(),
            );
        }
        Ok(Base {
            snapshot: self.with_branch(Snapshot::of(files, &self.workspace)),
            commit: Some(id),
            notes,
        })
    }

    /// The commit that `reference` names, and its files.
    pub fn files_at(&self, reference: &str) -> Result<(String, Arc<dyn Repository>)> {
        let Some(id) = self.resolve(reference)? else {
            bail!(self.unknown(reference)?);
        };
        let files = commit(&self.git, &id)?;
        Ok((id, files))
    }

    /// The work tree, with `manifests` in place of the generated files on disk.
    pub fn working(&self, manifests: Tree) -> Result<Snapshot> {
        let files = work_tree(&self.git)?;
        Ok(self.with_branch(Snapshot::generating(files, &self.workspace, manifests)))
    }

    /// The work tree, with these files of `manifests/` written or removed.
    pub fn changed<'a>(
        &self,
        files: impl Iterator<Item = (&'a str, Option<&'a str>)>,
    ) -> Result<Snapshot> {
        let snapshot = Snapshot::changed(work_tree(&self.git)?, &self.workspace, files);
        Ok(self.with_branch(snapshot))
    }

    /// Git is asked only for a root that follows `HEAD`.
    fn with_branch(&self, snapshot: Snapshot) -> Snapshot {
        let git = self.git.clone();
        snapshot.with_default_branch(move || Remote::of(git.folder()).ok()?.ok()?.default_branch)
    }

    fn resolve(&self, reference: &str) -> Result<Option<String>> {
        let commit = format!("{reference}^{{commit}}");
        let verify = [
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &commit,
        ];
        let found = self.git.ask(&verify).ok();
        Ok(found.map(|id| id.trim().into()))
    }

    fn unknown(&self, reference: &str) -> Result<String> {
        let shallow = self.git.ask(&["rev-parse", "--is-shallow-repository"])?;
        let names = self
            .git
            .ask(&["for-each-ref", "--format=%(refname:short)"])?;
        let remote = format!("origin/{reference}");
        let twin = names.lines().find(|name| *name == remote);
        let advice = if let Some(name) = twin {
            format!("did you mean `{name}`?")
        } else if shallow.trim() == "true" {
            let fetch = match reference.strip_prefix("origin/") {
                Some(branch) => {
                    format!("git fetch --depth=1 origin {branch}:refs/remotes/{reference}")
                }
                None => "git fetch --unshallow".into(),
            };
            format!(
                "this is a shallow clone. Run `{fetch}`, or give actions/checkout `fetch-depth: 0`"
            )
        } else if let Some(name) = argosmith_model::nearest(reference, names.lines()) {
            format!("did you mean `{name}`?")
        } else {
            "give `--base` a branch, tag or commit, and run `git fetch` if it is new".into()
        };
        Ok(format!("Git knows no commit `{reference}`: {advice}"))
    }

    /// Whether `commit` has changed the manifests since this branch left it.
    fn has_moved_on(&self, commit: &str) -> Result<bool> {
        // A shallow clone has no fork point, and then there is nothing to tell from.
        let Ok(fork) = self.git.ask(&["merge-base", "HEAD", commit]) else {
            return Ok(false);
        };
        let folder = format!(
            ":(literal){}",
            RepoPath::join([&*self.workspace, "manifests"])
        );
        let diff = [
            "diff-tree",
            "-r",
            "--name-only",
            fork.trim(),
            commit,
            "--",
            &folder,
        ];
        Ok(!self.git.ask(&diff)?.is_empty())
    }
}
