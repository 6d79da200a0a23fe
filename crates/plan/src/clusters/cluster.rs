//! Which Argo CD deploys to each cluster, and which environments it is in.

use std::sync::Arc;

use argosmith_argocd::IN_CLUSTER_SERVER;
use argosmith_model::apps::{Cluster, Destination, Environment, Partial, Project};
use argosmith_model::{
    Declared, Field, Kind, LabelKey, LabelValue, Map, Owner, Str, Value, object,
};

use super::PlannedInstance;
use crate::Plan;

/// A cluster, with what it refers to looked up.
pub struct PlannedCluster {
    /// Its name.
    pub name: Str,
    /// What was declared.
    pub cluster: Cluster,
    /// By whom.
    pub owner: Owner,
    /// The Argo CD that deploys to it.
    pub instance: Arc<PlannedInstance>,
    /// Its environments, from root to leaf.
    pub environments: Vec<Environment>,
    /// Its labels, with those of its environments.
    pub labels: Field<Map<LabelKey, LabelValue>>,
    /// The settings of its default project.
    pub project: Project,
    /// The name of that project.
    pub project_name: Value,
}

impl PlannedCluster {
    /// Whether its Argo CD runs on it.
    pub fn is_local(&self) -> bool {
        self.instance.name == self.name
    }

    /// What something called `name` on this cluster is called in Argo CD.
    pub fn qualify(&self, name: &str) -> Str {
        if self.is_local() {
            name.into()
        } else {
            format!("{}-{name}", self.name).into()
        }
    }

    /// Its name in Argo CD.
    pub fn argocd_name(&self) -> Value {
        let default = if self.is_local() {
            "in-cluster".into()
        } else {
            self.cluster.name.value()
        };
        self.cluster.argocd_name.value().or(default)
    }

    /// Its address in Argo CD, which drops a closing `/`; null if only another tool knows it.
    pub fn server(&self) -> Value {
        if self.is_local() {
            return IN_CLUSTER_SERVER.into();
        }
        let server = &self.cluster.server;
        Value::from(server.get().map(|url| url.trim_end_matches('/'))).at(server.origin())
    }

    /// An Application's or a project's destination.
    pub fn destination(&self, namespace: impl Into<Value>) -> Value {
        let wanted = self.cluster.destination_by.get();
        let by_server = wanted.map_or(self.is_local(), |wanted| *wanted == Destination::Server);
        let server = if by_server {
            self.server()
        } else {
            Value::NULL
        };
        object! {
            "name": server.is_null().then(|| self.argocd_name()),
            "server": server,
            "namespace": namespace.into(),
        }
    }

    /// The path under `manifests/` of the Helm values of `name` on this cluster.
    pub fn values_path(&self, name: &str) -> String {
        format!("{}/values/{}/{name}.yaml", self.instance.name, self.name)
    }

    /// The folder under `manifests/` of the plain manifests of `name` on this cluster.
    pub fn rendered_path(&self, name: &str) -> String {
        format!("{}/rendered/{}/{name}", self.instance.name, self.name)
    }
}

pub(crate) fn lower(plan: &mut Plan) {
    let fleet = plan.fleet.clone();
    for declared in fleet.all::<Cluster>() {
        let name = Str::from(declared.name.text());
        let environments = environments(plan, &declared.value);
        let labels = layered(
            declared,
            &environments,
            |cluster| &cluster.labels,
            |environment| &environment.labels,
        );
        let project = layered(
            declared,
            &environments,
            |cluster| &cluster.project,
            |environment| &environment.project,
        );
        let project = project
            .get()
            .map_or_else(Project::default, |Partial(project)| project.clone());
        let cluster = PlannedCluster {
            name: name.clone(),
            cluster: declared.value.clone(),
            owner: declared.owner.clone(),
            instance: instance(plan, declared),
            project_name: project_name(&project, declared, environments.last()),
            environments,
            labels,
            project,
        };
        plan.clusters.entry(name).or_insert(Arc::new(cluster));
    }
}

/// A field that clusters and environments both have: the prototype's, the environments', then its own.
fn layered<T: argosmith_model::Setting>(
    cluster: &Cluster,
    environments: &[Environment],
    of_cluster: impl Fn(&Cluster) -> &Field<T>,
    of_environment: impl Fn(&Environment) -> &Field<T>,
) -> Field<T> {
    let (prototype, own) = cluster.split();
    let layers = prototype
        .iter()
        .map(&of_cluster)
        .chain(environments.iter().map(of_environment))
        .chain([of_cluster(&own)]);
    layers.fold(Field::default(), |lower, upper| upper.over(&lower))
}

fn project_name(project: &Project, cluster: &Cluster, leaf: Option<&Environment>) -> Value {
    let base = leaf
        .filter(|_| project.per_environment.is(false))
        .map_or(&cluster.name, |environment| &environment.name);
    let default = format!("{}{}", project.name_prefix.text(), base.text());
    project
        .name
        .value()
        .or(Value::from(default).at(project.name_prefix.origin().or(base.origin())))
}

/// A cluster that has none gets a blank one, so that what runs on it is still checked.
fn instance(plan: &Plan, cluster: &Declared<Cluster>) -> Arc<PlannedInstance> {
    let found = [cluster.name.text(), cluster.managed_by.text()]
        .into_iter()
        .find_map(|name| plan.instances.get(name));
    found
        .cloned()
        .unwrap_or_else(|| Arc::new(PlannedInstance::new(cluster)))
}

fn environments(plan: &Plan, cluster: &Cluster) -> Vec<Environment> {
    let mut chain: Vec<Environment> = Vec::new();
    let mut next = cluster.environment.get();
    // Two environments of one name can make a cycle.
    while let Some(found) = next.and_then(|name| plan.fleet.get::<Environment>(name.name()))
        && chain
            .iter()
            .all(|seen| seen.name.text() != found.name.text())
    {
        chain.insert(0, found.value.clone());
        next = found.parent.get();
    }
    chain
}
