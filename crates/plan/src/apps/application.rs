//! The Application object.

use argosmith_argocd::object::WAVE;
use argosmith_argocd::{Application, RESOURCES_FINALIZER, Via};
use argosmith_model::apps::{Deletion, Delivery, IgnoreDifference, SyncPolicy};
use argosmith_model::{Kind, Located, Owner, Value, object};

use super::{sync_policy, with_usual_retry};
use crate::Plan;
use crate::clusters::PlannedCluster;

/// The annotation with which the root does not wait for an Application.
pub const IGNORE_HEALTH: &str = "argocd.argoproj.io/ignore-healthcheck";

/// What an Application is made from.
pub struct Draft<'a> {
    /// Its name.
    pub name: Value,
    /// What the user said.
    pub delivery: &'a Delivery,
    /// The defaults below the user's `sync`.
    pub sync: &'a SyncPolicy,
    /// Where it deploys to.
    pub cluster: &'a PlannedCluster,
    /// The namespace there.
    pub namespace: Value,
    /// Its sources.
    pub sources: Vec<Value>,
    /// Its sync wave in the root.
    pub wave: Option<i64>,
    /// How it reaches Argo CD.
    pub via: Via,
    /// The declaration behind it.
    pub owner: &'a Owner,
}

impl Plan {
    /// The Application of `draft`, with the user's patch applied.
    pub(crate) fn application(&self, draft: Draft<'_>) -> Application {
        let delivery = draft.delivery;
        let mut application = self.unpatched_application(draft);
        if let Some(patch) = delivery.patch.get() {
            patch.application.apply(&mut application.object);
        }
        application
    }

    /// The Application of `draft`, for a caller that changes it before it applies the user's patch.
    pub(crate) fn unpatched_application(&self, draft: Draft<'_>) -> Application {
        let Draft {
            name,
            delivery,
            sync,
            cluster,
            namespace,
            mut sources,
            wave,
            via,
            owner,
        } = draft;
        let sync = delivery
            .sync
            .get()
            .map_or_else(|| sync.clone(), |own| own.over(sync));
        let mut sync = with_usual_retry(sync, &cluster.instance);
        let ignored = delivery.ignore_differences.items();
        // Without it, the next sync would undo what the diff ignores.
        if !ignored.is_empty() && !sync.respect_ignore_differences.is_set() {
            sync = sync.respect_ignore_differences(true, delivery.ignore_differences.origin());
        }
        let owned_elsewhere =
            namespace.is_null() || self.secrets.terraform_owns(&cluster.name, namespace.text());
        let wave = wave.filter(|wave| *wave != 0);
        let mut annotations = Value::from(wave.map(|wave| Value::map([(WAVE, wave.to_string())])));
        // It is out of sync until somebody syncs it, and would hold up the root's later waves.
        if via == Via::Root && !sync.automated.is(true) {
            annotations.set(IGNORE_HEALTH, "true");
        }
        for (key, value) in delivery.app_annotations.entries() {
            annotations.set(key, value);
        }
        let object = object! {
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Application",
            "metadata": object! {
                "name": name,
                "namespace": &cluster.instance.namespace,
                "labels": delivery.app_labels.value().non_empty(),
                "annotations": annotations,
                "finalizers": finalizers(delivery),
            },
            "spec": object! {
                "project": delivery.project.value().or(&cluster.project_name),
                "source": if sources.len() == 1 { sources.pop() } else { None },
                "sources": Value::from(sources).non_empty(),
                "destination": cluster.destination(namespace),
                "syncPolicy": sync_policy(&sync, !owned_elsewhere),
                "ignoreDifferences": Value::list(ignored.iter().map(ignore_difference)).non_empty(),
                "revisionHistoryLimit": &delivery.history_limit,
            },
        };
        Application {
            instance: cluster.instance.deployed.clone(),
            cluster: cluster.name.clone(),
            object,
            via,
            owner: owner.clone(),
            sources: Vec::new(),
        }
    }
}

fn finalizers(delivery: &Delivery) -> Value {
    let resources = match delivery.deletion.get() {
        Some(Deletion::Keep) => Value::NULL,
        Some(Deletion::CascadeInBackground) => format!("{RESOURCES_FINALIZER}/background").into(),
        _ => RESOURCES_FINALIZER.into(),
    };
    let others = delivery.finalizers.items().iter().map(Value::from);
    Value::list(
        [resources.at(delivery.deletion.origin())]
            .into_iter()
            .chain(others),
    )
    .non_empty()
}

fn ignore_difference(ignored: &Located<IgnoreDifference>) -> Value {
    object! {
        "group": (!ignored.group.text().is_empty()).then_some(&ignored.group),
        "kind": &ignored.kind,
        "name": &ignored.name,
        "namespace": &ignored.namespace,
        "jsonPointers": ignored.json_pointers.value().non_empty(),
        "jqPathExpressions": ignored.jq_paths.value().non_empty(),
        "managedFieldsManagers": ignored.managers.value().non_empty(),
    }
    .at(ignored.origin)
}
