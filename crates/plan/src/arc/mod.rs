//! Runner pools and their controllers.

mod account;
mod buildkit;
mod container;
mod controller;
mod docker;
pub mod fields;
mod folders;
mod kubernetes;
pub mod network;
pub mod placement;
mod pod;
mod pool;
mod proxy;
mod references;
mod release;
mod schedule;
pub mod scheduling;
mod scope;
pub mod security;
mod services;
mod set;
mod trust;
mod values;
mod volume;
mod week;
pub mod workflows;
mod wrapper;
pub(crate) mod written;

use std::collections::BTreeMap;

use argosmith_model::{Str, Value, Version, object};
pub use controller::{Controller, controller_name};
pub use docker::is_rootless;
pub use kubernetes::HOOK_TEMPLATE;
pub use pod::{HOME, WORK};
pub use pool::Pool;
pub use release::Release;
pub use schedule::Clash;
pub use scheduling::amount;
pub use scope::Scope;
pub use written::{Written, value_behind};

use crate::clusters::PlannedCluster;
use crate::{Noted, Plan};

const CHARTS: &str = "oci://ghcr.io/actions/actions-runner-controller-charts";
/// The name of ARC's chart for a pool.
pub const POOL_CHART: &str = "gha-runner-scale-set";
/// The name of its chart for the controller.
pub const CONTROLLER_CHART: &str = "gha-runner-scale-set-controller";
/// The label by which ARC marks all that belongs to one scale set.
pub const SCALE_SET_LABEL: &str = "actions.github.com/scale-set-name";

/// Pools and controllers, lowered.
#[derive(Default)]
pub struct Lowered {
    /// By cluster.
    pub controllers: BTreeMap<Str, Controller>,
    /// Each pool on each of its clusters.
    pub pools: Vec<Pool>,
    /// The periods of schedules that cannot be kept.
    pub clashes: Vec<Noted<Clash>>,
    /// How often each wrapper chart depends on ARC's.
    pub wrappers: Vec<Noted<usize>>,
    /// The folders of workflows that the config names.
    pub workflows: Vec<workflows::Folder>,
}

pub(crate) fn place(plan: &mut Plan) {
    controller::place(plan);
    pool::place(plan);
}

pub(crate) fn lower(plan: &mut Plan) {
    controller::lower(plan);
    pool::lower(plan);
    services::lower(plan);
}

pub(crate) fn finish(plan: &mut Plan) {
    controller::finish(plan);
    set::lower(plan);
    workflows::lower(plan);
}

fn kubernetes_version(cluster: &PlannedCluster) -> Option<(u32, u32, u32)> {
    Version::parse(cluster.cluster.kubernetes_version.text())
}

/// One of ARC's charts, with a values file from the repository.
fn sources(cluster: &PlannedCluster, chart: &str, release: Value, values_file: &str) -> Vec<Value> {
    let arc = cluster.cluster.arc.get();
    let version =
        arc.and_then(|arc| Some(Value::from(arc.version.get()?.bare()).at(arc.version.origin())));
    let repository = arc.map_or(CHARTS, |arc| arc.chart_repo.text_or(CHARTS));
    let chart = object! {
        // Argo CD cannot find a `chart` under an address that starts with `oci://`.
        "repoURL": repository.trim_start_matches("oci://").trim_end_matches('/'),
        "chart": chart,
        "targetRevision": version,
        "helm": object! { "releaseName": release, "valueFiles": [format!("$values/{values_file}")] },
    };
    vec![chart, cluster.instance.values_source()]
}
