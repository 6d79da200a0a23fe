//! `check --workflows`: the jobs of a checkout that the config does not name.

use std::path::Path;

use anstream::eprintln;
use anyhow::{Context, Result, ensure};
use argosmith_model::GitHubUrl;
use argosmith_model::credential::Address;
use argosmith_plan::arc::workflows::{Tally, Verdict};

use crate::project::Project;
use crate::style::count;
use crate::tools::git::Git;

/// Checks `given`, which is a checkout or its folder of workflows.
pub(super) fn check(project: &Project, given: &Path, repository: Option<&str>) -> Result<Verdict> {
    let nested = given.join(".github/workflows");
    let folder = if nested.is_dir() { &nested } else { given };
    ensure!(folder.is_dir(), "{} is not a folder", given.display());
    let absolute = std::path::absolute(folder)?;
    let absolute = absolute
        .to_str()
        .context("the folder's path is not UTF-8")?;
    let repository = repository.map(str::to_owned).or_else(|| origin(folder));
    match &repository {
        Some(url) => eprintln!("Checking {} as {url}", folder.display()),
        None => eprintln!(
            "Checking {} against every pool; `--repo URL` narrows that",
            folder.display()
        ),
    }
    let query: Vec<_> = ["workflows", absolute]
        .into_iter()
        .chain(repository.as_deref())
        .collect();
    let mut verdict: Verdict =
        serde_json::from_value(serde_json::to_value(project.query(&query)?)?)?;
    ensure!(
        verdict.tally.files + verdict.findings.len() > 0,
        "{} holds no workflow",
        given.display()
    );
    let shown = folder.to_string_lossy().replace('\\', "/");
    let shorten = |text: &mut String| {
        *text = text.replace(
            absolute.trim_end_matches('/'),
            shown.trim_start_matches("./").trim_end_matches('/'),
        )
    };
    for finding in &mut verdict.findings {
        finding.source = None;
        shorten(&mut finding.message);
        finding
            .data
            .iter_mut()
            .for_each(|place| shorten(&mut place.file));
    }
    verdict.tally.unresolved.iter_mut().for_each(shorten);
    Ok(verdict)
}

/// Reads `--repo`.
pub(super) fn repository(text: &str) -> Result<String, String> {
    GitHubUrl::CHECK(text)
        .map(|()| text.into())
        .map_err(|_| "write it like https://github.com/acme/app".into())
}

/// The repository that the checkout was cloned from, if Git knows and that is on a server.
fn origin(folder: &Path) -> Option<String> {
    web_address(&Git::at(folder).line(&["remote", "get-url", "origin"])?)
}

/// A clone address as a web address, without any credentials in it.
fn web_address(remote: &str) -> Option<String> {
    let Address { scheme, place, .. } = Address::widest(remote);
    let (host, path) = place.split_once(if scheme.is_some() { '/' } else { ':' })?;
    let host = if matches!(scheme, None | Some("ssh")) {
        host.split(':').next()?.trim_start_matches("ssh.")
    } else {
        host
    };
    let url = format!(
        "https://{host}/{}",
        path.trim_matches('/').trim_end_matches(".git")
    );
    (host.contains('.') && GitHubUrl::CHECK(&url).is_ok()).then_some(url)
}

/// What was checked, and what could not be.
pub(super) fn summary(tally: &Tally) -> String {
    let checked = format!(
        "runs-on: {} checked in {}",
        count(tally.checked, "value"),
        count(tally.files, "workflow")
    );
    match &tally.unresolved[..] {
        [] => checked,
        places => format!(
            "{checked}; {} known only at run time:\n  {}",
            places.len(),
            places.join("\n  ")
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::web_address;

    #[test]
    fn reads_each_form_of_a_remote() {
        for remote in [
            "git@github.com:acme/app.git",
            "ssh://git@ssh.github.com:443/acme/app",
            "https://user:token@github.com/acme/app.git",
            "https://github.com/acme/app/",
        ] {
            assert_eq!(
                web_address(remote).as_deref(),
                Some("https://github.com/acme/app")
            );
        }
        for remote in ["", "/srv/git/app", "work:acme/app", "file:///acme/app"] {
            assert_eq!(web_address(remote), None, "{remote}");
        }
    }
}
