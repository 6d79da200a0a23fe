//! One version of a fleet's repository, and where its roots are.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use argosmith_argocd::object::{APPLICATION, argocd_kind};
use argosmith_argocd::{
    Application, Checkout, Cluster, Clusters, Deployment, File, Instance, Manifest, Overlay,
    Renderer, Repositories, Repository, Via, read, sources,
};
use argosmith_model::{Origin, RepoPath, Str, Value};

use crate::{Tree, claimed_paths};

type Lazy<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

/// One version of the repository that holds a fleet.
pub struct Snapshot {
    /// Its files. Those of `manifests/` are named from the workspace, and others from the top.
    pub checkout: Checkout,
    manifests: String,
    default_branch: Lazy<Option<String>>,
    only: Option<HashSet<String>>,
    plain: Option<Plain>,
}

/// Says whether a URL and a revision stand for the repository's own files.
pub type IsOwn = Arc<dyn Fn(&str, &str) -> bool + Send + Sync>;

/// What stands in for `manifests/` in a repository that no config has written.
struct Plain {
    roots: Deployment,
    is_own: IsOwn,
}

impl Repositories for Snapshot {
    fn find(&self, instance: &Instance, url: &str, revision: &str) -> Option<&Checkout> {
        let is_own = match &self.plain {
            Some(plain) => (plain.is_own)(url, revision),
            None => instance.follows(url, revision),
        };
        is_own.then_some(&self.checkout)
    }
}

impl Snapshot {
    /// `repository`, in whose folder `workspace` the fleet is.
    pub fn of(repository: Arc<dyn Repository>, workspace: &str) -> Snapshot {
        let manifests = RepoPath::join([workspace, "manifests"]);
        let start = RepoPath::prefix(&manifests);
        let naming = move |path: &str| match path.strip_prefix(&start) {
            Some(inside) => format!("manifests/{inside}"),
            None => path.into(),
        };
        Snapshot {
            checkout: Checkout::new(repository).naming(naming),
            manifests,
            default_branch: Lazy::new(Box::new(|| None)),
            only: None,
            plain: None,
        }
    }

    /// A repository of plain YAML. In `roots`, each Argo CD has its clusters, and its root comes
    /// before its other Applications.
    pub fn plain(repository: Arc<dyn Repository>, roots: Deployment, is_own: IsOwn) -> Snapshot {
        Snapshot {
            plain: Some(Plain { roots, is_own }),
            ..Snapshot::of(repository, ".")
        }
    }

