//! The lock file: answers from Git and chart repositories, kept so that later runs agree.

use std::collections::{BTreeMap, HashMap};

use argosmith_model::{Value, object};

/// The lock file's name, in `manifests/`.
pub const LOCK_FILE: &str = "argosmith.lock";

const FORMAT: i64 = 1;

/// The lock file's content.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lock {
    /// What Git said, for `from_git`.
    pub git: Option<GitAnswer>,
    /// The digest of each chart archive, by [`super::RemoteChart::key`].
    pub charts: BTreeMap<String, String>,
}

/// The repository and branch of a checkout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitAnswer {
    /// The URL of the remote.
    pub repo: String,
    /// The branch.
    pub revision: String,
}

impl Lock {
    /// Reads the file. Of a merge conflict it keeps both sides, unless they contradict each other.
    pub fn parse(text: &str) -> Result<Lock, String> {
        let documents = argosmith_yaml::read(&both_sides(text)?).map_err(|error| error.message)?;
        let lock = documents.first().cloned().unwrap_or_default();
        match lock["format"].as_i64() {
            Some(FORMAT) => {}
            Some(format) => {
                return Err(format!(
                    "it has format {format}, and this version of Argosmith reads format {FORMAT}"
                ));
            }
            None => return Err("it has no `format` that is a number".to_owned()),
        }
        let git = match (
            lock["git"]["repo"].as_str(),
            lock["git"]["revision"].as_str(),
        ) {
            (Some(repo), Some(revision)) => Some(GitAnswer {
                repo: repo.to_owned(),
                revision: revision.to_owned(),
            }),
            _ if lock["git"].is_null() => None,
            _ => return Err("`git` needs `repo` and `revision`, as strings".to_owned()),
        };
        let mut charts = BTreeMap::new();
        for (key, digest) in lock["charts"].entries() {
            // The digest becomes a file name in the cache.
            let hex = digest.text().strip_prefix("sha256:").unwrap_or_default();
            if hex.len() != 64 || !hex.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                return Err(format!("the digest of {key} is not a SHA-256 digest"));
            }
            charts.insert(key.to_string(), digest.text().to_ascii_lowercase());
        }
        Ok(Lock { git, charts })
    }

    /// The file's document; none if there is nothing to record.
    pub fn document(&self) -> Option<Value> {
        (*self != Lock::default()).then(|| {
            object! {
                "format": FORMAT,
                "git": self.git.as_ref().map(|git| object! {
                    "repo": &git.repo,
                    "revision": &git.revision,
                }),
                "charts": Value::map(&self.charts).non_empty(),
            }
        })
    }
}

/// Empties conflict markers, the common ancestor's lines, and lines that both sides have.
fn both_sides(text: &str) -> Result<String, String> {
    let mut seen = HashMap::new();
    let mut in_ancestor = false;
    let mut kept = String::new();
    for line in text.lines() {
        match line.get(..7) {
            Some("|||||||") => in_ancestor = true,
            Some("<<<<<<<" | "=======" | ">>>>>>>") => in_ancestor = false,
            _ if in_ancestor || line.trim_start().starts_with('#') => {}
            // No key occurs twice in the file, at any depth.
            _ => {
                let (key, value) = line.split_once(": ").unwrap_or((line, ""));
                match seen.insert(key, value) {
                    None => kept.push_str(line),
                    Some(other) if other == value => {}
                    Some(_) => return Err(format!("it has two answers for {}", key.trim())),
                }
            }
        }
        kept.push('\n');
    }
    Ok(kept)
}
