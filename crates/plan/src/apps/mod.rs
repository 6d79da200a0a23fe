//! Clusters, projects, apps, and the Application that each pool or app becomes.

mod app;
mod application;
mod cluster;
mod credentials;
mod git;
mod lock;
mod order;
mod paths;
mod placement;
mod plugin;
mod project;
mod project_object;
mod render;
mod retry;
mod source;
mod sync;
mod values;

use std::collections::BTreeSet;

pub use app::PlannedApp;
pub use application::{Draft, IGNORE_HEALTH};
use argosmith_model::Str;
pub use cluster::PlannedCluster;
pub use git::GIT_FACT;
pub use lock::{GitAnswer, LOCK_FILE, Lock};
pub use paths::join;
pub use placement::Placed;
pub use plugin::{plugin_name, plugin_objects, plugin_values};
pub use render::{
    Chart, HelmStep, KustomizeStep, RENDERS_FACT, RemoteChart, Render, Step, is_exact_version,
};
pub use retry::{USUAL_LIMIT, USUAL_WAIT, root_retry, secret_retry, with_usual_retry};
pub(crate) use source::all as sources_of;
pub use sync::sync_policy;

use crate::Plan;

/// Apps and projects, lowered.
#[derive(Default)]
pub struct Lowered {
    /// Each app on each of its clusters.
    pub apps: Vec<PlannedApp>,
    /// The projects that something else manages, by Argo CD and name.
    pub external_projects: BTreeSet<(Str, Str)>,
    values_files: values::Files,
}

pub(crate) fn clusters(plan: &mut Plan) {
    git::answer(plan);
    cluster::lower(plan);
}

pub(crate) fn place(plan: &mut Plan) {
    credentials::lower(plan);
    app::place(plan);
}

pub(crate) fn lower(plan: &mut Plan) {
    app::lower(plan);
}

pub(crate) fn finish(plan: &mut Plan) {
    project::lower(plan);
}
