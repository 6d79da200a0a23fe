//! The Git repository that the lab serves, with a commit for each version of the fleet's.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use argosmith_argocd::{Content, Instance, Kind, Repository};
use argosmith_lab::tools::{Tools, run};
use argosmith_model::RepoPath;

/// The branch that stands in for a commit which a root is pinned to.
const PINNED: &str = "rehearsal";

/// Text that the lab's copy of each YAML file has in place of other text.
#[derive(Default)]
pub struct Rewrites(BTreeSet<(String, String)>);

impl Rewrites {
    /// Makes a repository's address one that the lab answers for, which has no SSH.
    pub fn add_url(&mut self, url: &str) {
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let end = match scheme {
            "ssh" => rest.find('/'),
            "" if rest.contains('@') => rest.find([':', '/']),
            _ => None,
        };
        if let Some(end) = end {
            let host = rest[..end].rsplit('@').next().unwrap_or_default();
            let start = &url[..=url.len() - rest.len() + end];
            self.0.insert((start.into(), format!("https://{host}/")));
        }
    }

    /// The references that `instance` may follow. No commit here has the id that it may name.
    pub fn references(&mut self, instance: &Instance) -> Vec<String> {
        let revision = instance.revision.text();
        let branches = match (revision, &instance.default_branch) {
            ("" | "HEAD", Some(default)) => vec![default.as_str()],
            ("" | "HEAD", None) => vec!["main", "master"],
            _ if revision.starts_with("refs/") => return vec![revision.into()],
            _ if revision.len() == 40 && revision.bytes().all(|it| it.is_ascii_hexdigit()) => {
                self.0.insert((revision.into(), PINNED.into()));
                vec![PINNED]
            }
            _ => vec![revision],
        };
        Vec::from_iter(branches.iter().map(|it| format!("refs/heads/{it}")))
    }

    pub fn apply(&self, text: &str) -> String {
        (self.0.iter()).fold(text.into(), |text, (from, to)| text.replace(from, to))
    }
}

/// Makes the repository in `folder`, and gives the id of each version's commit.
pub fn write(
    folder: &Path,
    versions: &[&dyn Repository],
    rewrites: &Rewrites,
) -> Result<Vec<String>> {
    fs::create_dir_all(folder)?;
    // None of the user's settings and hooks apply to it.
    let git = |arguments: &[&str], input: &[u8]| {
        let mut git = Tools::new(folder, folder).command("git");
        run(git.current_dir(folder).args(arguments), input)
    };
    git(&["init", "--quiet"], &[])?;
    let mut stream = Vec::new();
    for (index, files) in versions.iter().enumerate() {
        let mark = index + 1;
        writeln!(stream, "commit refs/acts/all\nmark :{mark}")?;
        writeln!(
            stream,
            "committer Rehearsal <> {mark} +0000\ndata 0\ndeleteall"
        )?;
        add_folder(&mut stream, *files, ".", rewrites)?;
        writeln!(stream, "\nget-mark :{mark}")?;
    }
    let ids = String::from_utf8(git(&["fast-import", "--quiet"], &stream)?)?;
    Ok(ids.lines().map(String::from).collect())
}

fn add_folder(
    stream: &mut Vec<u8>,
    files: &dyn Repository,
    folder: &str,
    rewrites: &Rewrites,
) -> Result<()> {
    for entry in files.list(folder).unwrap_or_default() {
        let path = RepoPath::join([folder, &entry.name]);
        let (mode, bytes) = match entry.kind {
            Kind::Folder => {
                add_folder(stream, files, &path, rewrites)?;
                continue;
            }
            // An app that needs it is not rehearsed.
            Kind::Submodule(_) => continue,
            Kind::Link(target) => ("120000", target.as_bytes().to_vec()),
            Kind::File => match content(files, &path, rewrites) {
                Ok(bytes) => ("100644", bytes),
                // Such as a large video, which no source reads.
                Err(_) if !is_yaml(&path) => continue,
                Err(error) => return Err(error).context(format!("cannot read {path}")),
            },
        };
        let quoted = path.replace('\\', "\\\\").replace('"', "\\\"");
        let quoted = quoted.replace('\n', "\\n");
        writeln!(stream, "M {mode} inline \"{quoted}\"\ndata {}", bytes.len())?;
        stream.extend(bytes);
    }
    Ok(())
}

fn is_yaml(path: &str) -> bool {
    argosmith_argocd::is_manifest_name(RepoPath::name(path))
}

fn content(files: &dyn Repository, path: &str, rewrites: &Rewrites) -> std::io::Result<Vec<u8>> {
    let bytes = match files.read(path)? {
        Content::Bytes(bytes) => bytes.to_vec(),
        Content::Documents(_) => files.text(path)?.into(),
    };
    Ok(match str::from_utf8(&bytes) {
        Ok(text) if is_yaml(path) => rewrites.apply(text).into(),
        _ => bytes,
    })
}

#[cfg(test)]
mod tests {
    use argosmith_argocd::{Overlay, Stored};
    use argosmith_yaml::Git;

    use super::*;

    #[test]
    fn an_ssh_address_becomes_an_https_one_wherever_it_stands() {
        for (url, served) in [
            (
                "git@example.com:acme/gitops.git",
                "https://example.com/acme/gitops.git",
            ),
            (
                "ssh://git@example.com:2222/acme/x",
                "https://example.com:2222/acme/x",
            ),
            (
                "https://me@example.com/acme/x",
                "https://me@example.com/acme/x",
            ),
        ] {
            let mut rewrites = Rewrites::default();
            rewrites.add_url(url);
            assert_eq!(rewrites.apply(&format!("- {url}")), format!("- {served}"));
        }
    }

    #[test]
    fn each_commit_holds_exactly_its_version() {
        let (mut old, mut new) = (Overlay::default(), Overlay::default());
        old.insert("gone.yaml".into(), "a: 1");
        new.insert("a \"b\"\n\\c/d.yaml".into(), "data 3\nb: 2");
        new.insert("link".into(), Stored::Link("nowhere".into()));
        let folder = tempfile::tempdir().unwrap();
        let ids = write(folder.path(), &[&old, &new], &Rewrites::default()).unwrap();
        let git = Git::at(folder.path());
        let names = |id| git.ask(&["ls-tree", "-rz", "--name-only", id]).unwrap();
        assert_eq!(names(&ids[0]), "gone.yaml\0");
        assert_eq!(names(&ids[1]), "a \"b\"\n\\c/d.yaml\0link\0");
    }
}
