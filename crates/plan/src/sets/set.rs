//! An ApplicationSet, and the Applications that it would generate.

use std::sync::Arc;

use argosmith_argocd::object::WAVE;
use argosmith_argocd::{Object, Reader, Via};
use argosmith_model::apps::Deletion;
use argosmith_model::sets::ApplicationSet;
use argosmith_model::{Declared, Owner, Value, object};

use super::text::with_actions;
use super::{destinations, generator, template};
use crate::checkouts::Checkouts;
use crate::clusters::{PlannedCluster, PlannedInstance};
use crate::{Patched, Plan};

/// A set that an Argo CD holds.
pub struct PlannedSet {
    /// What was declared.
    pub declared: Declared<ApplicationSet>,
    /// The cluster of that Argo CD.
    pub home: Arc<PlannedCluster>,
    /// Its template's sources, before patches.
    pub sources: Vec<Value>,
    /// The whole object.
    pub object: Value,
}

pub(crate) fn lower(plan: &mut Plan) {
    destinations::register(plan);
    if plan.fleet.all::<ApplicationSet>().next().is_none() {
        return;
    }
    let checkouts = Checkouts::of(plan);
    for set in plan.fleet.clone().all::<ApplicationSet>() {
        let home = plan.clusters.get(set.managed_by.text());
        let Some(cluster) = home.filter(|cluster| cluster.is_local()).cloned() else {
            continue;
        };
        let (template, sources) = template::lower(plan, set, &cluster);
        let object = object(plan, set, &cluster.instance, template);
        plan.sets.sets.push(PlannedSet {
            declared: set.clone(),
            home: cluster.clone(),
            sources,
            object: object.clone(),
        });
        let set = Object {
            instance: cluster.instance.deployed.clone(),
            object,
            via: Via::Root,
            owner: owner(set),
        };
        match set.object["spec"]["template"].is_null() {
            true => plan.deployment.objects.push(set),
            false => Reader::new(&checkouts, None).expand(&mut plan.deployment, set),
        }
    }
}

/// What the template allows holds for the set too.
fn owner(set: &Declared<ApplicationSet>) -> Owner {
    match set.template.get() {
        Some(template) => Owner {
            allow: set.allow.over(&template.0.allow),
            ..set.owner.clone()
        },
        None => set.owner.clone(),
    }
}

fn object(
    plan: &mut Plan,
    set: &Declared<ApplicationSet>,
    instance: &PlannedInstance,
    template: Value,
) -> Value {
    let mut annotations = set.annotations.value();
    let wave = set
        .wave
        .number()
        .map(|wave| Value::from(wave.to_string()).at(set.wave.origin()));
    if wave.is_some() {
        annotations.set(WAVE, wave);
    }
    let generators = set
        .generators
        .items()
        .iter()
        .map(|one| generator::lower(one, instance));
    let keeps = set
        .template
        .get()
        .is_some_and(|template| template.0.deletion.get() == Some(&Deletion::Keep));
    let mut object = object! {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "ApplicationSet",
        "metadata": object! {
            "name": set.set_name.or(&set.name),
            "namespace": &instance.namespace,
            "labels": set.labels.value().non_empty(),
            "annotations": annotations.non_empty(),
        },
        "spec": object! {
            "goTemplate": true,
            "goTemplateOptions": ["missingkey=error"],
            "generators": set.generators.is_set().then(|| Value::list(generators).at(set.generators.origin())),
            "syncPolicy": keeps.then(|| object! { "preserveResourcesOnDeletion": true }),
            "template": template,
            "templatePatch": with_actions(&set.template_patch.value()),
        },
    };
    for patch in plan
        .patch(&set.owner, &set.patch, Patched::Set, &["set"])
        .set
        .patches()
        .filter(|patch| patch.is_map())
    {
        object.patch(&with_actions(patch));
    }
    object
}
