//! One `cargo check` of a config.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use argosmith_plan::{Level, Place, stored};
use cargo_metadata::Message;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};

use super::fresh::Unit;
use super::{Project, locate};

/// An error or a warning of the compiler.
pub struct CompilerMessage {
    /// How much it matters.
    pub level: Level,
    /// Its first part, without the source.
    pub message: String,
    /// All of it, in colour.
    pub rendered: String,
    /// Where it points, from the workspace's folder.
    pub place: Option<Place>,
}

/// What Cargo reported.
#[derive(Default)]
pub struct Checked {
    pub messages: Vec<CompilerMessage>,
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
    let mut cargo = locate::cargo();
    cargo.args([
        "check",
        "--lib",
        "--message-format=json-diagnostic-rendered-ansi",
        "--package",
        &project.package.repr,
    ]);
    cargo.current_dir(&project.workspace).stdin(Stdio::null());
    cargo.env(stored::RUN_VARIABLE, run);
    if io::stderr().is_terminal() {
        cargo.stderr(Stdio::inherit());
    } else {
        cargo.arg("--quiet");
    }
    let ran = cargo.output().context("cannot run `cargo`")?;
    let (mut checked, mut artifacts, mut scripts) = (Checked::default(), Vec::new(), Vec::new());
    for message in Message::parse_stream(&ran.stdout[..]) {
        match message? {
            Message::CompilerMessage(said) => {
                checked.messages.extend(CompilerMessage::new(said.message))
            }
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
    let explained = |message: &CompilerMessage| message.level == Level::Error;
    if !ran.status.success() && !checked.messages.iter().any(explained) {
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

impl CompilerMessage {
    fn new(diagnostic: Diagnostic) -> Option<CompilerMessage> {
        let level = match diagnostic.level {
            DiagnosticLevel::Error | DiagnosticLevel::Ice => Level::Error,
            DiagnosticLevel::Warning => Level::Warning,
            _ => return None,
        };
        let number = |number: usize| u32::try_from(number).unwrap_or(0);
        let place = diagnostic
            .spans
            .iter()
            .find(|span| span.is_primary)
            .map(|span| Place {
                file: span.file_name.replace('\\', "/"),
                line: number(span.line_start),
                column: number(span.column_start),
            });
        Some(CompilerMessage {
            level,
            rendered: diagnostic.rendered?,
            message: diagnostic.message,
            place,
        })
    }
}
