//! Running Cargo.

use std::env;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, MetadataCommand, PackageId};

/// The Cargo that runs us, for a call of its own.
pub fn command() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    leave(&mut cargo);
    cargo
}

/// Drops what the `cargo xtask` around us has set: that would make another Cargo rebuild.
pub fn leave(command: &mut Command) {
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_")
            || text.starts_with("CARGO_MANIFEST_")
            || text == "OUT_DIR"
        {
            command.env_remove(&name);
        }
    }
}

/// The packages of the workspace around `folder`, or Cargo's message.
pub fn metadata(folder: &Path) -> Result<Result<Metadata, String>> {
    let arguments = ["metadata", "--no-deps", "--format-version=1"];
    Ok(
        match super::output(command().args(arguments).current_dir(folder))? {
            Ok(json) => Ok(MetadataCommand::parse(json)?),
            Err(said) => Err(said),
        },
    )
}

/// Checks a package's library, with one more variable set. A terminal gets Cargo's progress.
pub fn check(workspace: &Path, package: &PackageId, variable: (&str, &str)) -> Result<Output> {
    let mut cargo = command();
    cargo.args(["check", "--lib", "--package", &package.repr]);
    cargo.arg("--message-format=json-diagnostic-rendered-ansi");
    cargo.current_dir(workspace).stdin(Stdio::null());
    cargo.envs([variable]);
    if io::stderr().is_terminal() {
        cargo.stderr(Stdio::inherit());
    } else {
        cargo.arg("--quiet");
    }
    cargo.output().context("cannot run `cargo`")
}
