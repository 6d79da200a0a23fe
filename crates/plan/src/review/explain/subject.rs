//! A declaration on one cluster, taken apart into the macro calls that made it.

use std::collections::{BTreeSet, HashMap};

use argosmith_model::apps::{Cluster, Workload};
use argosmith_model::{AnyDeclared, Kind, KindInfo, Origin, Setting, Str, Value};

use crate::Plan;
use crate::apps::Placed;

pub(super) struct Subject {
    pub name: Str,
    pub cluster: Option<String>,
    pub kind: &'static KindInfo,
    /// From the lowest to the one that has the last word.
    pub layers: Vec<Layer>,
    /// What is generated from it, by the name that a patch has for each.
    pub outputs: Vec<(&'static str, Value)>,
}

/// One macro call.
pub(super) struct Layer {
    pub role: String,
    pub origin: Origin,
    /// The fields that it sets.
    pub own: Value,
    /// The fields once it is laid over those below it.
    pub merged: Value,
}

/// What is called `name`: a pool or an app on each of its clusters, or else any other declaration.
pub(super) fn subjects(plan: &Plan, name: &str) -> Vec<Subject> {
    let mut found = Vec::new();
    for pool in plan
        .arc
        .pools
        .iter()
        .filter(|pool| is_called(&pool.placed, name))
    {
        let outputs = vec![
            ("values", pool.values.clone()),
            ("pod", pool.values["template"].clone()),
            (
                "application",
                plan.deployment.applications[pool.application]
                    .object
                    .clone(),
            ),
        ];
        found.push(workload(&pool.placed, outputs));
    }
    let apps: Vec<_> = plan
        .apps
        .apps
        .iter()
        .filter(|app| is_called(&app.placed, name))
        .collect();
    let deployed = if apps.is_empty() {
        Vec::new()
    } else {
        crate::review::deployed(plan)
    };
    for app in apps {
        let view = &deployed[app.application];
        let outputs = vec![
            ("values", view.values().clone()),
            ("application", view.application().clone()),
        ];
        found.push(workload(&app.placed, outputs));
    }
    if found.is_empty() {
        let declared = plan
            .fleet
            .declarations()
            .filter(|one| one.name() == name && !name.is_empty());
        found.extend(declared.map(|one| declaration(plan, one)));
    }
    found
}

/// Every name that [`subjects`] finds.
pub(super) fn names(plan: &Plan) -> BTreeSet<Str> {
    plan.fleet
        .declarations()
        .map(|one| one.name())
        .filter(|name| !name.is_empty())
        .collect()
}

fn is_called<W>(placed: &Placed<W>, name: &str) -> bool {
    placed.name == name || placed.app_name == name
}

fn workload<W: Workload>(placed: &Placed<W>, outputs: Vec<(&'static str, Value)>) -> Subject {
    let mut roles = HashMap::new();
    let mut cast = |layer: &W, role: String| {
        roles.extend(
            layer
                .layers()
                .iter()
                .map(|call| (call.origin(), role.clone())),
        );
    };
    for environment in &placed.cluster.environments {
        if let Some(defaults) = W::defaults(environment) {
            cast(defaults, format!("environment {}", environment.name.text()));
        }
    }
    if let Some(there) = placed.workload.overrides().entry(&placed.cluster.name) {
        cast(&there.0, format!("override on {}", placed.cluster.name));
    }
    Subject {
        name: placed.name.clone(),
        cluster: Some(placed.cluster.name.to_string()),
        kind: W::info(),
        layers: layers(&placed.workload, placed.owner.call, &roles),
        outputs,
    }
}

fn declaration(plan: &Plan, declared: &dyn AnyDeclared) -> Subject {
    let (name, call) = (declared.name(), declared.owner().call);
    let cluster = plan
        .fleet
        .get::<Cluster>(&name)
        .filter(|_| declared.kind().name == Cluster::info().name);
    let whole = || Layer {
        role: "declaration".into(),
        origin: call,
        own: declared.export(),
        merged: declared.export(),
    };
    Subject {
        layers: cluster.map_or_else(
            || vec![whole()],
            |cluster| layers(&cluster.value, call, &HashMap::new()),
        ),
        name,
        cluster: None,
        kind: declared.kind(),
        outputs: Vec::new(),
    }
}

fn layers<K: Kind>(whole: &K, declaration: Origin, roles: &HashMap<Origin, String>) -> Vec<Layer> {
    let mut merged = K::default();
    let layer = |call: K| {
        merged = call.over(&merged);
        let otherwise = if call.origin() == declaration {
            "declaration"
        } else {
            "prototype"
        };
        Layer {
            role: roles
                .get(&call.origin())
                .map_or(otherwise, |role| role)
                .into(),
            origin: call.origin(),
            own: fields(&call),
            merged: fields(&merged),
        }
    };
    whole.layers().into_iter().map(layer).collect()
}

/// A call's fields. Helm values are kept as a list of layers, and read best merged.
fn fields(call: &impl Setting) -> Value {
    let mut fields = call.export();
    let layers = fields["values"].clone();
    for layer in layers.items().iter().filter(|layer| layer.is_map()) {
        fields.entry("values").merge(layer);
    }
    fields
}
