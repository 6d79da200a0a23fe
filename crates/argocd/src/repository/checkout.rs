//! A repository as it lies on the repo-server's disk, where links can be followed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use argosmith_model::RepoPath;

use super::{Entry, File, Kind, Repository};

/// As many links in one path as Go follows.
const MAX_LINKS: usize = 255;

/// A [`Repository`] whose links are followed, and each of whose files is read once.
pub struct Checkout {
    repository: Arc<dyn Repository>,
    naming: Box<dyn Fn(&str) -> String + Send + Sync>,
    listed: Mutex<HashMap<String, Result<Vec<Entry>, String>>>,
    opened: Mutex<HashMap<String, Option<Arc<File>>>>,
}

/// Where a path leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    /// To the file at this path.
    File(String),
    /// To the folder at this path.
    Folder(String),
    /// To or into the submodule at this path, whose files are not at hand.
    Submodule(String),
    /// Nowhere.
    Nothing,
    /// Out of the repository, or round in a circle.
    Astray,
}

impl Checkout {
    /// Checks `repository` out.
    pub fn new(repository: Arc<dyn Repository>) -> Checkout {
        Checkout {
            repository,
            naming: Box::new(|path| path.into()),
            listed: Mutex::default(),
            opened: Mutex::default(),
        }
    }

    /// The same, with other names for its files in messages than their paths.
    pub fn naming(self, naming: impl Fn(&str) -> String + Send + Sync + 'static) -> Checkout {
        let naming = Box::new(naming);
        Checkout { naming, ..self }
    }

    /// What a message calls the file at `path`.
    pub fn name(&self, path: &str) -> String {
        (self.naming)(path)
    }

    /// What it is a checkout of.
    pub fn repository(&self) -> &Arc<dyn Repository> {
        &self.repository
    }

    /// Follows the links in `path` (`filepath.EvalSymlinks`).
    pub fn find(&self, path: &str) -> Found {
        match self.repository.kind(path) {
            Some(Kind::File) => return Found::File(path.into()),
            Some(Kind::Folder) => return Found::Folder(path.into()),
            _ => {}
        }
        let steps = |path: &str| Vec::from_iter(path.rsplit('/').map(String::from));
        let (mut folder, mut pending, mut links) = (String::from("."), steps(path), 0);
        while let Some(step) = pending.pop() {
            let next = RepoPath::join([folder.as_str(), &step]);
            if matches!(step.as_str(), "" | "." | "..") {
                if step == ".." && folder == "." {
                    return Found::Astray;
                }
                folder = next;
                continue;
            }
            match self.repository.kind(&next) {
                Some(Kind::Folder) => folder = next,
                Some(Kind::File) if pending.is_empty() => return Found::File(next),
                Some(Kind::Submodule(_)) => return Found::Submodule(next),
                Some(Kind::Link(target)) if links == MAX_LINKS || target.starts_with('/') => {
                    return Found::Astray;
                }
                Some(Kind::Link(target)) => {
                    links += 1;
                    pending.extend(steps(&target));
                }
                Some(Kind::File) | None => return Found::Nothing,
            }
        }
        Found::Folder(folder)
    }

    /// The file that `path` leads to, under that name. A submodule that is not at hand stands in
    /// for all that it holds.
    pub fn file(&self, path: &str) -> Option<Arc<File>> {
        remembered(&self.opened, path, || {
            Some(Arc::new(match self.find(path) {
                Found::File(real) => File::new(path, self.name(path), self.repository.read(&real)),
                Found::Submodule(real) => match self.repository.kind(&real)? {
                    Kind::Submodule(commit) => File::submodule(&real, self.name(&real), &commit),
                    _ => return None,
                },
                Found::Folder(_) | Found::Nothing | Found::Astray => return None,
            }))
        })
    }

    /// What the folder that `path` leads to holds; nothing if it leads to none.
    pub fn list(&self, path: &str) -> Result<Vec<Entry>, String> {
        remembered(&self.listed, path, || match self.find(path) {
            Found::Folder(real) => self.repository.list(&real),
            Found::Submodule(real) => Err(format!("the submodule {real} is not checked out")),
            _ => Ok(Vec::new()),
        })
    }

    /// All but the folders in `folder` and below, each named from there, in the order of Go's
    /// `filepath.Walk`. Like that, it enters no link that it meets.
    pub fn walk(&self, folder: &str) -> Result<Vec<Entry>, String> {
        let (mut found, mut pending) = (Vec::new(), self.list(folder)?);
        pending.reverse();
        while let Some(entry) = pending.pop() {
            if entry.kind != Kind::Folder {
                found.push(entry);
                continue;
            }
            let inner = self.list(&RepoPath::join([folder, &entry.name]))?;
            pending.extend(inner.into_iter().rev().map(|Entry { name, kind }| Entry {
                name: format!("{}/{name}", entry.name),
                kind,
            }));
        }
        Ok(found)
    }

    /// The files of [`walk`](Self::walk).
    pub fn files(&self, folder: &str) -> Result<Vec<Arc<File>>, String> {
        let file = |entry: Entry| self.file(&RepoPath::join([folder, &entry.name]));
        Ok(self.walk(folder)?.into_iter().filter_map(file).collect())
    }

    /// The first link that leaves the repository. With one, Argo CD reads nothing from it at all
    /// (`CheckOutOfBoundsSymlinks`).
    pub fn escaping_link(&self) -> Option<String> {
        let mut links = self.repository.links().into_iter();
        let (path, _) = links.find(|(path, target)| {
            target.starts_with('/') || RepoPath::resolve(RepoPath::parent(path), target).is_none()
        })?;
        Some(path)
    }

    /// Every file that has been asked for, in order of path.
    pub fn opened_files(&self) -> Vec<Arc<File>> {
        let mut files = Vec::from_iter(locked(&self.opened).values().flatten().cloned());
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remembered<T: Clone>(
    known: &Mutex<HashMap<String, T>>,
    path: &str,
    find: impl FnOnce() -> T,
) -> T {
    locked(known)
        .entry(path.into())
        .or_insert_with(find)
        .clone()
}
