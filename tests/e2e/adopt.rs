//! Installing, `init`, `new` and `import`, with real builds of the workspaces that they write.

mod cut_over;
mod import;
mod install;
mod tutorial;

use std::path::{Path, PathBuf};
use std::process::Command;

use argosmith_lab::Lab;
use argosmith_tests::{Ran, cli, repository};

/// This repository's own, so that no dependency is built again.
fn target_folder() -> PathBuf {
    let program = PathBuf::from(cli().get_program());
    program.ancestors().nth(2).unwrap().into()
}

/// Runs `command` in `folder`.
fn run(mut command: Command, folder: &Path, arguments: &[&str]) -> Ran {
    command.current_dir(folder).args(arguments);
    command
        .env("CARGO_TARGET_DIR", target_folder())
        .env("NO_COLOR", "1");
    command.output().unwrap().into()
}

fn cargo() -> Command {
    Command::new(env!("CARGO"))
}

/// A Cargo that builds a new workspace unoptimized, and under a version of the running test's own.
const PLAIN_CARGO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/e2e/adopt/plain-cargo.sh");

/// `command`, with [`PLAIN_CARGO`] for every workspace that it builds.
fn unoptimized(mut command: Command) -> Command {
    let test = std::thread::current()
        .name()
        .unwrap()
        .replace([':', '_'], "-");
    command.envs([
        ("CARGO", PLAIN_CARGO),
        ("REAL_CARGO", env!("CARGO")),
        ("CONFIG_VERSION", &test),
    ]);
    command
}

/// The command line, whose Helm reaches only the lab's charts.
fn cli_in(lab: &Lab) -> Command {
    unoptimized(lab.command(cli().get_program()))
}

/// Copies a fixture repository's files into `folder`.
fn copy_fixture(name: &str, folder: &Path) {
    let source = format!("tests/adopt/fixtures/{name}/.");
    let arguments = ["-R", &source, folder.to_str().unwrap()];
    run(Command::new("cp"), repository(), &arguments).exits(0);
}
