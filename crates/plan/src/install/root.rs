//! The root Application with `bootstrap.yaml`, and Argo CD's own Application.

use std::sync::Arc;

use argosmith_argocd::object::WAVE;
use argosmith_argocd::{Application, IN_CLUSTER_SERVER, Via};
use argosmith_model::apps::SyncPolicy;
use argosmith_model::install::Install;
use argosmith_model::{Origin, Patch, Value, object};

use crate::Plan;
use crate::apps::{root_retry, sync_policy, with_usual_retry};
use crate::clusters::PlannedInstance;

/// Argo CD is running already, so nothing needs to wait for its own Application.
const LAST_WAVE: &str = "100";

/// Returns the root.
pub(super) fn lower(plan: &mut Plan, instance: &Arc<PlannedInstance>) -> Value {
    let source = object! {
        "repoURL": &instance.repo,
        "targetRevision": &instance.revision,
        "path": instance.repo_path(&format!("{}/argocd", instance.name)),
        "directory": object! { "recurse": true },
    };
    let mut root = application(
        instance,
        instance.argocd.root_name.value().or("bootstrap"),
        vec![source],
        SyncPolicy::default().retry(root_retry(instance), Origin::NONE),
    );
    instance.argocd.root_patch.apply(&mut root);
    let namespace = (instance.install() != Install::External).then(|| namespace(instance));
    super::emit(
        plan,
        instance,
        "bootstrap.yaml",
        namespace.into_iter().chain([root.clone()]).collect(),
    );
    add(plan, instance, root.clone(), Via::Bootstrap);
    root
}

pub(super) fn namespace(instance: &PlannedInstance) -> Value {
    object! { "apiVersion": "v1", "kind": "Namespace", "metadata": object! { "name": &instance.namespace } }
}

/// Adopts the install, if the instance manages itself.
pub(super) fn own_application(
    plan: &mut Plan,
    instance: &Arc<PlannedInstance>,
    sources: Vec<Value>,
    patch: &Patch,
) {
    let Some(name) = instance.own_application() else {
        return;
    };
    let mut own = application(
        instance,
        Value::from(name).at(instance.argocd.app_name.origin()),
        sources,
        with_usual_retry(SyncPolicy::default(), instance),
    );
    own.entry("metadata")
        .set("annotations", Value::map([(WAVE, LAST_WAVE)]));
    patch.application.apply(&mut own);
    add(plan, instance, own, Via::Root);
}

/// It has no finalizer, so that deleting it by mistake does not take the fleet or Argo CD with it.
fn application(
    instance: &PlannedInstance,
    name: Value,
    mut sources: Vec<Value>,
    sync: SyncPolicy,
) -> Value {
    // A large set or CRD would outgrow the annotation in which client-side apply keeps a copy of it.
    let sync = sync.server_side_apply(true, Origin::NONE);
    object! {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": object! { "name": name, "namespace": &instance.namespace },
        "spec": object! {
            "project": instance.argocd.root_project.value().or("default"),
            "source": if sources.len() == 1 { sources.pop() } else { None },
            "sources": Value::from(sources).non_empty(),
            "destination": object! { "server": IN_CLUSTER_SERVER, "namespace": &instance.namespace },
            "syncPolicy": sync_policy(&sync, false),
        },
    }
}

fn add(plan: &mut Plan, instance: &Arc<PlannedInstance>, object: Value, via: Via) {
    let (cluster, owner) = (instance.name.clone(), instance.owner.clone());
    plan.deployment.applications.push(Application {
        instance: instance.deployed.clone(),
        cluster,
        object,
        via,
        owner,
        sources: Vec::new(),
    });
}
