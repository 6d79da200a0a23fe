//! Review before a merge: `plan`, `graph` and `explain`.

pub mod explain;
pub mod git;
pub mod graph;
pub(crate) mod harmless;
mod pages;
pub mod plan;
mod snapshot;
mod state;
mod text;
mod warning;

use anyhow::Result;
pub use pages::pages;
pub use snapshot::{Files, Snapshot};
pub use warning::warning;

use crate::Outcome;

/// The review commands.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Say what merging would do to the clusters
    Plan(plan::Flags),
    /// Draw the fleet: roots, sets, applications and pools, by cluster
    Graph(graph::Options),
    /// Say why a rule exists and how to fix it, or where a value came from
    Explain(explain::Flags),
}

/// Runs one of them.
pub fn run(command: Command) -> Result<Outcome> {
    match command {
        Command::Plan(flags) => plan::run(&flags),
        Command::Graph(options) => graph::run(&options),
        Command::Explain(flags) => explain::run(&flags),
    }
}
