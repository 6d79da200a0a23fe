//! Parses the command line and dispatches.

use std::env;
use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::{adopt, check, cluster, export, generate, health, review, style};

const EXAMPLES: &str = "\
Examples:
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
    #[command(flatten)]
    Review(review::Command),
    #[command(flatten)]
    Health(health::Command),
    /// Print the evaluated fleet as JSON
    Export(export::Flags),
    #[command(flatten)]
    Adopt(adopt::Command),
    #[command(flatten)]
    Cluster(cluster::Command),
}

/// How a command that could run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Exit 0.
    Clean,
    /// Exit 1: there is a finding or a difference.
    Found,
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
        Command::Review(command) => review::run(command),
        Command::Health(command) => health::run(command),
        Command::Adopt(command) => adopt::run(command),
        Command::Cluster(command) => cluster::run(command),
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
