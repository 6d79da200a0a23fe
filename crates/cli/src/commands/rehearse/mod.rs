//! `rehearse`: syncs the fleet, or a change to it, on a throwaway control plane.
//!
//! This process has the network, the config and the caches, and writes a script for each Argo CD.
//! A second one, which has none of them, plays it and says what came of it.

#[cfg(unix)]
mod inside;
#[cfg(unix)]
mod outside;
#[cfg(unix)]
mod script;

use anyhow::Result;

use crate::Outcome;
use crate::findings::Format;

pub const EXAMPLES: &str = "\
Examples:
  cargo xtask rehearse --install               Install the programs that it runs
  cargo xtask rehearse                         Sync the whole fleet from nothing
  cargo xtask rehearse --base origin/main      Sync main, then move to the work tree
  cargo xtask rehearse --cluster prod --keep   One cluster's apps, left up for kubectl";

#[derive(clap::Args)]
pub struct Flags {
    /// First bring up this branch, tag or commit, and report what the work tree then changes
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Only this cluster's apps, and those on the cluster of its Argo CD
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Leave the control plane up, and print how to reach it and how to end it
    #[arg(long)]
    keep: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Only install the pinned programs from conda-forge, with micromamba, into the user's cache
    #[arg(long, exclusive = true)]
    install: bool,
    /// Be the process in isolation
    #[arg(long, hide = true, exclusive = true)]
    inside: bool,
}

#[cfg(unix)]
pub fn run(flags: &Flags) -> Result<Outcome> {
    match flags.inside {
        true => inside::run().map(|()| Outcome::Clean),
        false => outside::run(flags),
    }
}

#[cfg(not(unix))]
pub fn run(_: &Flags) -> Result<Outcome> {
    anyhow::bail!(
        "`rehearse` needs Linux. Run it in WSL 2, in a Linux VM, or on GitHub's Ubuntu runners"
    )
}
