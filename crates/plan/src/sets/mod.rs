//! ApplicationSets of the user's own, discovery, and what Applications read from the checkout.

mod checkout;
mod destinations;
mod discovery;
mod entry;
mod generator;
mod installed;
mod kustomization;
mod manifests;
mod scope;
mod set;
mod sources;
mod template;
mod text;

use std::collections::BTreeMap;
use std::sync::Arc;

use argosmith_model::{Str, Value};

pub use destinations::{Destinations, KnownCluster};
pub(crate) use discovery::discover;
pub use installed::Installed;
pub use scope::{group, is_cluster_scoped};
pub(crate) use set::lower;
pub(crate) use sources::own_value_file;
pub use sources::{is_own_repo, sources};
pub use text::map_text;
pub(crate) use text::with_actions;

use crate::{Application, Plan};

/// The user's sets, and what is known of all Applications.
#[derive(Default)]
pub struct Lowered {
    /// The clusters of each Argo CD.
    pub destinations: BTreeMap<Str, Destinations>,
    /// The settings of each Argo CD.
    pub installed: BTreeMap<Str, Installed>,
    /// The template of each set that cannot be expanded, as an Application. Its strings may hold `{{`.
    pub templates: Vec<Application>,
    /// The objects in an Application's folders of plain manifests, by its place in
    /// [`Plan::applications`].
    pub manifests: BTreeMap<usize, Vec<Arc<[Value]>>>,
}

/// Runs once every Application and output file is final.
pub(crate) fn finish(plan: &mut Plan) {
    plan.sets.installed = installed::of(plan);
    sources::check(plan);
}
