//! Running Kustomize.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

/// What `program` builds of `folder`, or its message.
pub fn build(program: &Path, folder: &Path, flags: &[&str]) -> Result<Result<String, String>> {
    super::output(Command::new(program).arg("build").args(flags).arg(folder))
}

/// The version of `program`, or its message.
pub fn version(program: &Path) -> Result<Result<String, String>> {
    super::output(Command::new(program).arg("version"))
}
