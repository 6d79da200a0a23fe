//! Has Cargo check the config, and reads what its build stage left.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail};
use argosmith_model::Value;
use argosmith_plan::{Finding, Output, OutputFile, stored};

use super::checked::{self, Checked};
use super::fresh::Notes;
use super::{Broken, Evaluation, Project, included};
use crate::findings;
use crate::style::count;
use crate::tools::cargo;

/// A stale dependency can hide a stale user of it, and a file can change while Cargo runs.
const ATTEMPTS: usize = 5;

/// What checking a config gave.
#[derive(Default)]
pub struct Build {
    /// What to show a person: the compiler's messages, with the rules' warnings in their own words.
    pub messages: Vec<Finding>,
    /// Each fault once, under its rule.
    pub findings: Vec<Finding>,
    /// What the build stage left, if it got to run.
    pub output: Option<Output>,
    stage: Option<Stage>,
    /// The output's files, as `argosmith_plan::stored` has them.
    stored: String,
}

/// The build stage's program.
pub(super) struct Stage {
    program: PathBuf,
    out: PathBuf,
    built: SystemTime,
}

impl Stage {
    fn command(&self, project: &Project) -> Command {
        let mut command = Command::new(&self.program);
        cargo::leave(&mut command);
        command
            .current_dir(&project.config)
            .env("CARGO_MANIFEST_DIR", &project.config)
            .env("OUT_DIR", &self.out)
            .stdin(Stdio::null());
        command
    }

    /// Whether it still gives `plan`. Cargo cannot know: a config may read any file or variable.
    fn gives(&self, project: &Project, plan: &str) -> Result<bool> {
        let ran = self.command(project).arg(stored::FINGERPRINT_FLAG).output();
        let printed = ran.context("cannot run the config")?.stdout;
        Ok(printed.ends_with(format!("\n{}\n", stored::fingerprint(plan)).as_bytes()))
    }
}

fn modified(path: &Path) -> Result<SystemTime> {
    let time = fs::metadata(path).and_then(|file| file.modified());
    time.with_context(|| format!("cannot read {}", path.display()))
}

impl Project {
    /// Checks the config, as its files and the environment are now.
    pub fn build(&self) -> Result<Build> {
        let _turn = self.take_turn()?;
        self.build_in_turn()
    }

    /// Worktrees that share a target folder also share the files of their configs in it.
    fn take_turn(&self) -> Result<File> {
        self.lock(&self.target.join("argosmith/build.lock"))
    }

    fn build_in_turn(&self) -> Result<Build> {
        let mut notes = Notes::read(self);
        for _ in 0..ATTEMPTS {
            let started = SystemTime::now();
            let run = format!("{} {started:?}", process::id());
            let checked = checked::check(self, &run)?;
            let mut is_current = true;
            for unit in &checked.units {
                if !notes.prove(unit, started, &self.target) {
                    unit.discard()?;
                    is_current = false;
                }
            }
            if is_current {
                notes.write()?;
                if let Some(build) = self.load(checked, &run)? {
                    return Ok(build);
                }
            }
        }
        bail!("the config's files changed each time that it was built; run this again")
    }

    /// Reads the plan. None if it is outdated, and Cargo has to make it again.
    fn load(&self, checked: Checked, run: &str) -> Result<Option<Build>> {
        checked.ran()?;
        let mut build = Build {
            messages: checked.said.messages(),
            findings: checked.said.messages(),
            ..Build::default()
        };
        let left = |out: &PathBuf| fs::read_to_string(out.join(stored::FILE)).ok();
        let text = checked.out.as_ref().and_then(left);
        let (Some((program, unit)), Some(out), Some(mut text)) = (checked.stage, checked.out, text)
        else {
            if build.errors() == 0 {
                bail!(
                    "the config left no plan: its build.rs must call `argosmith::build!();`, of the same version as this program"
                );
            }
            return Ok(Some(build));
        };
        let stage = Stage {
            built: modified(&program)?,
            program,
            out,
        };
        let (made_in, plan) = text.split_once('\n').unwrap_or_default();
        if made_in != run && !stage.gives(self, plan)? {
            checked.units[unit].discard()?;
            return Ok(None);
        }
        let (output, files) = plan.split_once('\n').unwrap_or_default();
        let output = Output::decode(output).context("this program cannot read the config's plan: run it as `cargo xtask`, which has the config's own version")?;
        text.drain(..text.len() - files.len());

        let opened: Vec<_> = output.opened.iter().map(|it| self.root.join(it)).collect();
        let sources = checked.units.iter().flat_map(|unit| &unit.sources);
        let read: BTreeSet<_> = sources.chain(&opened).map(PathBuf::as_path).collect();
        let faults = included::faults(self, read, &text)?;
        build.findings = [checked.said.besides(&output.findings), faults.clone()].concat();
        build.messages = [checked.said.in_place(&output.findings), faults].concat();
        Ok(Some(Build {
            output: Some(output),
            stage: Some(stage),
            stored: text,
            ..build
        }))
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

impl Build {
    /// The files that the config gives.
    pub fn files(&self) -> Result<Vec<OutputFile>> {
        decode(&self.stored)
    }

    /// How many errors there are. The plan's own count stands in if the compiler was silenced.
    pub fn errors(&self) -> usize {
        match findings::errors(&self.messages) {
            0 => findings::errors(&self.findings),
            compiled => compiled,
        }
    }

    pub(crate) fn into_evaluation(self, project: &Project) -> Result<Evaluation> {
        match (self.errors(), self.output) {
            (0, Some(output)) => Ok(Evaluation {
                project: project.clone(),
                output,
                stage: self.stage,
                stored: self.stored,
            }),
            (errors, _) => {
                if findings::errors(&self.messages) == 0 {
                    findings::eprint(&self.findings, &project.root);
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
        serde_json::from_slice::<Result<Value, String>>(&self.ask(query)?)?
            .map_err(|refusal| anyhow!(refusal))
    }

    /// What the build stage writes for a query.
    pub(crate) fn ask(&self, query: &[&str]) -> Result<Vec<u8>> {
        let _turn = self.project.take_turn()?;
        let again;
        let stage = match &self.stage {
            Some(stage) if modified(&stage.program).is_ok_and(|at| at == stage.built) => stage,
            // Another worktree's build has taken its place.
            _ => {
                again = self.project.build_in_turn()?.stage;
                again.as_ref().context("the config no longer compiles")?
            }
        };
        let answer = tempfile::NamedTempFile::new()?;
        let status = (stage.command(&self.project))
            .arg(answer.path())
            .args(query)
            .stdout(Stdio::null())
            .status()
            .context("cannot run the config")?;
        if !status.success() {
            bail!("the config failed with {status}");
        }
        Ok(fs::read(answer.path())?)
    }
}
