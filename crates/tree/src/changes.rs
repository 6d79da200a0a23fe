//! How `manifests/` on disk differs from what the config gives.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use argosmith_plan::OutputFile;
use argosmith_plan::stored::{self, fingerprint};

use crate::record::{Record, Written};
use crate::write::STAGING;
use crate::{Tree, claimed_paths, read_back, text};

/// One file to create, update or remove.
pub struct Change {
    /// From `manifests/`.
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Default)]
pub struct Changes {
    /// In order of path.
    pub changed: Vec<Change>,
    pub unchanged: Tree,
    /// Every file that the config gives.
    pub written: Vec<Written>,
    /// Paths that the config needs and that hold something of the user's, each with what that is.
    pub foreign: Vec<(String, &'static str)>,
}

#[derive(PartialEq)]
enum Entry {
    File,
    Folder,
    /// A link, or a device. It is never followed or read.
    Other,
}

impl Changes {
    /// Compares the plan's `stored` files, and the `rendered` ones, with the disk.
    pub fn find(
        manifests: &Path,
        stored: &str,
        rendered: &[OutputFile],
        record: &Record,
    ) -> Result<Changes> {
        if fs::symlink_metadata(manifests).is_ok_and(|found| !found.is_dir()) {
            bail!(
                "{} is a link or a file; generated files go only in a real folder",
                manifests.display()
            );
        }
        let mut on_disk = HashMap::new();
        walk(manifests, "", &mut on_disk)?;
        let mut changes = Changes::default();
        let known = record.by_plan();
        for file in stored::split(stored) {
            if let Some(&last) = known.get(&file.fingerprint)
                && on_disk.get(&last.path) == Some(&Entry::File)
                && let text = read(manifests, &last.path, u64::MAX)?
                && fingerprint(&text) == last.text
            {
                on_disk.remove(&last.path);
                changes.unchanged.insert(last.path.clone(), text);
                changes.written.push(last.clone());
            } else {
                changes.compare(manifests, &file.decode()?, file.fingerprint, &mut on_disk)?;
            }
        }
        for file in rendered {
            changes.compare(manifests, file, 0, &mut on_disk)?;
        }
        changes.note_case_twins(&on_disk);
        for (path, _) in on_disk
            .into_iter()
            .filter(|(_, entry)| *entry == Entry::File)
        {
            // A user's own file may be large, or unreadable.
            let head = read(manifests, &path, 8192).unwrap_or_default();
            if claimed_paths(&head).any(|claimed| claimed == path) {
                changes.changed.push(Change {
                    old: Some(read(manifests, &path, u64::MAX)?),
                    new: None,
                    path,
                });
            }
        }
        changes.changed.sort_by(|a, b| a.path.cmp(&b.path));
        changes.foreign.sort();
        changes.foreign.dedup();
        Ok(changes)
    }

    fn compare(
        &mut self,
        manifests: &Path,
        file: &OutputFile,
        plan: u64,
        on_disk: &mut HashMap<String, Entry>,
    ) -> Result<()> {
        let path = &file.path;
        let plain = |part: &str| {
            !matches!(part, "" | "." | "..")
                && !part.contains(|c: char| c.is_control() || c == '\\')
        };
        ensure!(
            path.split('/').all(plain),
            "{path:?} is not a path inside manifests/"
        );
        let mut parents = path.match_indices('/').map(|(end, _)| &path[..end]);
        if let Some(parent) = parents.find(|parent| {
            on_disk
                .get(*parent)
                .is_some_and(|entry| *entry != Entry::Folder)
        }) {
            self.foreign
                .push((parent.into(), "a link or a file, where a folder is needed"));
            return Ok(());
        }
        let old = match on_disk.remove(path) {
            None => None,
            Some(Entry::File) => Some(read(manifests, path, u64::MAX)?),
            Some(_) => {
                self.foreign
                    .push((path.clone(), "a link or a folder, where a file is needed"));
                return Ok(());
            }
        };
        let new = text(file);
        self.written.push(Written {
            path: path.clone(),
            plan,
            text: fingerprint(&new),
        });
        if old.as_ref() == Some(&new) {
            self.unchanged.insert(path.clone(), new);
        } else if old
            .as_ref()
            .is_some_and(|old| claimed_paths(old).next().is_none())
        {
            self.foreign
                .push((path.clone(), "a file without the header of a generated one"));
        } else if old
            .as_ref()
            .is_some_and(|old| claimed_paths(old).all(|claimed| claimed != path))
        {
            self.foreign
                .push((path.clone(), "a copy of another generated file"));
        } else {
            read_back(file, &new)?;
            self.changed.push(Change {
                path: path.clone(),
                old,
                new: Some(new),
            });
        }
        Ok(())
    }

    /// On macOS and Windows, a new file would take the place of one whose name is the same but for case.
    fn note_case_twins(&mut self, others: &HashMap<String, Entry>) {
        let created = self.changed.iter().filter(|change| change.old.is_none());
        let created: HashSet<_> = created.map(|change| change.path.to_lowercase()).collect();
        let twins = others
            .keys()
            .filter(|path| created.contains(&path.to_lowercase()));
        let what = "a file whose name differs only by case from a generated one";
        self.foreign.extend(twins.map(|path| (path.clone(), what)));
    }

    /// Fails if writing would overwrite something of the user's.
    pub fn refuse_foreign(&self) -> Result<()> {
        let lines: String = self
            .foreign
            .iter()
            .map(|(path, what)| format!("\n  manifests/{path} is {what}"))
            .collect();
        ensure!(
            lines.is_empty(),
            "nothing was written, because that would overwrite what `generate` did not write:{lines}\nhelp: move it away, or delete it"
        );
        Ok(())
    }
}

/// The text with `\n` line ends, whatever Git made of them at checkout.
fn read(manifests: &Path, path: &str, limit: u64) -> Result<String> {
    let mut bytes = Vec::with_capacity(4096);
    fs::File::open(manifests.join(path))
        .and_then(|file| file.take(limit).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read manifests/{path}"))?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n")
    } else {
        text.into_owned()
    })
}

fn walk(folder: &Path, prefix: &str, found: &mut HashMap<String, Entry>) -> Result<()> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        entries => entries.with_context(|| format!("cannot list {}", folder.display()))?,
    };
    for entry in entries {
        let entry = entry?;
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        let kind = entry.file_type()?;
        // `.terraform` holds providers and modules, which may be copies of generated files.
        if path == STAGING || entry.file_name() == ".terraform" {
            continue;
        }
        if kind.is_dir() {
            walk(&entry.path(), &format!("{path}/"), found)?;
        }
        found.insert(
            path,
            if kind.is_dir() {
                Entry::Folder
            } else if kind.is_file() {
                Entry::File
            } else {
                Entry::Other
            },
        );
    }
    Ok(())
}
