//! A list of files, alone or laid over a repository.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use argosmith_model::{RepoPath, Str};

use super::{Content, Entry, Kind, Repository};

/// Files that take the place of those in a repository below.
#[derive(Default)]
pub struct Overlay {
    below: Option<Arc<dyn Repository>>,
    /// `None` takes a file away.
    files: BTreeMap<String, Option<Stored>>,
}

/// What an [`Overlay`] has at a path.
pub enum Stored {
    /// A file.
    Content(Content),
    /// A file that is read only if somebody asks.
    Unread(Box<dyn Fn() -> io::Result<Content> + Send + Sync>),
    /// A symbolic link, with its target.
    Link(Str),
    /// A submodule whose files are not at hand, with its commit.
    Submodule(Str),
}

impl Stored {
    fn kind(&self) -> Kind {
        match self {
            Stored::Content(_) | Stored::Unread(_) => Kind::File,
            Stored::Link(target) => Kind::Link(target.clone()),
            Stored::Submodule(commit) => Kind::Submodule(commit.clone()),
        }
    }
}

impl<C: Into<Content>> From<C> for Stored {
    fn from(content: C) -> Stored {
        Stored::Content(content.into())
    }
}

impl Overlay {
    /// `below`, as yet unchanged.
    pub fn over(below: Arc<dyn Repository>) -> Overlay {
        Overlay {
            below: Some(below),
            files: BTreeMap::new(),
        }
    }

    /// Adds or replaces a file.
    pub fn insert(&mut self, path: String, file: impl Into<Stored>) {
        self.files.insert(path, Some(file.into()));
    }

    /// Takes a file away.
    pub fn remove(&mut self, path: String) {
        self.files.insert(path, None);
    }

    /// The overlay's own paths below `folder`, from there.
    fn below_folder(&self, folder: &str) -> impl Iterator<Item = (&str, Option<&Stored>)> {
        let start = RepoPath::prefix(folder);
        let files = self.files.range(start.clone()..);
        files.map_while(move |(path, file)| Some((path.strip_prefix(&start)?, file.as_ref())))
    }

    /// Git keeps no folder whose every file is taken away.
    fn keeps(&self, path: &str, kind: &Kind) -> bool {
        match kind {
            Kind::Folder if self.below_folder(path).next().is_some() => {
                !self.list(path).is_ok_and(|entries| entries.is_empty())
            }
            _ => !self.files.contains_key(path),
        }
    }
}

impl Repository for Overlay {
    fn kind(&self, path: &str) -> Option<Kind> {
        if let Some(Some(file)) = self.files.get(path) {
            return Some(file.kind());
        }
        if self.below_folder(path).any(|(_, file)| file.is_some()) {
            return Some(Kind::Folder);
        }
        let kind = self.below.as_ref()?.kind(path)?;
        self.keeps(path, &kind).then_some(kind)
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, String> {
        let mut kinds = BTreeMap::new();
        for (path, file) in self.below_folder(folder) {
            let Some(file) = file else { continue };
            let (name, kind) = match path.split_once('/') {
                Some((name, _)) => (name, Kind::Folder),
                None => (path, file.kind()),
            };
            kinds.insert(name.to_owned(), kind);
        }
        let below = self.below.as_ref().map(|below| below.list(folder));
        for Entry { name, kind } in below.transpose()?.unwrap_or_default() {
            if !kinds.contains_key(&name) && self.keeps(&RepoPath::join([folder, &name]), &kind) {
                kinds.insert(name, kind);
            }
        }
        Ok(Vec::from_iter(
            kinds.into_iter().map(|(name, kind)| Entry { name, kind }),
        ))
    }

    fn read(&self, path: &str) -> io::Result<Content> {
        match (self.files.get(path), &self.below) {
            (Some(Some(Stored::Content(content))), _) => Ok(content.clone()),
            (Some(Some(Stored::Unread(read))), _) => read(),
            (None, Some(below)) => below.read(path),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn links(&self) -> Vec<(String, Str)> {
        let links = self.below.iter().flat_map(|below| below.links());
        let own = self.files.iter().filter_map(|(path, file)| match file {
            Some(Stored::Link(target)) => Some((path.clone(), target.clone())),
            _ => None,
        });
        let links = links.filter(|(path, _)| !self.files.contains_key(path));
        own.chain(links).collect()
    }
}

impl<P: AsRef<str>, T: AsRef<str>> FromIterator<(P, T)> for Overlay {
    /// A repository of these paths and texts.
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Overlay {
        let mut overlay = Overlay::default();
        for (path, text) in files {
            overlay.insert(path.as_ref().into(), text.as_ref());
        }
        overlay
    }
}
