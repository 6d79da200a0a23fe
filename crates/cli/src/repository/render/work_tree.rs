//! The work tree as any other checkout would give it, so that committed manifests are the same
//! from each: without what Git ignores, and with LF line ends.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use argosmith_argocd::{Checkout, File, Found};
use argosmith_model::RepoPath;

use super::inputs::Inputs;
use crate::repository::files::committable;
use crate::tools::fault;
use crate::tools::git::keeps_crlf;

const MAX_NAMED: usize = 10;
/// What tools and file managers leave in a folder on one machine only.
const LITTER: [&str; 3] = [".git", ".DS_Store", "Thumbs.db"];

pub struct WorkTree {
    pub top: PathBuf,
    pub checkout: Checkout,
}

impl WorkTree {
    /// That of the repository in whose `folder` the workspace lies.
    pub fn around(workspace: &Path, folder: &str) -> Result<WorkTree> {
        let depth = folder.split('/').filter(|part| !part.is_empty()).count();
        let top = workspace.ancestors().nth(depth).unwrap_or(workspace);
        Ok(WorkTree {
            top: top.into(),
            checkout: Checkout::new(committable(top)?),
        })
    }

    /// A file that the config names.
    pub fn file(&self, path: &str) -> Result<Arc<File>> {
        self.checkout.file(path).ok_or_else(|| {
            fault(match self.is_ignored(path) {
                true => format!(
                    "Git ignores {path}, so what it holds must not reach manifests/\n\
                     Keep a secret in a Secret. If it holds none, commit it with `git add --force`."
                ),
                false => format!("cannot read {path}: the repository has no such file"),
            })
        })
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.checkout.find(path) == Found::Nothing && self.top.join(path).exists()
    }

    pub fn inputs<'a>(&self, files: impl Iterator<Item = &'a Arc<File>>) -> Result<Inputs<'_>> {
        let kept = files.filter(|file| !LITTER.contains(&RepoPath::name(&file.path)));
        let kept = Vec::from_iter(kept.map(|file| &**file));
        if let Some(File { path, .. }) = kept.iter().find(|file| file.is_submodule) {
            return Err(fault(format!(
                "the submodule {path} is not checked out\nRun `git submodule update --init`."
            )));
        }
        let mut inputs = Inputs::of(&self.checkout, kept)?;
        for (path, bytes) in &mut inputs.files {
            if let Some(text) = with_lf(bytes)
                && !keeps_crlf(&self.top.join(path))?
            {
                *bytes = text;
            }
        }
        Ok(inputs)
    }

    /// Copies `inputs` into `root`. Argo CD never reads them, so a linked file may lie anywhere.
    pub fn stage(&self, inputs: &Inputs<'_>, root: &Path) -> Result<()> {
        let mut links = self.checkout.repository().links();
        links.retain(|(path, _)| !matches!(self.checkout.find(path), Found::File(_)));
        inputs.stage(root, &links)
    }

    /// The fault for a tool's failure, which may be for want of an ignored file beside `inputs`.
    pub fn failure(&self, inputs: &Inputs<'_>, message: String) -> anyhow::Error {
        let folders = BTreeSet::from_iter(inputs.files.keys().map(|path| RepoPath::parent(path)));
        let on_disk = folders.into_iter().flat_map(|folder| {
            let entries = fs::read_dir(self.top.join(folder)).into_iter().flatten();
            let names = entries.flatten().map(|entry| entry.file_name());
            names.map(move |name| RepoPath::join([folder, &name.to_string_lossy()]))
        });
        let ignored =
            on_disk.filter(|path| self.is_ignored(path) && !LITTER.contains(&RepoPath::name(path)));
        let notes = (BTreeSet::from_iter(ignored).into_iter().take(MAX_NAMED))
            .map(|path| format!("\n{path} was left out, because Git ignores it."));
        fault(message + &notes.collect::<String>())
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
