//! How Argo CD follows a root: through the folders that it syncs and the sets that it creates.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use argosmith_model::{RepoPath, Value};

use crate::object::{APPLICATION, APPLICATION_SET, argocd_kind};
use crate::repository::{Checkout, Kind};
use crate::source::Sources;
use crate::{
    Application, Cluster, Clusters, Deployment, Instance, Object, Rendering, Set, Source,
    Surroundings, Unseen, Via, expand,
};

/// The repositories that are at hand.
pub trait Repositories {
    /// What `instance` would find in the repository `url` at `revision`, if that is known.
    fn find(&self, instance: &Instance, url: &str, revision: &str) -> Option<&Checkout>;
}

/// One checkout is that of the repository and revision which each Argo CD follows.
impl Repositories for Checkout {
    fn find(&self, instance: &Instance, url: &str, revision: &str) -> Option<&Checkout> {
        instance.follows(url, revision).then_some(self)
    }
}

/// Turns the sources of Helm and Kustomize into objects.
pub trait Renderer {
    /// An answer for each job, in their order; none for one that it leaves alone. No job depends
    /// on another.
    fn render(&self, jobs: &[Job<'_>]) -> Vec<Option<Rendering>>;
}

/// One source to render.
pub struct Job<'a> {
    /// Its Application.
    pub application: &'a Application,
    /// The source, with the files that its tool would read.
    pub source: &'a Source,
}

/// Follows the Applications and sets that `roots` holds, and adds all that they sync or generate.
pub fn read(
    mut roots: Deployment,
    repositories: &dyn Repositories,
    renderer: Option<&dyn Renderer>,
) -> Deployment {
    Reader::new(repositories, renderer).follow(&mut roots);
    roots
}

/// The steps of [`read`], for a caller that knows its Applications without following a root.
pub struct Reader<'a> {
    repositories: &'a dyn Repositories,
    renderer: Option<&'a dyn Renderer>,
    sources: Sources,
}

impl<'a> Reader<'a> {
    /// A reader that has read nothing yet.
    pub fn new(repositories: &'a dyn Repositories, renderer: Option<&'a dyn Renderer>) -> Self {
        Reader {
            repositories,
            renderer,
            sources: Sources::default(),
        }
    }

    /// Reads the sources of each Application, and has those that need a tool rendered.
    pub fn read_sources<'b>(
        &mut self,
        applications: impl IntoIterator<Item = &'b mut Application>,
    ) {
        let mut applications = Vec::from_iter(applications);
        for application in &mut applications {
            let at_hand = |source: &Value| {
                let (url, revision) = (source["repoURL"].text(), source["targetRevision"].text());
                self.repositories.find(&application.instance, url, revision)
            };
            let name = || application.qualified_name().replace('/', "_");
            application.sources = self.sources.read(&application.object, &name, &at_hand);
        }
        let Some(renderer) = self.renderer else {
            return;
        };
        let (mut places, mut jobs) = (Vec::new(), Vec::new());
        for (at, application) in applications.iter().enumerate() {
            for (index, source) in application.sources.iter().enumerate() {
                if matches!(source.unseen(), Some(Unseen::NotRendered(_))) {
                    places.push((at, index));
                    jobs.push(Job {
                        application,
                        source,
                    });
                }
            }
        }
        for ((at, index), rendering) in places.into_iter().zip(renderer.render(&jobs)) {
            applications[at].sources[index].rendering = rendering;
        }
    }

    /// Runs the generators of `set`, and adds it and its Applications, as yet unread.
    pub fn expand(&self, deployment: &mut Deployment, set: Object) {
        let around = Around::new(deployment, &set.instance, self.repositories);
        let expansion = expand(&set.object, &around);
        let via = Via::Set(set.instance.qualified_name(&set.object).into());
        let generated = |object: Value| placed(deployment, &set, object, via.clone());
        let template = generated(set.object["spec"]["template"].clone());
        let applications = Vec::from_iter(expansion.applications.into_iter().map(generated));
        deployment.applications.extend(applications);
        deployment.sets.push(Set {
            object: set.object.clone(),
            via: set.via.clone(),
            template,
            problems: expansion.problems,
        });
        deployment.objects.push(set);
    }

    fn follow(&mut self, deployment: &mut Deployment) {
        let is_set = |one: &mut Object| argocd_kind(&one.object) == Some(APPLICATION_SET);
        let mut sets = VecDeque::from_iter(deployment.objects.extract_if(.., is_set));
        let (mut met, mut done) = (HashSet::new(), 0);
        let mut is_new = |instance: &Instance, object: &Value| {
            let kind = object["kind"].text().to_owned();
            met.insert((instance.name.clone(), kind, instance.qualified_name(object)))
        };
        loop {
            let mut fresh = deployment.applications.split_off(done);
            fresh.retain(|one| is_new(&one.instance, &one.object));
            // A set waits until no written Application is left, since any may register a cluster.
            if fresh.is_empty() {
                match sets.pop_front() {
                    Some(set) => self.expand(deployment, set),
                    None => break,
                }
                continue;
            }
            self.read_sources(&mut fresh);
            let children = Vec::from_iter(fresh.iter().flat_map(children));
            deployment.applications.append(&mut fresh);
            done = deployment.applications.len();
            for child in children {
                let cluster = Cluster::from_secret(&child.object);
                match argocd_kind(&child.object) {
                    Some(APPLICATION) => {
                        let (object, via) = (child.object.clone(), child.via.clone());
                        let application = placed(deployment, &child, object, via);
                        deployment.applications.push(application);
                    }
                    _ if !is_new(&child.instance, &child.object) => {}
                    Some(APPLICATION_SET) => sets.push_back(child),
                    _ => {
                        let own = &child.instance.name;
                        if let Some((known, cluster)) =
                            deployment.clusters.get_mut(own).zip(cluster)
                        {
                            known.register(own, cluster, true);
                        }
                        deployment.objects.push(child);
                    }
                }
            }
        }
        // A cluster's Secret may have come after the Applications that deploy to it.
        for at in 0..done {
            let application = &deployment.applications[at];
            if let Some(cluster) =
                deployment.destination(&application.instance, &application.object)
            {
                deployment.applications[at].cluster = cluster.name.clone();
            }
        }
        let unseen = (deployment.sets.iter_mut()).filter(|set| set.unseen().is_some());
        Reader::new(self.repositories, None).read_sources(unseen.map(|set| &mut set.template));
    }
}

