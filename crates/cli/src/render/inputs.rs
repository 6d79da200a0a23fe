//! The files of the repository that one source reads.
//!
//! The tools run on a copy of exactly these files, so nothing that the digest misses can shape
//! the output, and nothing is written to the user's folders.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use argosmith_model::Value;

use super::charts::sha256;
use super::tool::fault;

const MAX_BYTES: usize = 256 << 20;
/// Also what ends a cycle of symbolic links.
const MAX_DEPTH: usize = 32;
/// What tools and file managers leave in a folder on one machine only.
const LITTER: [&str; 3] = [".git", ".DS_Store", "Thumbs.db"];

/// File contents by their path from the repository's root.
pub struct Inputs {
    root: PathBuf,
    size: usize,
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Inputs {
    pub fn new(root: &Path) -> Inputs {
        Inputs {
            root: root.to_owned(),
            size: 0,
            files: BTreeMap::new(),
        }
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.root.join(path).is_dir()
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.root.join(path).is_file()
    }

    /// Adds a file, or a folder with all that is in it.
    pub fn add(&mut self, path: &str) -> Result<()> {
        let unreadable = |error| fault(format!("cannot read {path}: {error}"));
        if path.split('/').count() > MAX_DEPTH {
            return Err(fault(format!(
                "{path} is more than {MAX_DEPTH} folders deep; is there a cycle of symbolic links?"
            )));
        }
        let place = self.root.join(path);
        if place.is_dir() {
            for entry in fs::read_dir(place).map_err(unreadable)? {
                let name = entry.map_err(unreadable)?.file_name();
                let name = name.to_string_lossy();
                if let Some(child) = join(path, &name).filter(|_| !LITTER.contains(&&*name)) {
                    self.add(&child)?;
                }
            }
        } else if !self.files.contains_key(path) {
            let bytes = argosmith_yaml::read_bytes(&place).map_err(unreadable)?;
            self.size += bytes.len();
            if self.size > MAX_BYTES {
                let limit = MAX_BYTES >> 20;
                return Err(fault(format!(
                    "with {path}, its files pass the limit of {limit} MiB"
                )));
            }
            self.files.insert(path.to_owned(), bytes);
        }
        Ok(())
    }

    /// The first document of a file that was added; null if there is no such file.
    pub fn yaml(&self, path: &str) -> Result<Value> {
        let Some(bytes) = self.files.get(path) else {
            return Ok(Value::NULL);
        };
        let text = argosmith_yaml::decode(bytes.clone())
            .map_err(|error| fault(format!("cannot read {path}: {error}")))?;
        let documents = argosmith_yaml::read(&text)
            .map_err(|error| fault(format!("{path}:{}: {}", error.line, error.message)))?;
        Ok(documents.into_iter().next().unwrap_or_default())
    }

    /// A line for each file. A checkout with CRLF line ends gives the same lines.
    pub fn digests(&self) -> String {
        let line = |(path, bytes): (&String, &Vec<u8>)| {
            let digest = match str::from_utf8(bytes) {
                Ok(text) => sha256(text.replace("\r\n", "\n").as_bytes()),
                Err(_) => sha256(bytes),
            };
            format!("{digest} {path:?}\n")
        };
        self.files.iter().map(line).collect()
    }

    /// Copies the files into `folder`.
    pub fn stage(&self, folder: &Path) -> Result<()> {
        self.files
            .iter()
            .try_for_each(|(path, bytes)| write(&folder.join(path), bytes))
    }
}

/// Writes a scratch file, with its folders.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub use argosmith_plan::apps::join;
