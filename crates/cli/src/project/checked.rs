//! One `cargo check` of a config.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use argosmith_plan::stored;
use cargo_metadata::Message;

use super::Project;
use super::compiler::Said;
use super::fresh::Unit;
use crate::tools::cargo;

/// What Cargo reported.
#[derive(Default)]
pub struct Checked {
    pub said: Said,
    /// The compilations of the config and of its dependencies in the user's folders.
    pub units: Vec<Unit>,
    /// The build stage's program, and its place among the units.
    pub stage: Option<(PathBuf, usize)>,
    /// The build stage's `OUT_DIR`, if it has run.
    pub out: Option<PathBuf>,
    /// Why Cargo failed, if the compiler does not say.
    pub failure: Option<String>,
}

/// Checks the config. If Cargo runs the build stage, that notes `run` in its plan.
pub fn check(project: &Project, run: &str) -> Result<Checked> {
    let variable = (stored::RUN_VARIABLE, run);
    let ran = cargo::check(&project.workspace, &project.package, variable)?;
    let (mut checked, mut artifacts, mut scripts) = (Checked::default(), Vec::new(), Vec::new());
    for message in Message::parse_stream(&ran.stdout[..]) {
        match message? {
            Message::CompilerMessage(said) => checked.said.push(said.message),
            Message::BuildScriptExecuted(script) if script.package_id == project.package => {
                checked.out = Some(script.out_dir.into())
            }
            Message::BuildScriptExecuted(script) => scripts.push(script),
            Message::CompilerArtifact(artifact) if Unit::is_local(&artifact) => {
                artifacts.push(artifact)
            }
            _ => {}
        }
    }
    for (index, artifact) in artifacts.iter().enumerate() {
        let unit = Unit::new(project, artifact, &scripts);
        let name = &artifact.target.name;
        (checked.units).push(unit.with_context(|| format!("cannot find the sources of `{name}`"))?);
        if artifact.package_id == project.package && artifact.target.is_custom_build() {
            checked.stage = artifact.filenames.first().map(|file| (file.into(), index));
        }
    }
    if !ran.status.success() && !checked.said.has_errors() {
        checked.failure = Some(String::from_utf8_lossy(&ran.stderr).trim_end().into());
    }
    Ok(checked)
}

impl Checked {
    /// Fails if Cargo did, for a reason that is not in the config.
    pub fn ran(&self) -> Result<()> {
        match &self.failure {
            Some(said) => bail!("Cargo could not build the config\n{said}"),
            None => Ok(()),
        }
    }
}
