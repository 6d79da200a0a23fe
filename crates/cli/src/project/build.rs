//! Has Cargo check the config, and reads what its build stage left.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use argosmith_model::Value;
use argosmith_plan::{Level, Output, OutputFile, Place, stored};
use cargo_metadata::Message;
use cargo_metadata::camino::Utf8PathBuf;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};

use super::{Broken, Evaluation, Project, locate};
use crate::style::count;

/// What one `cargo check` of a config gave.
#[derive(Default)]
pub struct Build {
    /// What the compiler said, findings included.
    pub messages: Vec<CompilerMessage>,
    /// What the build stage left, if it got to run.
    pub output: Option<Output>,
    stage: Option<PathBuf>,
    /// The output's files, as `argosmith_plan::stored` has them.
    stored: String,
}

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

impl Project {
    /// Checks the config.
    pub fn build(&self) -> Result<Build> {
        let mut cargo = locate::cargo();
        cargo.args([
            "check",
            "--lib",
            "--message-format=json-diagnostic-rendered-ansi",
            "--package",
            &self.package.repr,
        ]);
        cargo.current_dir(&self.workspace).stdin(Stdio::null());
        if io::stderr().is_terminal() {
            cargo.stderr(Stdio::inherit());
        } else {
            cargo.arg("--quiet");
        }
        let ran = cargo.output().context("cannot run `cargo`")?;
        let (mut build, mut plan) = (Build::default(), None);
        for message in Message::parse_stream(&ran.stdout[..]) {
            match message? {
                Message::CompilerMessage(said) => {
                    build.messages.extend(CompilerMessage::new(said.message))
                }
                Message::BuildScriptExecuted(script) if script.package_id == self.package => {
                    plan = Some(script.out_dir)
                }
                Message::CompilerArtifact(artifact)
                    if artifact.package_id == self.package && artifact.target.is_custom_build() =>
                {
                    build.stage = artifact.filenames.into_iter().next().map(Into::into);
                }
                _ => {}
            }
        }
        if !ran.status.success() && build.errors() == 0 {
            bail!(
                "Cargo could not build the config\n{}",
                String::from_utf8_lossy(&ran.stderr).trim_end()
            );
        }
        let read = |out: Utf8PathBuf| {
            io::Result::Ok((
                fs::read(out.join("plan.json"))?,
                fs::read_to_string(out.join("files.jsonl"))?,
            ))
        };
        match plan.map(read) {
            Some(Ok((plan, stored))) => {
                build.stored = stored;
                let output = Output::decode(&plan);
                build.output = Some(output.context("this program cannot read the config's plan: run it as `cargo xtask`, which has the config's own version")?);
            }
            _ if build.errors() > 0 => {}
            _ => bail!("the config left no plan: its build.rs must call `argosmith::build!();`"),
        }
        Ok(build)
    }

    /// Like [`Evaluation::query`], even if the fleet has findings, as long as it type-checks.
    pub fn query(&self, query: &[&str]) -> Result<Value> {
        let build = self.build()?;
        match build.output {
            Some(output) => Evaluation {
                project: self.clone(),
                output,
                stage: build.stage,
                stored: build.stored,
            }
            .query(query),
            None => self.evaluate()?.query(query),
        }
    }
}

fn decode(lines: &str) -> Result<Vec<OutputFile>> {
    stored::split(lines)
        .iter()
        .map(|file| Ok(file.decode()?))
        .collect()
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

impl Build {
    /// The files that the config gives.
    pub fn files(&self) -> Result<Vec<OutputFile>> {
        decode(&self.stored)
    }

    /// How many errors there are. The plan's own count stands in if the compiler was silenced.
    pub fn errors(&self) -> usize {
        let compiled = self
            .messages
            .iter()
            .filter(|message| message.level == Level::Error)
            .count();
        let planned = self
            .output
            .iter()
            .flat_map(|output| &output.findings)
            .filter(|finding| finding.level == Level::Error);
        if compiled > 0 {
            compiled
        } else {
            planned.count()
        }
    }

    pub(super) fn into_evaluation(self, project: &Project) -> Result<Evaluation> {
        match (self.errors(), self.output) {
            (0, Some(output)) => Ok(Evaluation {
                project: project.clone(),
                output,
                stage: self.stage,
                stored: self.stored,
            }),
            (errors, output) => {
                if !self
                    .messages
                    .iter()
                    .any(|message| message.level == Level::Error)
                {
                    output
                        .iter()
                        .flat_map(|output| &output.findings)
                        .for_each(|finding| crate::style::error(finding.text()));
                }
                Err(Broken(format!("the fleet has {}", count(errors, "error"))).into())
            }
        }
    }
}

impl Evaluation {
    /// The files that the config gives.
    pub fn files(&self) -> Result<Vec<OutputFile>> {
        decode(&self.stored)
    }

    /// Puts a question to the config: see `argosmith_plan::answer`.
    pub fn query(&self, query: &[&str]) -> Result<Value> {
        let stage = self
            .stage
            .as_ref()
            .context("Cargo did not name the config's build script")?;
        let answer = tempfile::NamedTempFile::new()?;
        let mut command = Command::new(stage);
        command
            .arg(answer.path())
            .args(query)
            .current_dir(&self.project.config);
        let status = command
            .env("CARGO_MANIFEST_DIR", &self.project.config)
            .stdout(Stdio::null())
            .status()
            .context("cannot run the config")?;
        if !status.success() {
            bail!("the config failed with {status}");
        }
        serde_json::from_slice::<Result<Value, String>>(&fs::read(answer.path())?)?
            .map_err(|refusal| anyhow!(refusal))
    }
}
