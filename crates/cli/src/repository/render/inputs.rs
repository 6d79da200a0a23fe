//! A copy of the files that one source reads.
//!
//! The tools run on exactly these files, so nothing that the digest misses can shape the output,
//! and nothing is written to the user's folders.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result};
use argosmith_argocd::{Checkout, Content, File, Found};
use argosmith_model::{RepoPath, Str, Value};

use super::charts::sha256;
use crate::tools::fault;

const MAX_BYTES: usize = 256 << 20;

/// File contents by their path from the repository's root.
pub struct Inputs<'a> {
    checkout: &'a Checkout,
    pub files: BTreeMap<String, Vec<u8>>,
}

impl<'a> Inputs<'a> {
    pub fn of<'b>(
        checkout: &'a Checkout,
        files: impl IntoIterator<Item = &'b File>,
    ) -> Result<Inputs<'a>> {
        let (mut all, mut size) = (BTreeMap::new(), 0);
        for file in files {
            let bytes = bytes(file)?;
            size += bytes.len();
            if size > MAX_BYTES {
                let (path, limit) = (&file.name, MAX_BYTES >> 20);
                return Err(fault(format!(
                    "with {path}, its files pass the limit of {limit} MiB"
                )));
            }
            all.insert(file.path.clone(), bytes);
        }
        Ok(Inputs {
            checkout,
            files: all,
        })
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

    /// Copies the files into `root`, with those of `links` that lead to them. A file that is a link
    /// and not among `links` becomes a copy.
    pub fn stage(&self, root: &Path, links: &[(String, Str)]) -> Result<()> {
        fs::create_dir_all(root)?;
        for (path, bytes) in &self.files {
            let folder = self.checkout.find(RepoPath::parent(path));
            let (Found::Folder(folder), Found::File(real)) = (folder, self.checkout.find(path))
            else {
                continue;
            };
            let named = RepoPath::join([&folder, RepoPath::name(path)]);
            let is_link = links.iter().any(|(link, _)| *link == named);
            write(&root.join(if is_link { real } else { named }), bytes)?;
        }
        #[cfg(unix)]
        for (path, target) in links {
            let is_needed = match self.checkout.find(path) {
                Found::File(real) | Found::Folder(real) => root.join(real).exists(),
                // Helm fails on one in a chart.
                found => found == Found::Nothing,
            };
            if is_needed {
                fs::create_dir_all(root.join(RepoPath::parent(path)))?;
                std::os::unix::fs::symlink(&**target, root.join(path))?;
            }
        }
        Ok(())
    }
}

/// A file as it lies in a checkout.
pub fn bytes(file: &File) -> Result<Vec<u8>> {
    let unreadable = |error| fault(format!("cannot read {}: {error}", file.name));
    Ok(match file.content().map_err(unreadable)? {
        Content::Bytes(bytes) => bytes.to_vec(),
        Content::Documents(_) => file.text().map_err(unreadable)?.into(),
    })
}

/// The first document of a file; null if there is no such file.
pub fn document(checkout: &Checkout, path: &str) -> Result<Value> {
    let Some(file) = checkout.file(path) else {
        return Ok(Value::NULL);
    };
    let documents = file.documents().map_err(|error| match error.line {
        0 => fault(format!("cannot read {path}: {}", error.message)),
        line => fault(format!("{path}:{line}: {}", error.message)),
    })?;
    Ok(documents.first().cloned().unwrap_or_default())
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
