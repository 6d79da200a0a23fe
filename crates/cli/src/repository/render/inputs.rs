//! The files of the repository that one source reads.
//!
//! The tools run on a copy of exactly these files, so nothing that the digest misses can shape
//! the output, and nothing is written to the user's folders. The copy is what any other
//! checkout would give: it lacks the files that Git ignores, and its text has LF line ends.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use argosmith_model::Value;
use argosmith_yaml::Ignored;

use super::charts::sha256;
use crate::tools::fault;
use crate::tools::git::keeps_crlf;

const MAX_BYTES: usize = 256 << 20;
/// Also what ends a cycle of symbolic links.
const MAX_DEPTH: usize = 32;
const MAX_NAMED: usize = 10;
/// What tools and file managers leave in a folder on one machine only.
const LITTER: [&str; 3] = [".git", ".DS_Store", "Thumbs.db"];

/// File contents by their path from the repository's root.
pub struct Inputs {
    root: PathBuf,
    size: usize,
    ignored: Ignored,
    /// What Git ignores, of all that was asked for.
    left_out: BTreeSet<String>,
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Inputs {
    pub fn new(root: &Path) -> Inputs {
        Inputs {
            root: root.to_owned(),
            size: 0,
            ignored: Ignored::around(root),
            left_out: BTreeSet::new(),
            files: BTreeMap::new(),
        }
    }

    pub fn is_folder(&mut self, path: &str) -> Result<bool> {
        Ok(self.root.join(path).is_dir() && !self.leaves_out(path)?)
    }

    pub fn is_file(&mut self, path: &str) -> Result<bool> {
        Ok(self.root.join(path).is_file() && !self.leaves_out(path)?)
    }

    fn leaves_out(&mut self, path: &str) -> Result<bool> {
        let is_ignored = self.ignored.holds(&self.root.join(path))?;
        self.left_out.extend(is_ignored.then(|| path.to_owned()));
        Ok(is_ignored)
    }

    /// The fault for a tool's failure, which may be for want of an ignored file.
    pub fn failure(&self, message: String) -> anyhow::Error {
        let notes = (self.left_out.iter().take(MAX_NAMED))
            .map(|path| format!("\n{path} was left out, because Git ignores it."));
        fault(message + &notes.collect::<String>())
    }

    /// Takes out a published chart's archive. One that Git ignores will do, since it is pinned.
    pub fn take_archive(&mut self, path: &str) -> Option<Vec<u8>> {
        self.left_out.remove(path);
        self.files.remove(path);
        argosmith_yaml::read_bytes(&self.root.join(path)).ok()
    }

    /// Adds a file, or a folder with all that is in it and that Git does not ignore.
    pub fn add(&mut self, path: &str) -> Result<()> {
        if self.leaves_out(path)? {
            return Err(fault(format!(
                "Git ignores {path}, so what it holds must not reach manifests/\n\
                 Keep a secret in a Secret. If it holds none, commit it with `git add --force`."
            )));
        }
        self.add_kept(path)
    }

    fn add_kept(&mut self, path: &str) -> Result<()> {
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
                if let Some(child) = join(path, &name).filter(|_| !LITTER.contains(&&*name))
                    && !self.leaves_out(&child)?
                {
                    self.add_kept(&child)?;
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
            let bytes = match with_lf(&bytes) {
                Some(text) if !keeps_crlf(&place)? => text,
                _ => bytes,
            };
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

    /// A line for each file. The line ends of text never count, even where they are kept.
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

/// Text with LF in place of CRLF. None if there is no CRLF, or if Git would take it for binary.
fn with_lf(bytes: &[u8]) -> Option<Vec<u8>> {
    if !bytes.contains(&b'\r') || bytes.contains(&0) {
        return None;
    }
    let lines = bytes.split_inclusive(|byte| *byte == b'\n');
    let parts = lines.flat_map(|line| match line.strip_suffix(b"\r\n") {
        Some(text) => [text, b"\n"],
        None => [line, b""],
    });
    let text = parts.collect::<Vec<_>>().concat();
    let is_text = str::from_utf8(&text).is_ok() || !text.contains(&b'\r');
    (is_text && text.len() < bytes.len()).then_some(text)
}

/// Copies a scratch folder as it is.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        return write(to, &fs::read(from)?);
    }
    let entries: Vec<_> = fs::read_dir(from)?.collect::<Result<_, _>>()?;
    (entries.iter()).try_for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())))
}

/// Writes a scratch file, with its folders.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub use argosmith_plan::apps::join;
