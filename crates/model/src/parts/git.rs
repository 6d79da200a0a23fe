//! Asking Git for the repository and the revision.

use crate::{RepoUrl, Revision};

/// The type of [`from_git`].
#[derive(Clone, Copy)]
pub struct FromGit;

/// Takes Argo CD's `repo` or `revision` from the checkout: its remote, and that remote's default
/// branch. The first `generate` records the answer in the lock file, and it stands until
/// `generate --update-git`.
#[allow(non_upper_case_globals)]
pub const from_git: FromGit = FromGit;

impl FromGit {
    /// What `repo` holds until the answer replaces it.
    #[doc(hidden)]
    pub const REPO: &str = "https://from-git.invalid/origin";
    /// What `revision` holds until then. No Git reference can have this name.
    #[doc(hidden)]
    pub const REVISION: &str = "from:git";
}

converts!(RepoUrl: FromGit => |_| RepoUrl::new(FromGit::REPO));
converts!(Revision: FromGit => |_| Revision::new(FromGit::REVISION));
