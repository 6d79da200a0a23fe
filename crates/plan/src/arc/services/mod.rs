//! What a cluster's pools share. Each part is an Application of its own, so that it belongs to no
//! one pool, and so that no pool waits for an operator or a volume that it can run without.

mod alerts;
mod dashboard;
pub(super) mod mirror;
mod monitoring;
mod namespaces;
mod node_pools;

use argosmith_argocd::Via;
use argosmith_model::apps::{Delivery, SyncPolicy};
use argosmith_model::{Origin, Owner, Value, object};

use crate::apps::{Draft, IGNORE_HEALTH, secret_retry};
use crate::clusters::PlannedCluster;
use crate::{Content, Plan, wave};

/// One such Application.
struct Service {
    /// Its name, at the value that asks for it.
    name: Value,
    namespace: Value,
    /// The fields that it takes from what it serves.
    delivery: Delivery,
    owner: Owner,
    /// Its objects, with the name of each file.
    files: Vec<(&'static str, Vec<Value>)>,
}

pub(super) fn lower(plan: &mut Plan) {
    let mut services = namespaces::services(plan);
    for cluster in plan.clusters.values() {
        let controller = plan.arc.controllers.get(&cluster.name);
        let own = [
            controller.and_then(|it| monitoring::service(plan, it)),
            controller.and_then(mirror::service),
            node_pools::service(cluster),
        ];
        services.extend(own.into_iter().flatten().map(|it| (cluster.clone(), it)));
    }
    for (cluster, service) in services {
        deploy(plan, &cluster, service);
    }
}

impl Service {
    /// One that the cluster declares, in the project of its controller.
    fn of_cluster(cluster: &PlannedCluster, name: Value, namespace: Value) -> Service {
        let project = cluster.cluster.arc.get().map(|arc| arc.project.clone());
        Service {
            name,
            namespace,
            delivery: Delivery {
                project: project.unwrap_or_default(),
                ..Delivery::default()
            },
            owner: cluster.owner.clone(),
            files: Vec::new(),
        }
    }

    fn with(mut self, file: &'static str, objects: Vec<Value>) -> Service {
        self.files
            .extend((!objects.is_empty()).then_some((file, objects)));
        self
    }
}

fn deploy(plan: &mut Plan, cluster: &PlannedCluster, service: Service) {
    let (instance, owner) = (&cluster.instance, &service.owner);
    let folder = cluster.rendered_path(service.name.text());
    for (file, objects) in service.files {
        plan.emit(
            format!("{folder}/{file}.yaml"),
            owner,
            Content::Yaml(objects),
        );
    }
    let source = object! { "repoURL": &instance.repo, "targetRevision": &instance.revision, "path": instance.repo_path(&folder) };
    let mut application = plan.application(Draft {
        name: Value::from(cluster.qualify(service.name.text())).at(service.name.origin),
        delivery: &service.delivery,
        // Its CRDs may come with a later app.
        sync: &SyncPolicy::default().retry(secret_retry(instance), Origin::NONE),
        cluster,
        namespace: service.namespace,
        sources: vec![source],
        wave: Some(wave::POOLS),
        via: Via::Root,
        owner,
    });
    let annotations = application.object.entry("metadata").entry("annotations");
    annotations.set(IGNORE_HEALTH, "true");
    plan.deployment.applications.push(application);
}

fn with_spec(api: &str, kind: &str, metadata: &Value, spec: Value) -> Value {
    object! { "apiVersion": api, "kind": kind, "metadata": metadata, "spec": spec }
}
