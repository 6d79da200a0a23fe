//! The clusters that each Argo CD knows.

use std::collections::HashMap;

use argosmith_argocd::Cluster;

use crate::Plan;
use crate::clusters::PlannedCluster;

pub(super) fn register(plan: &mut Plan) {
    let secrets = plan.deployment.objects.iter().filter_map(|one| {
        let cluster = Cluster::from_secret(&one.object)?;
        Some(((one.instance.name.clone(), cluster.name.clone()), cluster))
    });
    let mut secrets: HashMap<_, _> = secrets.collect();
    for cluster in plan.clusters.values() {
        let (instance, declared) = (&cluster.instance.name, declared(cluster));
        let secret = secrets.remove(&(instance.clone(), declared.name.clone()));
        let clusters = plan
            .deployment
            .clusters
            .entry(instance.clone())
            .or_default();
        let is_by_repository = secret.is_some();
        clusters.add(
            cluster.name.clone(),
            secret.unwrap_or(declared),
            is_by_repository,
        );
    }
}

/// A Secret that another tool writes is taken to say what the config does.
fn declared(cluster: &PlannedCluster) -> Cluster {
    Cluster {
        name: cluster.argocd_name().text().into(),
        server: cluster.server().text().into(),
        labels: cluster.secret_labels().into(),
        annotations: cluster.cluster.annotations.value(),
        ..Cluster::default()
    }
}
