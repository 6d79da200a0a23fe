//! What the whole-product tests share.
//!
//! [`fleet!`] checks a fleet in the test's own process, with the real macros and rules. A
//! [`Workspace`] is a user's repository on disk, for what only Cargo or the command line can show.

mod case;
mod random;
mod workspace;

use argosmith::prelude::*;
pub use case::{Case, Checked, snapshot_of};
pub use random::{AWKWARD, Random, awkward_strings};
pub use workspace::{Ran, Workspace, cli, repository};

/// A [`Case`] of these declarations. [`ci`] and [`github`] are added unless it has their names.
#[macro_export]
macro_rules! fleet {
    ($($declaration:expr),* $(,)?) => {
        $crate::Case::default()$(.declare($declaration))*
    };
}

/// A cluster with Argo CD and ARC.
pub fn ci() -> Cluster {
    cluster!(
        name = "ci",
        argocd = argocd!(repo = "https://github.com/acme/gitops", revision = "main"),
        arc = arc!(version = "0.14.2"),
    )
}

/// The Secret of [`standard`].
pub fn github() -> Secret {
    secret!(
        name = "arc-org-github-secret",
        provider = Provider::Terraform
    )
}

/// A pool that lacks only its name.
pub fn standard() -> RunnerPool {
    runner_pool!(
        clusters = [ci()],
        github = "https://github.com/acme",
        credentials = github(),
        namespace = "arc-runners",
        image = "ghcr.io/actions/actions-runner:2.330.0",
        runners = 0..=10,
    )
}
