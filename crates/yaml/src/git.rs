//! The one place that runs Git, for the build stage and the command line alike.

use std::io::{self, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::program::{run_program, start};

/// Git, run in one folder.
#[derive(Clone)]
pub struct Git(PathBuf);

impl Git {
    /// In that folder.
    pub fn at(folder: &Path) -> Git {
        Git(folder.into())
    }

    /// Where it runs.
    pub fn folder(&self) -> &Path {
        &self.0
    }

    /// What it prints, or its message. An error if it cannot be started.
    pub fn run(&self, arguments: &[&str]) -> io::Result<Result<String, String>> {
        self.feed(arguments, "")
    }

    /// Like [`run`](Self::run), with `input` on its stdin.
    pub fn feed(&self, arguments: &[&str], input: &str) -> io::Result<Result<String, String>> {
        text(&mut self.command(arguments), input)
    }

    /// Like [`run`](Self::run), about one path.
    pub fn run_on(&self, arguments: &[&str], path: &Path) -> io::Result<Result<String, String>> {
        text(self.command(arguments).arg("--").arg(path), "")
    }

    /// What it prints. Its message is an error.
    pub fn ask(&self, arguments: &[&str]) -> io::Result<String> {
        (self.run(arguments)?).map_err(|said| io::Error::other(format!("git: {said}")))
    }

    /// Its answer without the line end, if it has one.
    pub fn line(&self, arguments: &[&str]) -> Option<String> {
        Some(self.ask(arguments).ok()?.trim().to_owned())
    }

    /// Starts a command that answers one question after another.
    pub fn start(&self, arguments: &[&str], stderr: Stdio) -> io::Result<RunningGit> {
        let mut child = start(self.command(arguments).env("GIT_FLUSH", "1").stderr(stderr))?;
        let answers = BufReader::new(child.stdout.take().ok_or(ErrorKind::BrokenPipe)?);
        Ok(RunningGit { child, answers })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.0).args(arguments);
        command
    }
}

fn text(command: &mut Command, input: &str) -> io::Result<Result<String, String>> {
    let printed = run_program(command, input.as_bytes())?;
    // A file's name need not be UTF-8.
    Ok(printed.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

/// A Git that waits for questions.
pub struct RunningGit {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl RunningGit {
    /// Sends a question, and gives what the answer is read from.
    pub fn ask(&mut self, question: &[u8]) -> io::Result<&mut BufReader<ChildStdout>> {
        let questions = self.child.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        questions.write_all(question)?;
        Ok(&mut self.answers)
    }

    /// Why it has ended, if its stderr is a pipe.
    pub(crate) fn last_words(&mut self) -> String {
        let said = self.child.stderr.take().map(io::read_to_string);
        said.and_then(Result::ok).unwrap_or_default()
    }
}

impl Drop for RunningGit {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.child.wait();
    }
}
