//! URLs. No message repeats one, because it may hold a credential.

use crate::credential::Address;
use crate::{Checked, invalid};

text! {
    /// An `http://` or `https://` URL, without credentials.
    Url => |text| web(text, "https://example.com").map(drop);
    /// The URL of a GitHub organization (`https://github.com/acme`), repository (`…/acme/app`) or
    /// enterprise (`…/enterprises/acme`), on GitHub.com or Enterprise Server.
    GitHubUrl => github;
    /// The URL of a Git repository: `https://…`, `ssh://…` or `git@host:path`, without a password.
    RepoUrl => repository;
}

const GITHUB_HELP: &str = "write https://github.com/ORG, https://github.com/ORG/REPO or https://github.com/enterprises/NAME";

fn has_credentials<T>() -> Result<T, crate::Invalid> {
    invalid(
        "this URL holds credentials, which would be committed to Git",
        "remove what comes before the `@`, and keep the credentials in a Secret",
    )
}

/// The host and the path of a web URL.
fn web<'a>(text: &'a str, example: &str) -> Result<(&'a str, &'a str), crate::Invalid> {
    let rest = text
        .strip_prefix("https://")
        .or(text.strip_prefix("http://"))
        .unwrap_or_default();
    let (host, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    if !rest.is_empty() && Address::of(text).login.is_some() {
        return has_credentials();
    }
    let host_character = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
    if host.is_empty() || !host.chars().all(host_character) || !is_one_word(text) {
        return invalid(
            "this is not a valid URL, so nothing could connect to it",
            format!("write it with its scheme and without spaces, like \"{example}\""),
        );
    }
    Ok((host, path))
}

fn is_one_word(text: &str) -> bool {
    !text.contains(|c: char| c.is_whitespace() || c.is_control())
}

fn github(text: &str) -> Checked {
    let (host, path) = web(text, "https://github.com/acme")?;
    let parts: Vec<_> = path
        .trim_start_matches('/')
        .trim_end_matches('/')
        .split('/')
        .collect();
    let is_name = |part: &&str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let cause = match parts[..] {
        _ if host.eq_ignore_ascii_case("api.github.com") => "it is the address of GitHub's API",
        [_, repository] if repository.ends_with(".git") => {
            "it is a clone address, ending in `.git`"
        }
        ["orgs", _] => "it is the address of an organization's pages, under `/orgs`",
        [only] if only.eq_ignore_ascii_case("enterprises") => "it names no enterprise",
        [_] | [_, _] if parts.iter().all(is_name) => return Ok(()),
        _ => "it names no organization, repository or enterprise",
    };
    invalid(
        format!("runners cannot register at this URL, so the pool would stay Pending: {cause}"),
        GITHUB_HELP,
    )
}

fn repository(text: &str) -> Checked {
    const EXAMPLE: &str = "https://github.com/acme/gitops";
    let ssh = text.strip_prefix("ssh://");
    if ssh.is_none() && (text.contains("://") || !text.contains('@')) {
        let (host, path) = web(text, EXAMPLE)?;
        if host == "github.com" && matches!(path.split('/').nth(3), Some("tree" | "blob")) {
            return invalid(
                "this is the address of a page on GitHub, so Argo CD could not fetch the repository",
                "write https://github.com/OWNER/REPO, and put the branch in `revision`",
            );
        }
        return Ok(());
    }
    let address = ssh.unwrap_or(text);
    let (user, place) = address.split_once('@').unwrap_or(("", address));
    if user.contains(':') {
        return has_credentials();
    }
    match place.split_once(if ssh.is_some() { '/' } else { ':' }) {
        Some((host, path)) if !host.is_empty() && !path.is_empty() && is_one_word(text) => Ok(()),
        _ => invalid(
            "this is not a Git URL, so Argo CD could not fetch the repository",
            format!("write it like \"{EXAMPLE}\" or \"git@github.com:acme/gitops.git\""),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn github_urls() {
        for good in [
            "https://github.com/acme",
            "https://github.com/acme/",
            "https://ghe.acme.io:8443/a/b.js",
            "https://github.com/enterprises/a",
        ] {
            assert_eq!(github(good), Ok(()), "{good}");
        }
        for bad in [
            "",
            "github.com/acme",
            "https://github.com",
            "https://github.com/a/b/c",
            "https://github.com/a/b.git",
            "https://github.com/orgs/a",
            "https://github.com/a?x",
            "https://github.com/a #b",
        ] {
            assert!(github(bad).is_err(), "{bad:?}");
        }
    }

    #[test]
    fn repositories() {
        for good in [
            "https://github.com/a/b.git",
            "https://github.com/a/tree",
            "git@github.com:a/b",
            "ssh://git@host:22/a",
            "http://127.0.0.1:3000/a",
        ] {
            assert_eq!(repository(good), Ok(()), "{good}");
        }
        for bad in [
            "",
            "github.com/a/b",
            "git@github.com",
            "https://github.com/a/b/tree/main",
            "https://hunter2@github.com/a",
            "ssh://a:hunter2@h/a",
        ] {
            assert!(!format!("{:?}", repository(bad).unwrap_err()).contains("hunter2"));
        }
    }
}
