//! The plan as a team's policies see it.

use std::collections::HashMap;
use std::sync::Arc;

use argosmith_argocd::{Application, Reader, set_parameter};
use argosmith_model::review::{Deployed, DeployedCluster};
use argosmith_model::{Str, Value};

use crate::Plan;

/// A view of each of the plan's Applications, in their order.
pub fn deployed(plan: &Plan) -> Vec<Deployed> {
    let clusters: HashMap<&Str, Arc<DeployedCluster>> = plan
        .clusters
        .iter()
        .map(|(name, planned)| {
            let environments = planned.environments.iter();
            let cluster = DeployedCluster {
                name: name.clone(),
                labels: planned.labels.value(),
                environments: environments.map(|one| one.name.text().into()).collect(),
            };
            (name, Arc::new(cluster))
        })
        .collect();
    let pools: HashMap<usize, _> = plan
        .arc
        .pools
        .iter()
        .map(|pool| (pool.application, pool))
        .collect();
    let apps: HashMap<usize, _> = plan
        .apps
        .apps
        .iter()
        .map(|app| (app.application, app))
        .collect();
    let mut reader = Reader::new(&plan.checkouts, None);

    let view = |(index, application): (usize, &Application)| {
        let app = apps.get(&index);
        let rendered = app.map_or(&[][..], |app| &app.rendered);
        let sources = [application.written_sources(), rendered].concat();
        let (name, values) = match pools.get(&index) {
            Some(pool) => (pool.placed.name.clone(), pool.values.clone()),
            None => (
                app.map_or_else(|| short_name(application), |app| app.placed.name.clone()),
                values(&mut reader, application, &sources),
            ),
        };
        let cluster = clusters
            .get(&application.cluster)
            .cloned()
            .unwrap_or_default();
        Deployed::new(
            index,
            name,
            cluster,
            application.object.clone(),
            sources,
            values,
            pools.contains_key(&index),
        )
    };
    plan.deployment
        .applications
        .iter()
        .enumerate()
        .map(view)
        .collect()
}

/// What Helm is given by `sources`, which include those that `generate` renders.
fn values(reader: &mut Reader<'_>, application: &Application, sources: &[Value]) -> Value {
    let mut whole = application.clone();
    whole
        .object
        .entry("spec")
        .set("sources", Value::list(sources));
    reader.read_sources([&mut whole]);
    whole.sources.iter().fold(Value::NULL, |below, source| {
        let mut values = source.values_over(below);
        for parameter in source.spec["helm"]["parameters"].items() {
            set_parameter(&mut values, parameter);
        }
        values
    })
}

fn short_name(application: &Application) -> Str {
    let name = application.name().text();
    let is_remote = application.cluster != application.instance.name;
    let bare = name.strip_prefix(&format!("{}-", application.cluster));
    bare.filter(|_| is_remote).unwrap_or(name).into()
}
