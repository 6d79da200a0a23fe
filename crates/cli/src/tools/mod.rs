//! The other programs that the commands run.

pub mod git;
pub mod kubectl;

use std::io::ErrorKind;
use std::process::{Command, Stdio};
use std::{fmt, thread};

use anyhow::{Context, Result, anyhow};
use argosmith_yaml::read_stream;

/// More than a file may hold, because kubectl prints every Application of a fleet at once.
const MAX_OUTPUT: usize = 512 << 20;

/// A fault in an app, as opposed to a failure to run.
#[derive(Debug)]
pub struct Fault(pub String);

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Fault {}

/// An error that is reported as a fault in the app.
pub fn fault(message: String) -> anyhow::Error {
    Fault(message).into()
}

/// What the command printed, or its own message if it failed. An error if it cannot be started.
pub fn output(command: &mut Command) -> Result<Result<String, String>> {
    let text = |bytes| String::from_utf8(bytes).map_err(|_| "its output is not UTF-8".to_owned());
    Ok(output_bytes(command)?.and_then(text))
}

fn output_bytes(command: &mut Command) -> Result<Result<Vec<u8>, String>> {
    let program = command.get_program().to_string_lossy().into_owned();
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|error| match error.kind() {
            ErrorKind::NotFound => anyhow!("`{program}` is not installed, or not on PATH"),
            _ => anyhow!("cannot run `{program}`: {error}"),
        })?;
    let pipes = child.stdout.take().zip(child.stderr.take());
    let (stdout, stderr) = pipes.context("a child process has no pipes")?;
    // A pipe is closed at the limit, which ends the program that writes to it.
    let said = thread::spawn(|| read_stream(stderr, MAX_OUTPUT).unwrap_or_default());
    let printed = read_stream(stdout, MAX_OUTPUT);
    let status = child.wait()?;
    let printed = printed.with_context(|| format!("cannot read what `{program}` prints"))?;
    if status.success() {
        return Ok(Ok(printed));
    }
    let said = said.join().unwrap_or_default();
    Ok(Err(match String::from_utf8_lossy(&said).trim() {
        "" => status.to_string(),
        message => message.to_owned(),
    }))
}
