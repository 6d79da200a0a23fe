//! The repository that is imported. Nothing here writes.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use argosmith_argocd::object::{APPLICATION_SET, argocd_kind};
use argosmith_argocd::{
    Application, Checkout, Deployment, File, Found, Instance, Object, Overlay, Reader,
    Repositories, Repository, Source, Via, read,
};
use argosmith_model::{RepoPath, Value, object};

use super::contents::Predictor;
use crate::commands::import::note::Note;
use crate::repository::committable;
use crate::workspace::checkout::repository_id;

/// The URL of a source that stands for a folder which a person applies.
const BY_HAND: &str = ".";

/// A repository on disk, at whatever revision its Applications name.
pub struct Repo {
    pub checkout: Checkout,
    on_disk: Arc<dyn Repository>,
    /// The ids of the URLs under which Applications know it.
    ids: BTreeSet<String>,
}

impl Repositories for Repo {
    fn find(&self, _: &Instance, url: &str, _: &str) -> Option<&Checkout> {
        (url == BY_HAND || self.is_at(url)).then_some(&self.checkout)
    }
}

impl Repo {
    pub fn open(root: &Path) -> Result<Repo> {
        let on_disk = committable(root)?;
        Ok(Repo {
            checkout: Checkout::new(on_disk.clone()),
            on_disk,
            ids: BTreeSet::new(),
        })
    }

    /// Adds files in place of the last ones that were added, without touching the disk.
    pub fn pretend(&mut self, files: impl Iterator<Item = (String, String)>) {
        let mut overlay = Overlay::over(self.on_disk.clone());
        files.for_each(|(path, text)| overlay.insert(path, &*text));
        self.checkout = Checkout::new(Arc::new(overlay));
    }

    pub fn add_url(&mut self, url: &str) {
        self.ids.insert(repository_id(url));
    }

    /// Whether `url` is this repository's.
    pub fn is_at(&self, url: &str) -> bool {
        self.ids.contains(&repository_id(url))
    }

    pub fn has(&self, file: &str) -> bool {
        matches!(self.checkout.find(file), Found::File(_))
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        matches!(self.checkout.find(folder), Found::Folder(_))
    }

    /// The files at any depth under `folder`, in order.
    pub fn under(&self, folder: &str) -> Vec<String> {
        let entries = self.checkout.walk(folder).unwrap_or_default();
        let paths = entries.iter().map(|it| RepoPath::join([folder, &it.name]));
        paths.filter(|path| self.has(path)).collect()
    }

    /// The sources of an Application, read.
    pub fn sources(&self, application: &Value) -> Vec<Source> {
        let mut application = Application::new(Arc::default(), application.clone(), Via::Bootstrap);
        Reader::new(self, None).read_sources([&mut application]);
        application.sources
    }

    /// One source on its own, read.
    pub fn source(&self, source: &Value) -> Source {
        let application = object! { "spec": object! { "source": source } };
        self.sources(&application).pop().unwrap_or_default()
    }

    /// What `kubectl apply --kustomize` would read of a folder.
    pub fn kustomized(&self, folder: &str) -> Source {
        let source = object! { "repoURL": BY_HAND, "path": folder, "kustomize": object! {} };
        let application = object! { "spec": object! { "sources": [source] } };
        self.sources(&application).pop().unwrap_or_default()
    }

    /// `top`, which is an Application or a set, and all that it leads to.
    pub fn follow(&self, top: &Value) -> Deployment {
        let mut roots = Deployment::default();
        match argocd_kind(top) {
            Some(APPLICATION_SET) => roots.objects.push(by_hand(top)),
            _ => (roots.applications).push(Application::new(
                Arc::default(),
                top.clone(),
                Via::Bootstrap,
            )),
        }
        read(roots, self, Some(&Predictor))
    }

    /// All that `set` generates, if all of it can be known without a cluster; or else nothing.
    pub fn generated_by(&self, set: &Value) -> Vec<Value> {
        let mut deployment = Deployment::default();
        Reader::new(self, None).expand(&mut deployment, by_hand(set));
        let is_whole = deployment.sets.iter().all(|set| set.unseen().is_none());
        let generated = deployment.applications.into_iter().filter(|_| is_whole);
        generated.map(|application| application.object).collect()
    }
}

fn by_hand(object: &Value) -> Object {
    Object {
        instance: Arc::default(),
        object: object.clone(),
        via: Via::Bootstrap,
        owner: Default::default(),
    }
}

/// Why a file cannot be read as YAML, if it cannot.
pub fn unreadable(file: &File) -> Option<Note> {
    let error = file.documents().err()?;
    Some(Note::new(
        file.line(error.line),
        format!("cannot be read: {error}"),
    ))
}

/// The documents of YAML that a string holds.
pub fn embedded(text: &Value) -> Result<Vec<Value>, Note> {
    argosmith_yaml::read_embedded(text).map_err(|error| {
        let cause = format!("the YAML in this string cannot be read: {error}");
        Note::new(text.origin.below(error.line), cause)
    })
}
