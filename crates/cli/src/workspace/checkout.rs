//! What Git knows about a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use argosmith_model::credential::Address;

use crate::tools::git::{Git, Remote};

/// The Git checkout around a folder, which need not exist yet.
pub struct Checkout {
    pub root: PathBuf,
    /// The folder's path from the root, with `/`; empty for the root itself.
    pub folder: String,
    /// The URL of its remote, without any credential.
    pub url: Option<String>,
    branch: Option<String>,
}

impl Checkout {
    /// `folder` comes from [`resolve`].
    pub fn around(folder: &Path) -> Option<Checkout> {
        let existing = folder.ancestors().find(|folder| folder.is_dir())?;
        let root = Git::at(existing).line(&["rev-parse", "--show-toplevel"])?;
        let root = Path::new(&root).canonicalize().ok()?;
        let remote = Remote::of(existing).ok()?.ok()?;
        Some(Checkout {
            folder: slashed(folder.strip_prefix(&root).ok()?),
            url: remote.url,
            branch: remote.default_branch,
            root,
        })
    }

    /// The branch that a new fleet follows: the default one of `checkout`, or with none, `main`.
    pub fn branch(checkout: Option<&Checkout>) -> Result<String> {
        let branch = checkout.map_or(Some("main".into()), |git| git.branch.clone());
        branch.context(
            "the repository's default branch cannot be told from Git\n\
             help: pass the branch that Argo CD follows, like --branch main",
        )
    }

    /// Whether any file under `folder` is committed or staged.
    pub fn tracks(folder: &Path) -> bool {
        (Git::at(folder).line(&["ls-files"])).is_some_and(|listed| !listed.is_empty())
    }
}

/// The absolute path of a folder that may not exist yet, with links followed.
pub fn resolve(folder: &Path) -> Result<PathBuf> {
    let context = || format!("cannot find {}", folder.display());
    let folder = std::path::absolute(folder).with_context(context)?;
    let existing = folder.ancestors().find(|folder| folder.exists());
    let existing = existing.with_context(context)?;
    let mut resolved = existing.canonicalize().with_context(context)?;
    resolved.extend(folder.strip_prefix(existing)?);
    Ok(resolved)
}

/// A relative path, with `/` on every system.
pub fn slashed(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

/// `host/owner/name`, whichever way a Git URL is spelt.
pub fn repository_id(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let Address { scheme, place, .. } = Address::widest(&url);
    let rest = place.replacen(':', "/", usize::from(scheme.is_none()));
    let rest = rest.trim_end_matches('/');
    rest.strip_suffix(".git").unwrap_or(rest).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spellings_of_a_repository_have_one_id() {
        for url in [
            "https://github.com/Acme/gitops",
            "https://token@github.com/acme/gitops.git/",
            "git@github.com:acme/gitops.git",
            "ssh://git@github.com/acme/gitops",
        ] {
            assert_eq!(repository_id(url), "github.com/acme/gitops");
        }
    }
}