    /// The same, once these files of `manifests/` are written, or removed if they have no text.
    pub fn changed<'a>(
        repository: Arc<dyn Repository>,
        workspace: &str,
        files: impl Iterator<Item = (&'a str, Option<&'a str>)>,
    ) -> Snapshot {
        let mut overlay = Overlay::over(repository);
        for (path, text) in files {
            let path = RepoPath::join([workspace, "manifests", path]);
            match text {
                Some(text) => overlay.insert(path, text),
                None => overlay.remove(path),
            }
        }
        Snapshot::of(Arc::new(overlay), workspace)
    }

    /// The same, once `generate` has written `tree`. The user's own files in `manifests/` stay.
    pub fn generating(repository: Arc<dyn Repository>, workspace: &str, tree: Tree) -> Snapshot {
        let before = Snapshot::of(repository.clone(), workspace);
        let is_orphaned = |path: &&str| {
            let is_ours = |text: &str| claimed_paths(text).any(|claimed| claimed == *path);
            !tree.contains_key(*path)
                && (before.generated(path)).is_some_and(|file| file.text().is_ok_and(is_ours))
        };
        let present = before.checkout.walk(&before.manifests).unwrap_or_default();
        let orphans = present.iter().map(|entry| &*entry.name).filter(is_orphaned);
        let written = tree.iter().map(|(path, text)| (&**path, Some(&**text)));
        let files = orphans.map(|path| (path, None)).chain(written);
        Snapshot::changed(repository, workspace, files)
    }

    /// With a way to learn the branch that `HEAD` stands for.
    pub fn with_default_branch(
        self,
        ask: impl FnOnce() -> Option<String> + Send + 'static,
    ) -> Self {
        let default_branch = Lazy::new(Box::new(ask));
        Snapshot {
            default_branch,
            ..self
        }
    }

    /// With only the Argo CDs on these clusters.
    pub fn only(self, clusters: HashSet<String>) -> Snapshot {
        let only = Some(clusters);
        Snapshot { only, ..self }
    }

    /// The file at `path` under `manifests/`.
    pub fn generated(&self, path: &str) -> Option<Arc<File>> {
        let path = RepoPath::join([&*self.manifests, path]);
        self.plain.is_none().then(|| self.checkout.file(&path))?
    }

    /// The files in `folder` under `manifests/`.
    pub(crate) fn generated_in(&self, folder: &str) -> Vec<Arc<File>> {
        let folder = RepoPath::join([&*self.manifests, folder]);
        match self.plain {
            Some(_) => Vec::new(),
            None => self.checkout.files(&folder).unwrap_or_default(),
        }
    }

    /// All that the root of each Argo CD leads to.
    pub fn deployment(&self) -> Deployment {
        self.rendered_by(None)
    }

    /// The same, with the objects that `renderer` makes.
    pub fn rendered_by(&self, renderer: Option<&dyn Renderer>) -> Deployment {
        if let Some(plain) = &self.plain {
            return read(plain.roots.clone(), self, renderer);
        }
        let mut roots = Deployment::default();
        for entry in self.checkout.list(&self.manifests).unwrap_or_default() {
            let is_wanted = (self.only.as_ref()).is_none_or(|only| only.contains(&entry.name));
            if let Some(root) = is_wanted.then(|| self.root(&entry.name)).flatten() {
                let name = root.instance.name.clone();
                roots.clusters.insert(name.clone(), self.clusters(name));
                roots.applications.push(root);
            }
        }
        read(roots, self, renderer)
    }

    fn root(&self, name: &str) -> Option<Application> {
        let bootstrap = self.generated(&format!("{name}/bootstrap.yaml"))?;
        let bootstrap = Manifest::new(bootstrap, Origin::NONE);
        let root = (bootstrap.objects().iter()).find(|it| argocd_kind(it) == Some(APPLICATION))?;
        let source = sources(root).first()?;
        let follows_head = matches!(source["targetRevision"].text(), "" | "HEAD");
        let default_branch = follows_head.then(|| self.default_branch.as_deref());
        let instance = Instance {
            name: name.into(),
            namespace: root["metadata"]["namespace"].text().into(),
            repo: source["repoURL"].clone(),
            revision: source["targetRevision"].clone(),
            default_branch: default_branch.flatten().map(Str::from),
            ..Instance::default()
        };
        Some(Application::new(
            instance.into(),
            root.clone(),
            Via::Bootstrap,
        ))
    }

    /// Argo CD's own cluster and those of `clusters.yaml`, whose Secrets are not among the manifests.
    fn clusters(&self, name: Str) -> Clusters {
        let mut clusters = Clusters::default();
        clusters.register(&name, Cluster::local(), false);
        let list = self.generated(&format!("{name}/clusters.yaml"));
        for entry in list.map_or(Value::NULL, |file| file.value())["clusters"].items() {
            let mut labels = entry["labels"].clone();
            labels.set("argocd.argoproj.io/secret-type", "cluster");
            let cluster = Cluster {
                name: entry["name"].text().into(),
                server: entry["server"].text().into(),
                labels,
                annotations: entry["annotations"].clone(),
                ..Cluster::default()
            };
            clusters.register(&name, cluster, entry["provider"] != "elsewhere");
        }
        clusters
    }
}
