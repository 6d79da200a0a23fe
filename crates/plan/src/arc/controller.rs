//! ARC's controller: its values and its Application.

use std::sync::Arc;

use argosmith_argocd::Via;
use argosmith_model::apps::{Delivery, SyncPolicy};
use argosmith_model::arc::ArcController;
use argosmith_model::{Image, Origin, Value, object};

use super::{Release, container, placement, references};
use crate::apps::Draft;
use crate::clusters::PlannedCluster;
use crate::{Content, Patched, Plan, wave};

const NAME: &str = "arc-controller";
pub(super) const NAMESPACE: &str = "arc-systems";

/// The controller of one cluster.
#[derive(Clone)]
pub struct Controller {
    /// What was declared.
    pub arc: ArcController,
    /// Its cluster.
    pub cluster: Arc<PlannedCluster>,
    /// Its release of ARC.
    pub version: Release,
    /// Its Helm values, after patches.
    pub values: Value,
    /// Its namespace.
    pub namespace: Value,
    /// Its Helm release.
    pub release: Value,
    /// Its place in the deployment's `applications`; none if something else installs it.
    pub application: Option<usize>,
}

impl Controller {
    /// What a pool's chart would look up on the cluster, which it cannot do under Argo CD.
    pub fn service_account(&self) -> Value {
        object! {
            "namespace": self.values["namespaceOverride"].clone().or(&self.namespace),
            "name": &self.values["serviceAccount"]["name"],
        }
    }

    /// Whether it and the listeners serve metrics.
    pub fn has_metrics(&self) -> bool {
        !self.values["metrics"].entries().is_empty()
    }
}

/// The name that the chart gives the controller's objects.
pub fn controller_name(release: &str, values: &Value) -> String {
    let given = |key: &str| values[key].as_str().filter(|text| !text.is_empty());
    let base = given("nameOverride").unwrap_or("gha-rs-controller");
    let name = match given("fullnameOverride") {
        Some(name) => name.into(),
        None if release.contains(base) => release.into(),
        None => format!("{release}-{base}"),
    };
    name.chars()
        .take(63)
        .collect::<String>()
        .trim_end_matches('-')
        .into()
}

/// Fills in the name that the chart would give the service account.
pub(super) fn name_account(release: &str, values: &mut Value) {
    let account = &values["serviceAccount"];
    if account["name"].text().is_empty() && account["create"] != false {
        let name = controller_name(release, values);
        values.entry("serviceAccount").set("name", name);
    }
}

fn values(arc: &ArcController) -> Value {
    let image = arc.image.get().map(|image| {
        let (repository, tag, digest) = Image::parts(image);
        // The chart always prints a tag, and a digest may follow one.
        let pinned = digest.map(|digest| format!("{}@{digest}", tag.or(arc.version.get().map(|version| version.bare())).unwrap_or_default()));
        object! { "repository": repository, "tag": Value::from(pinned).or(tag).at(arc.image.origin()) }
    });
    let metrics = object! { "controllerManagerAddr": ":8080", "listenerAddr": ":8080", "listenerEndpoint": "/metrics" };
    object! {
        "replicaCount": &arc.replicas,
        "image": image,
        "imagePullSecrets": container::references(&arc.pull_secrets),
        "serviceAccount": object! { "name": &arc.service_account }.non_empty(),
        "env": Value::from(container::env(&arc.env)).non_empty(),
        "podAnnotations": arc.pod_annotations.value().non_empty(),
        "resources": container::resources(arc),
        "nodeSelector": arc.node_selector.value().non_empty(),
        "tolerations": placement::tolerations(&arc.tolerations),
        "priorityClassName": &arc.priority_class,
        "metrics": (arc.metrics.is(false) || arc.monitoring.is_set()).then_some(metrics),
        "flags": object! {
            "logLevel": &arc.log_level,
            "logFormat": arc.json_logs.is(false).then_some("json"),
            "watchSingleNamespace": &arc.watch_namespace,
            "runnerMaxConcurrentReconciles": &arc.concurrent_reconciles,
            "updateStrategy": &arc.update_strategy,
        }
        .non_empty(),
    }
}

pub(super) fn place(plan: &mut Plan) {
    for cluster in plan.clusters.clone().into_values() {
        let Some(arc) = cluster.cluster.arc.get().cloned() else {
            continue;
        };
        let release = arc.release_name.value().or("arc");
        let mut values = values(&arc);
        plan.patch(
            &cluster.owner,
            &arc.patch,
            Patched::Controller,
            &["application", "values"],
        )
        .values
        .apply(&mut values);
        // Written out, so that the name that each pool is given is the name in use.
        name_account(release.text(), &mut values);
        let namespace = arc.namespace.value().or(NAMESPACE);
        let version = Release::parse(arc.version.text()).unwrap_or(Release::NEWEST);
        let controller = Controller {
            arc,
            cluster,
            version,
            values,
            namespace,
            release,
            application: None,
        };
        references::of_controller(plan, &controller);
        plan.arc
            .controllers
            .insert(controller.cluster.name.clone(), controller);
    }
}

pub(super) fn lower(plan: &mut Plan) {
    // The CRDs are too large for client-side apply.
    let sync = SyncPolicy::default().server_side_apply(true, Origin::NONE);
    let mut controllers = std::mem::take(&mut plan.arc.controllers);
    for controller in controllers
        .values_mut()
        .filter(|controller| !controller.arc.external.is(false))
    {
        let Controller {
            arc,
            cluster,
            namespace,
            release,
            ..
        } = &*controller;
        let values_file = cluster.instance.repo_path(&cluster.values_path(NAME));
        let application = plan.application(Draft {
            name: arc.app_name.value().or(cluster.qualify(NAME)),
            delivery: &Delivery {
                project: arc.project.clone(),
                sync: arc.sync.clone(),
                patch: arc.patch.clone(),
                ..Delivery::default()
            },
            sync: &sync,
            cluster,
            namespace: namespace.clone(),
            sources: super::sources(
                cluster,
                super::CONTROLLER_CHART,
                release.clone(),
                &values_file,
            ),
            wave: Some(wave::CONTROLLER),
            via: Via::Root,
            owner: &cluster.owner,
        });
        controller.application = Some(plan.deployment.applications.len());
        plan.deployment.applications.push(application);
    }
    plan.arc.controllers = controllers;
}

/// Writes the values, once argocd-cm is known.
pub(super) fn finish(plan: &mut Plan) {
    let mut controllers = std::mem::take(&mut plan.arc.controllers);
    for Controller {
        cluster, values, ..
    } in controllers
        .values_mut()
        .filter(|controller| controller.application.is_some())
    {
        // The controller copies a scale set's labels to the listener. With Argo CD's among them, the
        // listener would be pruned and made again without end.
        let settings = plan
            .settings
            .argocd_cm
            .get(&cluster.instance.name)
            .unwrap_or(&Value::NULL);
        if settings["application.resourceTrackingMethod"] == "label" {
            let label = settings["application.instanceLabelKey"]
                .clone()
                .or("app.kubernetes.io/instance");
            let prefixes = values
                .entry("flags")
                .entry("excludeLabelPropagationPrefixes")
                .items_mut();
            if !prefixes.contains(&label) {
                prefixes.push(label);
            }
        }
        plan.emit(
            cluster.values_path(NAME),
            &cluster.owner,
            Content::Yaml(vec![values.clone()]),
        );
    }
    plan.arc.controllers = controllers;
}
