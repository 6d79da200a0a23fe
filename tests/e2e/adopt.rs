//! Installing, `init`, `new` and `import`, with real builds of the workspaces that they write.

mod cut_over;
mod import;
mod install;
mod tutorial;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use argosmith_lab::Lab;
use argosmith_tests::{Ran, cli, repository};

/// Every workspace here has a package called `config`, and they share a target folder.
fn exclusive() -> MutexGuard<'static, ()> {
    static BUILDING: Mutex<()> = Mutex::new(());
    BUILDING.lock().unwrap_or_else(PoisonError::into_inner)
}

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

/// The command line, whose Helm reaches only the lab's charts.
fn cli_in(lab: &Lab) -> Command {
    lab.command(cli().get_program())
}

/// Copies a fixture repository's files into `folder`.
fn copy_fixture(name: &str, folder: &Path) {
    let source = format!("tests/adopt/fixtures/{name}/.");
    let arguments = ["-R", &source, folder.to_str().unwrap()];
    run(Command::new("cp"), repository(), &arguments).exits(0);
}