/// An Application that comes from `holder`.
fn placed(deployment: &Deployment, holder: &Object, object: Value, via: Via) -> Application {
    let cluster = deployment.destination(&holder.instance, &object);
    Application {
        cluster: cluster.map(|it| it.name.clone()).unwrap_or_default(),
        owner: holder.owner.clone(),
        ..Application::new(holder.instance.clone(), object, via)
    }
}

/// The Applications, sets, projects and cluster Secrets among the objects of `parent`.
fn children(parent: &Application) -> Vec<Object> {
    let (mut children, mut places) = (Vec::<Object>::new(), HashMap::new());
    let via = parent.as_parent();
    for source in &parent.sources {
        // Rendered charts can be huge, and few hold anything of Argo CD's.
        let files = (source.manifests().iter())
            .filter(|one| via == Via::Root || one.file.mentions("argoproj.io/"));
        let objects = files
            .flat_map(|file| file.objects())
            .chain(source.rendered());
        let matters = |it: &&Value| argocd_kind(it).is_some() || Cluster::from_secret(it).is_some();
        for object in objects.filter(matters) {
            let (key, mut object) = (parent.key(object), object.clone());
            if object["metadata"]["namespace"].text().is_empty() && !key.namespace.is_empty() {
                object.entry("metadata").set("namespace", &key.namespace);
            }
            let child = Object {
                instance: Arc::clone(&parent.instance),
                object,
                via: via.clone(),
                owner: parent.owner.clone(),
            };
            // Of two with one key, Argo CD takes the later (`DeduplicateTargetObjects`).
            let at = *places.entry(key).or_insert(children.len());
            match children.get_mut(at) {
                Some(earlier) => *earlier = child,
                None => children.push(child),
            }
        }
    }
    children
}

/// What the generators of one Argo CD can be seen to read.
pub struct Around<'a> {
    instance: &'a Instance,
    clusters: Option<&'a Clusters>,
    repositories: &'a dyn Repositories,
}

impl<'a> Around<'a> {
    /// The surroundings of the sets of `instance`.
    pub fn new(
        deployment: &'a Deployment,
        instance: &'a Instance,
        repositories: &'a dyn Repositories,
    ) -> Self {
        Around {
            instance,
            clusters: deployment.clusters.get(&instance.name),
            repositories,
        }
    }

    fn checkout(&self, git: &Value) -> Option<&Checkout> {
        let (url, revision) = (git["repoURL"].text(), git["revision"].text());
        self.repositories.find(self.instance, url, revision)
    }
}

impl Surroundings for Around<'_> {
    fn clusters(&self) -> Option<&[Cluster]> {
        self.clusters?.registered()
    }

    fn shares_parameters_with_values(&self) -> bool {
        self.instance.is_at_least(3, 5)
    }

    fn files(&self, git: &Value, folder: &str) -> Option<Vec<String>> {
        let (checkout, folder) = (self.checkout(git)?, RepoPath::join([folder]));
        // Neither Git's list of files nor a walk enters a link.
        if checkout.repository().kind(&folder) != Some(Kind::Folder) {
            return checkout.list(&folder).ok().map(|_| Vec::new());
        }
        let path = |entry: crate::Entry| match entry.kind {
            Kind::Submodule(_) => None,
            _ => Some(RepoPath::join([folder.as_str(), &entry.name])),
        };
        checkout.walk(&folder).ok()?.into_iter().map(path).collect()
    }

    fn read(&self, git: &Value, path: &str) -> Result<String, String> {
        let file = self.checkout(git).and_then(|checkout| checkout.file(path));
        let file = file.ok_or("there is no such file")?;
        file.text().map(String::from).map_err(ToString::to_string)
    }
}
