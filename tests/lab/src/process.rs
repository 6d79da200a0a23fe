//! Commands, and the folder that they work in.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::thread;

use tempfile::TempDir;

/// Runs a command to its end.
pub trait Run {
    /// Returns what it printed to stdout, and panics with all its output if it fails.
    fn run(&mut self) -> String;
    /// Like [`Run::run`], with `input` on stdin.
    fn run_with(&mut self, input: &str) -> String;
    /// Returns its stdout if it succeeds, and both streams if it fails.
    fn try_run(&mut self) -> Result<String, String>;
    /// Like [`Run::try_run`], with `input` on stdin.
    fn try_run_with(&mut self, input: &str) -> Result<String, String>;
}

impl Run for Command {
    #[track_caller]
    fn run(&mut self) -> String {
        self.run_with("")
    }

    #[track_caller]
    fn run_with(&mut self, input: &str) -> String {
        match self.try_run_with(input) {
            Ok(stdout) => stdout,
            Err(output) => {
                let arguments: Vec<_> = self.get_args().collect();
                panic!("{:?} {arguments:?} failed:\n{output}", self.get_program())
            }
        }
    }

    fn try_run(&mut self) -> Result<String, String> {
        self.try_run_with("")
    }

    fn try_run_with(&mut self, input: &str) -> Result<String, String> {
        let output = feed(self, input.as_bytes());
        let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        if output.status.success() {
            Ok(stdout)
        } else {
            Err(stdout + &String::from_utf8_lossy(&output.stderr))
        }
    }
}

pub(crate) fn feed(command: &mut Command, input: &[u8]) -> Output {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = spawn(command);
    let mut stdin = child.stdin.take().unwrap();
    thread::scope(|scope| {
        // A command may end without reading its input; its status then tells what happened.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

fn spawn(command: &mut Command) -> Child {
    command
        .spawn()
        .unwrap_or_else(|error| panic!("cannot start {:?}: {error}", command.get_program()))
}

/// A lab's folder. A failed test leaves it behind, for its logs.
pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub(crate) fn new() -> Scratch {
        Scratch(TempDir::with_prefix("argosmith-lab-").unwrap())
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.disable_cleanup(true);
            eprintln!("the lab's logs are in {}", self.path().display());
        }
    }
}

pub(crate) fn new_folder(parent: &Path) -> PathBuf {
    TempDir::with_prefix_in("folder-", parent).unwrap().keep()
}

/// Copies what is in the folder `from` into `to`.
pub(crate) fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    Command::new("cp")
        .arg("-R")
        .arg(from.join("."))
        .arg(to)
        .run();
}
