//! Asking Git for the repository and the branch.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail};
use argosmith_plan::apps::GitAnswer;

use super::tool;

/// The branch that is checked out in `folder` and the URL of its remote, without credentials.
pub fn ask_git(folder: &Path) -> Result<GitAnswer> {
    let git = |arguments: &[&str]| -> Result<Result<String, String>> {
        let output = tool::output(Command::new("git").current_dir(folder).args(arguments))?;
        Ok(output.map(|text| text.trim().to_owned()))
    };
    let revision = match git(&["branch", "--show-current"])? {
        Ok(branch) if branch.is_empty() => bail!(
            "`from_git` has no recorded answer, and HEAD is detached\n\
             Run `cargo xtask generate` on the branch that Argo CD follows, and commit the lock file."
        ),
        Ok(branch) => branch,
        Err(message) => bail!("`from_git` needs a Git checkout, and `git` says: {message}"),
    };
    let remote = git(&["config", "--get", &format!("branch.{revision}.remote")])?;
    let remote = remote.ok().filter(|name| name != ".");
    let remote = remote.as_deref().unwrap_or("origin");
    // `git remote get-url` would apply this machine's `insteadOf` rewrites.
    let Ok(url) = git(&["config", "--get", &format!("remote.{remote}.url")])? else {
        bail!(
            "`from_git` finds no remote `{remote}`\n\
             Add it with `git remote add {remote} URL`, or write `repo` in `argocd!`."
        );
    };
    let repo = without_credentials(&url);
    Ok(GitAnswer { repo, revision })
}

/// CI checkouts often carry a token in the URL. An SSH user is no secret, and is needed.
fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else {
        return url.to_owned();
    };
    let authority = rest.split('/').next().unwrap_or_default();
    let Some((user, _)) = authority.rsplit_once('@') else {
        return url.to_owned();
    };
    let place = &rest[user.len() + 1..];
    match scheme {
        "ssh" => format!(
            "ssh://{}@{place}",
            user.split(':').next().unwrap_or_default()
        ),
        _ => format!("{scheme}://{place}"),
    }
}
