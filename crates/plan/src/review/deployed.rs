//! The plan as a team's policies see it.

use std::collections::HashMap;
use std::sync::Arc;

use argosmith_model::Str;
use argosmith_model::review::{Deployed, DeployedCluster};

use super::values::Reader;
use crate::sets::sources;
use crate::{Application, Plan};

/// A view of each of [`Plan::applications`], in their order.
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
    let mut reader = Reader::new(plan);

    let view = |(index, application): (usize, &Application)| {
        let app = apps.get(&index);
        let rendered = app.map_or(&[][..], |app| &app.rendered);
        let sources = [sources(&application.object), rendered].concat();
        let (name, values) = match pools.get(&index) {
            Some(pool) => (pool.placed.name.clone(), pool.values.clone()),
            None => (
                app.map_or_else(|| short_name(application), |app| app.placed.name.clone()),
                reader.values(application, &sources),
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
    plan.applications.iter().enumerate().map(view).collect()
}

fn short_name(application: &Application) -> Str {
    let name = application.name().text();
    let is_remote = application.cluster != application.instance.name;
    let bare = name.strip_prefix(&format!("{}-", application.cluster));
    bare.filter(|_| is_remote).unwrap_or(name).into()
}
