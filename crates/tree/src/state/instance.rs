//! One Argo CD of a snapshot, with its Applications, sets and projects by name.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use argosmith_argocd::object::PROJECT;
use argosmith_argocd::{Around, Cluster, Clusters, File, Object, Renderer, Via};
use argosmith_model::Value;

use super::app::App;
use super::set::SetState;
use crate::Snapshot;

/// One Argo CD.
pub struct InstanceState {
    /// The cluster that it runs on.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
    /// Every Application, the root too.
    pub apps: BTreeMap<String, App>,
    /// Its sets.
    pub sets: BTreeMap<String, SetState>,
    /// Its projects.
    pub projects: BTreeMap<String, Object>,
    /// The clusters that it knows.
    pub clusters: Clusters,
    /// The generated files that a person applies.
    pub(crate) install: Vec<Arc<File>>,
    /// The list of Secrets and their providers.
    pub(crate) secrets: Option<Arc<File>>,
    root: String,
}

/// Every Argo CD of a snapshot, by the name of its cluster.
pub fn instances(snapshot: &Snapshot) -> BTreeMap<String, InstanceState> {
    rendered_instances(snapshot, None)
}

/// The same, with the objects that `renderer` makes.
pub fn rendered_instances(
    snapshot: &Snapshot,
    renderer: Option<&dyn Renderer>,
) -> BTreeMap<String, InstanceState> {
    let (mut deployment, mut all) = (snapshot.rendered_by(renderer), BTreeMap::new());
    // Each root comes before all that it leads to.
    for application in std::mem::take(&mut deployment.applications) {
        let (instance, app) = (application.instance.clone(), App::new(application));
        let name = &instance.name;
        let applied = |folder| snapshot.generated_in(&format!("{name}/{folder}"));
        let state = all
            .entry(name.to_string())
            .or_insert_with(|| InstanceState {
                name: name.to_string(),
                namespace: instance.namespace.to_string(),
                apps: BTreeMap::new(),
                sets: BTreeMap::new(),
                projects: BTreeMap::new(),
                clusters: deployment.clusters[name].clone(),
                install: [applied("install"), applied("terraform")].concat(),
                secrets: snapshot.generated(&format!("{name}/secrets.yaml")),
                root: app.name.clone(),
            });
        state.apps.insert(app.name.clone(), app);
    }
    for project in deployment.objects_of(PROJECT) {
        if let Some(state) = all.get_mut(&*project.instance.name) {
            let name = project.instance.qualified_name(&project.object);
            state.projects.insert(name, project.clone());
        }
    }
    for set in &deployment.sets {
        let instance = &set.template.instance;
        if let Some(state) = all.get_mut(&*instance.name) {
            let around = Around::new(&deployment, instance, snapshot);
            let known = SetState::new(set, &around, &state.clusters, &snapshot.checkout);
            state
                .sets
                .insert(instance.qualified_name(&set.object), known);
        }
    }
    all.values_mut().for_each(InstanceState::name_clusters);
    all
}

impl InstanceState {
    /// The root Application.
    pub fn root(&self) -> &App {
        &self.apps[&self.root]
    }

    /// The Application that an owner stands for, if it is one and exists.
    pub fn parent(&self, owner: &Via) -> Option<&App> {
        match owner {
            Via::Root => Some(self.root()),
            Via::App(name) => self.apps.get(name.as_str()),
            Via::Bootstrap | Via::Set(_) => None,
        }
    }

    /// Whether what `owner` has in `other` may be here too, below a set that cannot be expanded.
    pub fn may_hide<'a>(&self, other: &'a InstanceState, mut owner: &'a Via) -> bool {
        loop {
            owner = match owner {
                Via::Set(name) => match self.sets.get(name.as_str()) {
                    Some(set) => return set.unseen.is_some(),
                    None => &other.sets[name.as_str()].via,
                },
                Via::App(name) if !self.apps.contains_key(name.as_str()) => {
                    &other.apps[name.as_str()].via
                }
                _ => return false,
            }
        }
    }

    /// Whether a destination is registered from this repository.
    pub(crate) fn registers(&self, destination: &Value) -> bool {
        let cluster = self.clusters.find(destination);
        cluster.is_some_and(|cluster| cluster.is_by_repository)
    }

    /// A destination's cluster, as far as it is known.
    pub(crate) fn cluster(&self, destination: &Value) -> Cluster {
        match self.clusters.find(destination) {
            Some(known) => known.argocd.clone(),
            None => Cluster {
                name: destination["name"].text().into(),
                server: destination["server"].text().into(),
                ..Cluster::default()
            },
        }
    }

    /// Argo CD may know a cluster by another name than the fleet's, which generated folders bear.
    fn name_clusters(&mut self) {
        let known_as = |app: &App| match app.application.cluster.as_str() {
            "" => {
                let destination = app.destination();
                destination["name"]
                    .clone()
                    .or(&destination["server"])
                    .text()
                    .to_owned()
            }
            name => name.to_owned(),
        };
        let mut by_folder = HashMap::new();
        for app in self.apps.values() {
            let file = app.inputs.values.last().or(app.inputs.manifests.first());
            let parts: Vec<&str> = file.iter().flat_map(|file| file.name.split('/')).collect();
            if let ["manifests", _, "values" | "rendered", cluster, _, ..] = parts[..] {
                by_folder.insert(known_as(app), cluster.to_owned());
            }
        }
        for app in self.apps.values_mut() {
            let name = known_as(app);
            app.cluster = by_folder.get(&name).cloned().unwrap_or(name);
        }
    }
}
