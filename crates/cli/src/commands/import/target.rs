//! Where the new workspace goes, on disk and in Git.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use argosmith_model::{RepoUrl, Revision};

use super::Arguments;
use super::read::Inventory;
use super::read::repo::Repo;
use crate::workspace::checkout::{self, Checkout, slashed};
use crate::workspace::validate;

pub struct Target {
    pub path: PathBuf,
    /// The repository that will hold it.
    pub url: String,
    pub revision: String,
    /// Its path from that repository's root.
    pub folder: String,
    pub location: Location,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Location {
    /// In the imported repository, whose files its build can read.
    Inside,
    /// In another checkout.
    Checkout,
    /// In none yet.
    Loose,
}

impl Target {
    /// `root` is the imported repository on disk, and `git` what Git says of it.
    pub fn new(
        arguments: &Arguments,
        root: &Path,
        git: Option<&Checkout>,
        repo: &Repo,
        inventory: &Inventory,
    ) -> Result<Target> {
        let path = checkout::resolve(&arguments.into)?;
        let inside = path.strip_prefix(root).ok().map(slashed);
        let other = Checkout::around(&path).filter(|_| inside.is_none());
        let known = (inventory.url.clone()).or_else(|| git?.url.clone());
        let own = other.as_ref().and_then(|git| git.url.clone());
        let url = (arguments.repo.clone().or(own).or(known)).context(
            "pass --repo URL\nThe repository's URL cannot be told from Git or its files.",
        )?;
        validate("the repository's URL (--repo)", RepoUrl::CHECK(&url))?;

        let followed = inventory.revision.clone().filter(|_| repo.is_at(&url));
        let revision = (arguments.branch.clone().or(followed))
            .map_or_else(|| Checkout::branch(other.as_ref().or(git)), Ok)?;
        validate("the branch (--branch)", Revision::CHECK(&revision))?;

        let (location, folder) = match (inside, other) {
            (Some(folder), _) => (Location::Inside, folder),
            (None, Some(git)) => (Location::Checkout, git.folder),
            (None, None) => (Location::Loose, String::new()),
        };
        Ok(Target {
            path,
            url,
            revision,
            folder,
            location,
        })
    }
}
