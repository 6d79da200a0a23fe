//! Projects, apps, and the Application that each pool or app becomes.

mod app;
mod application;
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
use argosmith_model::{Origin, Str, Value};
pub use credentials::UnfitAuthority;
pub use git::GIT_FACT;
pub(crate) use git::answer as answer_from_git;
pub use lock::{GitAnswer, LOCK_FILE, Lock};
pub use placement::Placed;
pub use plugin::{plugin_name, plugin_objects, plugin_values};
pub use render::{
    Chart, HelmStep, KustomizeStep, RENDERS_FACT, RemoteChart, Render, Step, Unrendered,
    is_exact_version, is_rendered,
};
pub use retry::{USUAL_LIMIT, USUAL_WAIT, root_retry, secret_retry, with_usual_retry};
pub use source::{Unlocated, all as sources_of, non_string, unlocated};
pub use sync::sync_policy;

use crate::{Noted, Plan};

/// Apps and projects, lowered.
#[derive(Default)]
pub struct Lowered {
    /// Each app on each of its clusters.
    pub apps: Vec<PlannedApp>,
    /// The projects that something else manages, by Argo CD and name.
    pub external_projects: BTreeSet<(Str, Str)>,
    /// Each circle of `after`: places in `apps`, each with its reference to the next.
    pub cycles: Vec<Vec<(usize, Origin)>>,
    /// Each project that lost its name to a different one, with where that one is.
    pub rival_projects: Vec<Noted<(Str, Origin)>>,
    /// The documents that were left out of a chart's values because they are not maps.
    pub stray_values: Vec<Noted<Value>>,
    /// The `ca` files that were left out.
    pub unfit_authorities: Vec<Noted<UnfitAuthority>>,
    /// The sources that are to be rendered and cannot be.
    pub unrendered: Vec<Noted<Unrendered>>,
    values_files: values::Files,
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
