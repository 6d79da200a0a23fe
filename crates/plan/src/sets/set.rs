//! An ApplicationSet, and the Applications that it would generate.

use argosmith_argocd::object::WAVE;
use argosmith_argocd::{Object, Reader, Via};
use argosmith_model::apps::Deletion;
use argosmith_model::sets::ApplicationSet;
use argosmith_model::{Declared, Owner, Value, object};

use super::text::with_actions;
use super::{destinations, generator, template};
use crate::Plan;
use crate::checkouts::Checkouts;
use crate::install::PlannedInstance;

pub(crate) fn lower(plan: &mut Plan) {
    destinations::register(plan);
    if plan.fleet.all::<ApplicationSet>().next().is_none() {
        return;
    }
    let checkouts = Checkouts::of(plan);
    for set in plan.fleet.clone().all::<ApplicationSet>() {
        let Some(cluster) = plan.clusters.get(set.managed_by.text()).cloned() else {
            continue;
        };
        if !cluster.is_local() {
            let message = format!(
                "`{}` runs no Argo CD, so it cannot hold a set",
                cluster.name
            );
            let help = format!(
                "name `{}`; `destination` says where the Applications deploy to",
                cluster.instance.name
            );
            plan.problem(
                "set-without-argocd",
                &set.owner,
                set.managed_by.origin(),
                message,
                help,
            );
            continue;
        }
        let template = template::lower(plan, set, &cluster);
        let object = object(plan, set, &cluster.instance, template);
        check_complete(plan, set, &object);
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
        .patch(&set.owner, &set.patch, "an ApplicationSet", &["set"])
        .set
        .patches()
        .filter(|patch| patch.is_map())
    {
        object.patch(&with_actions(patch));
    }
    object
}

/// Neither field is required of the macro, because a patch may give it.
fn check_complete(plan: &mut Plan, set: &Declared<ApplicationSet>, object: &Value) {
    let needed = [
        (
            "generators",
            "`generators = [cluster_generator!()]`, or another generator",
        ),
        ("template", "`template = app!(…)`"),
    ];
    if let Some((field, example)) = needed
        .into_iter()
        .find(|(field, _)| object["spec"][*field].is_null())
    {
        let message = format!(
            "`application_set!` needs `{field}`: without it the API server would refuse the set"
        );
        plan.problem(
            "missing-field",
            &set.owner,
            set.owner.call,
            message,
            format!("add {example}"),
        );
    }
}
