//! One module for each command: flags in, text out. None uses another.

mod audit;
mod bootstrap;
mod check;
mod completions;
mod doctor;
pub mod explain;
pub mod export;
pub mod generate;
pub mod graph;
pub mod health;
pub mod import;
mod init;
mod new;
pub mod plan;
mod rehearse;
mod size;
mod why;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::{Outcome, style};

const EXAMPLES: &str = "\
Examples:
  argosmith audit .                 Check a repository of plain YAML
  argosmith init fleet              Start a fleet in fleet/
  argosmith import . --into fleet   Convert this repository's YAML
  cargo xtask generate              Write manifests/ from config/
  cargo xtask generate --check      Fail if manifests/ is out of date
  cargo xtask plan --base main      Say what merging would do to the clusters
  cargo xtask new pool gpu-runners  Add a runner pool to config/

`cargo xtask COMMAND` and `argosmith COMMAND` are the same program.
Exit status: 0 is success, 1 is a finding or a difference, 2 is a failure to run.";

/// Argo CD fleets and GitHub Actions runners in typed Rust, checked at compile time.
#[derive(Parser)]
#[command(name = "argosmith", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write manifests/ from the config
    Generate(generate::Flags),
    /// Report the fleet's errors and warnings
    Check(check::Flags),
    /// Say what merging would do to the clusters
    Plan(plan::Flags),
    /// Sync the fleet, or a change to it, on a throwaway Kubernetes and Argo CD
    #[command(after_help = rehearse::EXAMPLES)]
    Rehearse(rehearse::Flags),
    /// Draw the fleet: roots, sets, applications and pools, by cluster
    Graph(graph::Options),
    /// Say why a rule exists and how to fix it, or where a value came from
    Explain(explain::Flags),
    #[command(flatten)]
    Health(health::Command),
    /// Print the evaluated fleet as JSON
    Export(export::Flags),
    /// Check any Argo CD repository of plain YAML, with no config
    #[command(after_help = audit::EXAMPLES)]
    Audit(audit::Flags),
    /// Start a fleet in a folder
    #[command(after_help = init::EXAMPLES)]
    Init(init::Arguments),
    /// Add a pool, an app, a cluster or a health check to the config
    #[command(after_help = new::EXAMPLES)]
    New(new::Arguments),
    /// Convert an existing GitOps repository to a fleet, without redeploying anything
    #[command(after_help = import::EXAMPLES)]
    Import(import::Arguments),
    /// Print a script that completes commands in a shell
    #[command(after_help = completions::EXAMPLES)]
    Completions(completions::Arguments),
    /// Install Argo CD on a cluster, apply the root Application and follow it
    #[command(after_help = bootstrap::EXAMPLES)]
    Bootstrap(bootstrap::Flags),
    /// Read a cluster, and name the cause and the fix of what is wrong on it
    #[command(after_help = doctor::EXAMPLES)]
    Doctor(doctor::Flags),
    /// Say why a pool's jobs wait on a cluster
    #[command(after_help = why::EXAMPLES)]
    Why(why::Flags),
    /// Propose runner counts and schedules from a history of jobs
    #[command(after_help = size::EXAMPLES)]
    Size(size::Flags),
}

/// Help and errors name the program as the user typed it, which for a fleet's `xtask` is an alias.
fn parse() -> Cli {
    let mut arguments: Vec<_> = env::args_os().collect();
    let program = arguments.first_mut();
    if let Some(program) = program.filter(|it| Path::new(it).file_stem() == Some("xtask".as_ref()))
    {
        *program = "cargo xtask".into();
    }
    Cli::parse_from(arguments)
}

/// Runs the command that this process's arguments name.
pub fn main() -> ExitCode {
    let outcome = match parse().command {
        Command::Generate(flags) => generate::run(&flags),
        Command::Check(flags) => check::run(&flags),
        Command::Export(flags) => export::run(&flags),
        Command::Plan(flags) => plan::run(&flags),
        Command::Rehearse(flags) => rehearse::run(&flags),
        Command::Graph(options) => graph::run(&options),
        Command::Explain(flags) => explain::run(&flags),
        Command::Health(command) => health::run(command),
        Command::Audit(flags) => audit::run(&flags),
        Command::Init(arguments) => init::run(arguments).map(|()| Outcome::Clean),
        Command::New(arguments) => new::run(&arguments).map(|()| Outcome::Clean),
        Command::Import(arguments) => import::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments, Cli::command()),
        Command::Bootstrap(flags) => bootstrap::run(&flags),
        Command::Doctor(flags) => doctor::run(&flags),
        Command::Why(flags) => why::run(&flags),
        Command::Size(flags) => size::run(&flags),
    };
    match outcome {
        Ok(Outcome::Clean) => ExitCode::SUCCESS,
        Ok(Outcome::Found) => ExitCode::from(1),
        Err(error) => {
            style::error(format_args!("{error:#}"));
            ExitCode::from(if error.is::<crate::project::Broken>() {
                1
            } else {
                2
            })
        }
    }
}
