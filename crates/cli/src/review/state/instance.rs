//! One Argo CD, and everything that is reachable from its root Application.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use argosmith_argocd::Cluster;
use argosmith_model::Value;

use super::app::{App, Owner, objects_in, sources};
use super::clusters::Clusters;
use super::set::Set;
use super::sources::{Generated, Home};
use crate::review::snapshot::{Checkout, Document, Snapshot};

/// An AppProject.
pub struct Project {
    pub object: Value,
    pub owner: Owner,
}

/// One Argo CD.
pub struct Instance {
    /// The cluster that it runs on.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
    /// Every Application, the root too.
    pub apps: BTreeMap<String, App>,
    pub sets: BTreeMap<String, Set>,
    pub projects: BTreeMap<String, Project>,
    pub clusters: Clusters,
    /// The generated files that a person applies.
    pub(in crate::review) install: Vec<Rc<Document>>,
    /// The list of Secrets and their providers.
    pub(in crate::review) secrets: Option<Rc<Document>>,
    root: String,
}

impl Instance {
    pub(super) fn read(snapshot: &Snapshot, name: &str, bootstrap: &Rc<Document>) -> Option<Self> {
        let root = objects_in(bootstrap).find(|object| object["kind"] == "Application")?;
        let source = sources(root).first()?;
        let manifests = source["path"]
            .text()
            .strip_suffix(&format!("{name}/argocd"));
        let home = Home {
            checkout: Checkout {
                snapshot,
                manifests: manifests.unwrap_or("manifests/").into(),
            },
            source: source.clone(),
        };
        let applied = |folder| {
            snapshot
                .generated_under(&format!("{name}/{folder}/"))
                .map(|(_, file)| file.clone())
                .collect::<Vec<_>>()
        };
        let clusters = snapshot.generated(&format!("{name}/clusters.yaml"));
        let mut instance = Instance {
            name: name.into(),
            namespace: root["metadata"]["namespace"].text().into(),
            apps: BTreeMap::new(),
            sets: BTreeMap::new(),
            projects: BTreeMap::new(),
            clusters: Clusters::listed(&clusters.map(|file| file.value()).unwrap_or_default()),
            install: [applied("install"), applied("terraform")].concat(),
            secrets: snapshot.generated(&format!("{name}/secrets.yaml")).cloned(),
            root: root["metadata"]["name"].text().into(),
        };

        // A set waits until no written Application is left, since any may register a cluster.
        let mut apps = VecDeque::from([(root.clone(), Owner::Nobody)]);
        let mut sets = VecDeque::new();
        loop {
            while let Some((object, owner)) = apps.pop_front() {
                instance.add_app(&home, object, owner, &mut apps, &mut sets);
            }
            let Some((object, owner)) = sets.pop_front() else {
                break;
            };
            instance.add_set(&home, object, owner, &mut apps);
        }
        instance.clusters.name(name, &mut instance.apps);
        Some(instance)
    }

    /// The root Application.
    pub fn root(&self) -> &App {
        &self.apps[&self.root]
    }

    /// The Application that an owner stands for, if it is one and exists.
    pub fn parent(&self, owner: &Owner) -> Option<&App> {
        match owner {
            Owner::Root => Some(self.root()),
            Owner::App(name) => self.apps.get(name),
            Owner::Nobody | Owner::Set(_) => None,
        }
    }

    /// Whether what `owner` has in `other` may be here too, below a set that cannot be expanded.
    pub fn may_hide<'a>(&self, other: &'a Instance, mut owner: &'a Owner) -> bool {
        loop {
            owner = match owner {
                Owner::Set(name) => match self.sets.get(name) {
                    Some(set) => return set.unseen.is_some(),
                    None => &other.sets[name].owner,
                },
                Owner::App(name) if !self.apps.contains_key(name) => &other.apps[name].owner,
                _ => return false,
            }
        }
    }

    fn key(&self, object: &Value) -> String {
        let name = object["metadata"]["name"].text();
        match object["metadata"]["namespace"].as_str() {
            Some(namespace) if namespace != self.namespace => format!("{namespace}/{name}"),
            _ => name.into(),
        }
    }

    fn add_app(
        &mut self,
        home: &Home,
        object: Value,
        owner: Owner,
        apps: &mut Queue,
        sets: &mut Queue,
    ) {
        let name = self.key(&object);
        if self.apps.contains_key(&name) {
            return;
        }
        let inputs = home.inputs(&object);
        let app = App::new(name.clone(), object, owner, inputs);
        let parent = app.as_owner();
        // Rendered charts can be huge, and few hold anything of Argo CD's.
        let may_matter =
            |file: &&Rc<Document>| parent == Owner::Root || file.text.contains("argoproj.io/");
        for child in app
            .inputs
            .manifests
            .iter()
            .filter(may_matter)
            .flat_map(objects_in)
        {
            let (object, owner) = (child.clone(), parent.clone());
            match (
                child["apiVersion"].text().starts_with("argoproj.io/"),
                child["kind"].text(),
            ) {
                (true, "Application") => apps.push_back((object, owner)),
                (true, "ApplicationSet") => sets.push_back((object, owner)),
                (true, "AppProject") => {
                    self.projects
                        .insert(self.key(child), Project { object, owner });
                }
                _ => {
                    if let Some(cluster) = Cluster::from_secret(child) {
                        self.clusters.add(cluster, true);
                    }
                }
            }
        }
        self.apps.insert(name, app);
    }

    fn add_set(&mut self, home: &Home, object: Value, owner: Owner, apps: &mut Queue) {
        let name = self.key(&object);
        if self.sets.contains_key(&name) {
            return;
        }
        let around = Generated {
            home,
            clusters: &self.clusters.all,
        };
        let (set, generated) = Set::read(&self.name, &name, (object, owner), &around);
        apps.extend(
            generated
                .into_iter()
                .map(|app| (app, Owner::Set(name.clone()))),
        );
        self.sets.insert(name, set);
    }
}

type Queue = VecDeque<(Value, Owner)>;
