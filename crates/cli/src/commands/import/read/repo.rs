//! The repository that is imported. Nothing here writes.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use argosmith_argocd::object::{APPLICATION_SET, argocd_kind};
use argosmith_argocd::{
    Application, Checkout, Deployment, File, Found, Instance, Job, Object, Overlay, Reader,
    Renderer, Rendering, Repositories, Repository, Source, Via, read,
};
use argosmith_model::{RepoPath, Value, object};

use super::contents::{Contents, Predictor};
use super::free_name;
use super::site::Site;
use crate::commands::import::note::Note;
use crate::repository::committable;
use crate::repository::render::{Capabilities, Context, ToolRenderer};
use crate::workspace::checkout::repository_id;

/// The URL of a source that stands for a folder which a person applies.
const BY_HAND: &str = ".";

/// A repository on disk.
pub struct Repo {
    pub checkout: Checkout,
    on_disk: Arc<dyn Repository>,
    /// The ids of the URLs under which Applications know it.
    ids: BTreeSet<String>,
    /// The revisions that its files are taken for; any, while there is none.
    revisions: Vec<String>,
    /// How to run Helm and Kustomize; none if they are not to run.
    pub tools: Option<Context>,
}

impl Repositories for Repo {
    fn find(&self, _: &Instance, url: &str, revision: &str) -> Option<&Checkout> {
        (url == BY_HAND || self.is_at(url) && self.has_revision(revision)).then_some(&self.checkout)
    }
}

/// Runs the tools for one Argo CD.
struct Tools<'a>(&'a Repo, &'a Site);

impl Renderer for Tools<'_> {
    fn render(&self, jobs: &[Job<'_>]) -> Vec<Option<Rendering>> {
        let settings = self.1.settings.keys.clone().non_empty();
        self.0
            .run_tools(jobs, Some(settings).filter(|it| !it.is_null()))
    }
}

impl Repo {
    pub fn open(root: &Path) -> Result<Repo> {
        let on_disk = committable(root)?;
        Ok(Repo {
            checkout: Checkout::new(on_disk.clone()),
            on_disk,
            ids: BTreeSet::new(),
            revisions: Vec::new(),
            tools: None,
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

    pub fn add_revision(&mut self, revision: &str) {
        self.revisions.push(revision.to_owned());
    }

    /// Whether its files are taken for those of `revision`.
    pub fn has_revision(&self, revision: &str) -> bool {
        self.revisions.is_empty() || self.revisions.iter().any(|it| is_alike(it, revision))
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

    /// What each source of an Application syncs.
    pub fn contents(&self, application: &Value) -> Vec<Contents> {
        let mut application = Application::new(Arc::default(), application.clone(), Via::Bootstrap);
        Reader::new(self, Some(&Predictor(self))).read_sources([&mut application]);
        application.sources.iter().map(Contents::of).collect()
    }

    /// What the chart in `folder` gives when it is installed with its own values.
    pub fn installed(&self, folder: &str) -> Vec<Contents> {
        self.contents(&object! {
            "metadata": object! { "name": free_name(RepoPath::name(folder), |_| false) },
            "spec": object! {
                "source": object! { "repoURL": BY_HAND, "path": folder },
                "destination": object! { "namespace": "argocd" },
            },
        })
    }

    /// Applications of `site`, with all that the tools make of their sources.
    pub fn render(&self, site: &Site, applications: &[&Value]) -> Vec<Application> {
        let instance = Arc::new(Instance {
            namespace: site.namespace.as_str().into(),
            ..Instance::default()
        });
        let new = |it: &&Value| Application::new(instance.clone(), (*it).clone(), Via::Root);
        let mut applications = Vec::from_iter(applications.iter().map(new));
        Reader::new(self, Some(&Tools(self, site))).read_sources(&mut applications);
        applications
    }

    /// Renders `jobs` so that two renderings of one are equal. `settings` is argocd-cm's data.
    pub fn run_tools(&self, jobs: &[Job<'_>], settings: Option<Value>) -> Vec<Option<Rendering>> {
        let capabilities = |_: &Application| Capabilities {
            settings: settings.clone(),
            ..Capabilities::default()
        };
        let Some(context) = &self.tools else {
            return vec![None; jobs.len()];
        };
        match ToolRenderer::new(context, &self.checkout, &capabilities) {
            Ok(tools) => tools.render_steadily(jobs),
            Err(error) => vec![Some(Rendering::Unavailable(format!("{error:#}"))); jobs.len()],
        }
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
        read(roots, self, Some(&Predictor(self)))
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

/// Whether `revision` is another name of `known`.
pub fn is_alike(known: &str, revision: &str) -> bool {
    let instance = Instance {
        repo: BY_HAND.into(),
        revision: known.into(),
        ..Instance::default()
    };
    instance.follows(BY_HAND, revision)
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
