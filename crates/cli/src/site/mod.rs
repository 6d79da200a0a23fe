//! One cluster of the fleet: what it should hold, and how the commands reach it.

mod argocd;
pub mod secrets;

use anyhow::Result;
pub use argocd::{APPLICATIONS, ARGOCD_CRDS, ArgoCd, how_to_install, tracked_by};
use argosmith_plan::install::Site;
use serde::de::DeserializeOwned;

use crate::project::Evaluation;
use crate::tools::kubectl::Kubectl;

/// The config's answer to a query.
pub fn ask<T: DeserializeOwned>(evaluation: &Evaluation, query: &[&str]) -> Result<T> {
    Ok(serde_json::from_value(serde_json::to_value(
        evaluation.query(query)?,
    )?)?)
}

/// What the cluster of this name should hold.
pub fn of(evaluation: &Evaluation, cluster: &str) -> Result<Site> {
    ask(evaluation, &["site", cluster])
}

/// A cluster of the fleet, and how to reach it.
#[derive(clap::Args)]
pub struct Target {
    /// The cluster's name in the config
    cluster: String,
    /// Its context in the kubeconfig. The current context is never assumed
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    context: String,
}

impl Target {
    pub fn site(&self, evaluation: &Evaluation) -> Result<Site> {
        of(evaluation, &self.cluster)
    }

    pub fn kubectl(&self) -> Kubectl {
        Kubectl {
            context: self.context.clone(),
        }
    }
}
