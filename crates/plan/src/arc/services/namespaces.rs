//! What the pools of one namespace share: its quota, and the claims that they create.

use std::collections::BTreeMap;
use std::sync::Arc;

use argosmith_argocd::object::WAVE;
use argosmith_model::apps::Delivery;
use argosmith_model::{Kind, Value, object};

use super::{Service, with_spec};
use crate::Plan;
use crate::arc::scheduling::{Amounts, peak, quantity};
use crate::arc::{Pool, Release, schedule};
use crate::clusters::PlannedCluster;

pub(super) fn services(plan: &Plan) -> Vec<(Arc<PlannedCluster>, Service)> {
    let asks = |it: &&Pool| it.placed.workload.quota.is(false) || it.new_claims().next().is_some();
    let mut namespaces = BTreeMap::new();
    for pool in plan.arc.pools.iter().filter(asks) {
        namespaces.entry(pool.place()).or_insert((pool, Vec::new()));
    }
    if namespaces.is_empty() {
        return Vec::new();
    }
    for pool in &plan.arc.pools {
        if let Some((_, pools)) = namespaces.get_mut(&pool.place()) {
            pools.push(pool);
        }
    }
    let service = |(first, pools): (&Pool, Vec<&Pool>)| {
        let (placed, namespace) = (&first.placed, first.namespace());
        let service = Service {
            name: Value::from(format!("runners-{}", namespace.text())).at(namespace.origin),
            namespace: namespace.clone(),
            delivery: Delivery {
                project: placed.delivery.project.clone(),
                ..Delivery::default()
            },
            owner: placed.owner.clone(),
            files: Vec::new(),
        };
        let service = service.with("claims", claims(&pools, &namespace));
        (
            placed.cluster.clone(),
            service.with("quota", quota(&pools, &namespace)),
        )
    };
    namespaces.into_values().map(service).collect()
}

fn claims(pools: &[&Pool], namespace: &Value) -> Vec<Value> {
    let mut claims = BTreeMap::new();
    for claim in pools.iter().flat_map(|pool| pool.new_claims()) {
        let spec = object! {
            "accessModes": ["ReadWriteMany"],
            "storageClassName": &claim.storage_class,
            "resources": object! { "requests": object! { "storage": &claim.size } },
        };
        let metadata = object! { "name": &claim.name, "namespace": namespace };
        let object = with_spec("v1", "PersistentVolumeClaim", &metadata, spec).at(claim.origin());
        claims.entry(claim.name.text()).or_insert(object);
    }
    claims.into_values().collect()
}

/// A quota counts every pod of its namespace, so it is the sum over all the pools there.
fn quota(pools: &[&Pool], namespace: &Value) -> Vec<Value> {
    let mut switches = pools.iter().map(|pool| &pool.placed.workload.quota);
    let Some(switch) = switches.find(|it| it.is(false)) else {
        return Vec::new();
    };
    let mut total = Amounts::new();
    let mut add = |spec: &Value, count: i64| {
        for (resource, each) in peak(spec).into_iter().chain([("pods".into(), 1.0)]) {
            *total.entry(resource).or_default() += each * count as f64;
        }
    };
    for pool in pools {
        let count = pool.peak.unwrap_or(0).saturating_mul(headroom(pool));
        add(pool.pod(), count);
        if pool.placed.workload.kubernetes.is_set() {
            add(&pool.job_pod["spec"], count);
        }
        if pool.placed.workload.schedule.is_set() {
            add(
                &object! { "containers": [object! { "resources": schedule::job_size() }] },
                1,
            );
        }
    }
    let hard = total
        .iter()
        .filter(|(name, sum)| **sum > 0.0 || *name == "pods");
    let hard = hard.map(|(resource, sum)| {
        let key = match resource.as_str() {
            "pods" => "pods".into(),
            _ => format!("requests.{resource}"),
        };
        (
            key,
            Value::from(quantity(resource, *sum)).at(switch.origin()),
        )
    });
    let metadata =
        object! { "name": Value::from("runners").at(switch.origin()), "namespace": namespace };
    // A quota refuses a container that names no request, such as a job's service or the chart's Docker.
    let nothing =
        object! { "type": "Container", "defaultRequest": object! { "cpu": "0", "memory": "0" } };
    // Applied before those defaults, it would fail the runners that start in between.
    let mut later = metadata.clone();
    later.set("annotations", Value::map([(WAVE, "1")]));
    vec![
        with_spec(
            "v1",
            "LimitRange",
            &metadata,
            object! { "limits": [nothing] },
        ),
        with_spec(
            "v1",
            "ResourceQuota",
            &later,
            object! { "hard": Value::map(hard) },
        ),
    ]
}

/// How many times its maximum a pool may use.
///
/// While a pool changes, old runners finish beside new ones, and ARC just waits for room. But before
/// 0.13.1 it gives such a runner up; a job fails if its pod or a step's is refused; and a
/// RuntimeClass may add to each pod.
fn headroom(pool: &Pool) -> i64 {
    let typed = &pool.placed.workload;
    let must_fit = pool.version < Release(0, 13, 1)
        || typed.kubernetes.is_set()
        || typed.runtime_class.is_set();
    if must_fit { 2 } else { 1 }
}
