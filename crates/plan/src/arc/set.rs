//! The list-generator ApplicationSets that deliver pools.
//!
//! Each pool's Application is already complete. A set holds a template of the usual one, an element
//! with each pool's strings, and a patch for whatever else differs.

use std::collections::BTreeMap;

use argosmith_argocd::object::WAVE;
use argosmith_argocd::{Object, Via};
use argosmith_model::apps::{Deletion, Delivery};
use argosmith_model::{Str, Value, object};

use super::Pool;
use crate::apps::Draft;
use crate::{Plan, wave};

/// An element's values are not templated again, so a user's `{{` stays as it is.
const TEMPLATE_PATCH: &str = r#"{{ if hasKey . "patch" }}{{ toJson .patch }}{{ else }}{}{{ end }}"#;

pub(super) fn lower(plan: &mut Plan) {
    let mut sets: BTreeMap<_, Vec<&Pool>> = BTreeMap::new();
    for pool in &plan.arc.pools {
        if let Via::Set(name) = &plan.deployment.applications[pool.application].via {
            sets.entry((&pool.placed.cluster.name, name))
                .or_default()
                .push(pool);
        }
    }
    let objects: Vec<_> = sets
        .into_iter()
        .map(|((_, name), pools)| set(plan, name, &pools))
        .collect();
    plan.deployment.objects.extend(objects);
}

fn set(plan: &Plan, name: &Str, pools: &[&Pool]) -> Object {
    let first = &pools[0].placed;
    let cluster = &first.cluster;
    let applications = || {
        pools
            .iter()
            .map(|pool| &plan.deployment.applications[pool.application].object)
    };
    let usual = usual_application(plan, pools[0]);
    let mut template = Value::map(["metadata", "spec"].map(|key| (key, &usual[key])));
    // A policy that all pools share goes in the template, in place of a patch on each.
    let options = |application: &Value| application["spec"]["syncPolicy"].clone();
    let policy = applications()
        .map(options)
        .next()
        .filter(|policy| applications().all(|other| options(other) == *policy));
    if let Some(policy) = policy {
        template.entry("spec").set("syncPolicy", policy);
    }
    let project = &applications().next().unwrap_or(&usual)["spec"]["project"];
    let one_project = applications().all(|application| application["spec"]["project"] == *project);
    // `templatePatch` may not change the project.
    template.entry("spec").set(
        "project",
        if one_project {
            project.clone()
        } else {
            placeholder("project")
        },
    );
    let elements: Vec<_> = pools
        .iter()
        .zip(applications())
        .map(|(pool, application)| element(&template, pool, application, one_project))
        .collect();
    let patched = elements
        .iter()
        .any(|element| element.get("patch").is_some());
    let keeps = first.delivery.deletion.get() == Some(&Deletion::Keep);
    let object = object! {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "ApplicationSet",
        "metadata": object! {
            "name": Value::from(name).at(first.workload.set.origin()),
            "namespace": &cluster.instance.namespace,
            "annotations": Value::map([(WAVE, wave::POOLS.to_string())]),
        },
        "spec": object! {
            "goTemplate": true,
            "goTemplateOptions": ["missingkey=error"],
            "generators": [object! { "list": object! { "elements": elements } }],
            "syncPolicy": keeps.then(|| object! { "preserveResourcesOnDeletion": true }),
            "template": template.map_text(&|text| Some(go_template(text))),
            "templatePatch": patched.then_some(TEMPLATE_PATCH),
        },
    };
    Object {
        instance: cluster.instance.deployed.clone(),
        via: Via::Root,
        object,
        owner: cluster.owner.clone(),
    }
}

/// Stands around a parameter's name until the template is written. No name or URL can hold it.
const MARK: char = '\0';

fn placeholder(parameter: &str) -> Value {
    format!("{MARK}{parameter}{MARK}").into()
}

fn usual_application(plan: &Plan, first: &Pool) -> Value {
    let cluster = &first.placed.cluster;
    let values_file = cluster
        .instance
        .repo_path(&cluster.values_path(placeholder("pool").text()));
    let draft = Draft {
        name: placeholder("name"),
        delivery: &Delivery {
            deletion: first.placed.delivery.deletion.clone(),
            ..Delivery::default()
        },
        sync: &super::pool::default_sync(),
        cluster,
        namespace: placeholder("namespace"),
        sources: super::sources(
            cluster,
            super::POOL_CHART,
            placeholder("pool"),
            &values_file,
        ),
        wave: None,
        via: Via::Root,
        owner: &cluster.owner,
    };
    let mut application = plan.application(draft).object;
    application.entry("metadata").remove("namespace");
    application
}

fn element(template: &Value, pool: &Pool, application: &Value, one_project: bool) -> Value {
    let mut element = object! {
        "name": &application["metadata"]["name"],
        "pool": &pool.placed.name,
        "namespace": application["spec"]["destination"]["namespace"].text(),
        "project": (!one_project).then(|| application["spec"]["project"].text()),
    };
    let fill = |text: &str| {
        text.contains(MARK)
            .then(|| join_parts(text, str::to_owned, |name| element[name].text().to_owned()))
    };
    let mut wanted = Value::map(["metadata", "spec"].map(|key| (key, &application[key])));
    wanted.entry("metadata").remove("namespace");
    let patch = template.map_text(&fill).diff(&wanted);
    element.set("patch", patch);
    element
}

fn go_template(text: &str) -> String {
    join_parts(
        text,
        |plain| argosmith_argocd::template::escape(plain).to_string(),
        |name| format!("{{{{ .{name} }}}}"),
    )
}

fn join_parts(
    text: &str,
    plain: impl Fn(&str) -> String,
    parameter: impl Fn(&str) -> String,
) -> String {
    let parts = text.split(MARK).enumerate();
    parts
        .map(|(index, part)| {
            if index % 2 == 0 {
                plain(part)
            } else {
                parameter(part)
            }
        })
        .collect()
}
