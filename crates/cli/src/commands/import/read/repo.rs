//! The files of the repository that is imported. Nothing here writes.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use argosmith_model::{Origin, Value};

use crate::commands::import::note::Note;
use crate::workspace::checkout::{repository_id, slashed};

/// Folders that tools fill, and that are never committed.
const SKIPPED: [&str; 3] = [".git", ".terraform", "node_modules"];

type Documents = Result<Rc<[Value]>, Note>;

/// A repository on disk. Paths run from its root, with `/`.
pub struct Repo {
    root: PathBuf,
    files: BTreeSet<String>,
    /// Files that it will have once the new workspace is committed.
    added: BTreeMap<String, String>,
    /// The ids of the URLs under which Applications know it.
    ids: BTreeSet<String>,
    parsed: RefCell<BTreeMap<String, Documents>>,
}

impl Repo {
    /// Lists the files under `root`, which is canonical.
    pub fn open(root: &Path) -> Result<Repo> {
        let mut files = BTreeSet::new();
        let mut folders = vec![root.to_owned()];
        while let Some(folder) = folders.pop() {
            let context = || format!("cannot list {}", folder.display());
            for entry in fs::read_dir(&folder).with_context(context)? {
                let entry = entry.with_context(context)?;
                let path = entry.path();
                if entry.file_type().with_context(context)?.is_dir() {
                    let is_cache = path.join("CACHEDIR.TAG").exists();
                    if !is_cache && !SKIPPED.iter().any(|name| entry.file_name() == *name) {
                        folders.push(path);
                    }
                // Like Argo CD, follow a link only to a file inside the repository.
                } else if (path.canonicalize()).is_ok_and(|it| it.starts_with(root) && it.is_file())
                {
                    files.insert(slashed(path.strip_prefix(root)?));
                }
            }
        }
        Ok(Repo {
            root: root.to_owned(),
            files,
            added: BTreeMap::new(),
            ids: BTreeSet::new(),
            parsed: RefCell::default(),
        })
    }

    /// Adds files in place of the last ones that were added, without touching the disk.
    pub fn pretend(&mut self, files: impl Iterator<Item = (String, String)>) {
        for file in std::mem::replace(&mut self.added, files.collect()).into_keys() {
            if !self.root.join(&file).exists() {
                self.files.remove(&file);
            }
            self.parsed.get_mut().remove(&file);
        }
        self.files.extend(self.added.keys().cloned());
    }

    pub fn add_url(&mut self, url: &str) {
        self.ids.insert(repository_id(url));
    }

    /// Whether `url` is this repository's.
    pub fn is_at(&self, url: &str) -> bool {
        self.ids.contains(&repository_id(url))
    }

    /// The folder that an Application's source names, if it is one of this repository.
    pub fn folder_of(&self, source: &Value) -> Option<String> {
        let is_here = self.is_at(source["repoURL"].text()) && source["chart"].text().is_empty();
        follow("", source["path"].as_str().filter(|_| is_here)?)
    }

    pub fn has(&self, file: &str) -> bool {
        self.files.contains(file)
    }

    /// The files at any depth under `folder`, in order.
    pub fn under(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = inside(folder, "");
        (self.files)
            .range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded))
            .map(String::as_str)
            .take_while(move |file| file.starts_with(&prefix))
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        self.under(folder).next().is_some()
    }

    pub fn text(&self, file: &str) -> Result<String, Note> {
        let unreadable = |cause: String| Note::in_file(file, 0, format!("cannot be read: {cause}"));
        if !self.has(file) {
            return Err(unreadable("it is not in the repository".to_owned()));
        }
        if let Some(text) = self.added.get(file) {
            return Ok(text.clone());
        }
        argosmith_yaml::read_text(&self.root.join(file))
            .map_err(|error| unreadable(error.to_string()))
    }

    /// The documents of a YAML or JSON file, with each `List` replaced by its items.
    pub fn documents(&self, file: &str) -> Documents {
        let read = || {
            let documents = argosmith_yaml::read_located(&self.text(file)?, file, Origin::NONE)
                .map_err(|error| {
                    Note::in_file(file, error.line, format!("cannot be read: {error}"))
                })?;
            Ok(documents.into_iter().flat_map(unlisted).collect())
        };
        let mut parsed = self.parsed.borrow_mut();
        parsed.entry(file.to_owned()).or_insert_with(read).clone()
    }

    /// The documents of a file, merged as Helm merges a values file's.
    pub fn merged(&self, file: &str) -> Result<Value, Note> {
        let mut merged = Value::object([]).at(Origin::NONE.in_file(file, 0));
        for document in self.documents(file)?.iter() {
            merged.merge(document);
        }
        Ok(merged)
    }
}

fn unlisted(document: Value) -> Vec<Value> {
    if document["kind"].text().ends_with("List") && document["items"].is_list() {
        document["items"].items().to_vec()
    } else if document.is_list() && document[0].get("kind").is_some() {
        document.items().to_vec()
    } else {
        vec![document]
    }
}

/// The path of `name` in `folder`.
pub fn inside(folder: &str, name: &str) -> String {
    match folder {
        "" => name.to_owned(),
        _ => format!("{folder}/{name}"),
    }
}

/// Where `path` leads from `folder`, unless that is outside the repository.
pub fn follow(folder: &str, path: &str) -> Option<String> {
    let start = if path.starts_with('/') { "" } else { folder };
    let mut parts = Vec::new();
    for part in start.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// Whether `path` is `folder` or lies under it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path == folder || path.starts_with(&inside(folder, ""))
}

pub fn is_manifest(file: &str) -> bool {
    [".yaml", ".yml", ".json"]
        .iter()
        .any(|end| file.ends_with(end))
}

/// The documents of YAML that a string holds.
pub fn embedded(text: &Value) -> Result<Vec<Value>, Note> {
    argosmith_yaml::read_embedded(text).map_err(|error| {
        let cause = format!("the YAML in this string cannot be read: {error}");
        Note::new(text.origin.below(error.line), cause)
    })
}
