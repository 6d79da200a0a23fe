//! Runs another program, and reads a bounded amount of what it prints.

use std::io::{self, ErrorKind, Write};
use std::process::{Child, Command, Stdio};
use std::thread;

use crate::read_stream;

/// More than a file may hold, because kubectl prints every Application of a fleet at once.
const MAX_OUTPUT: usize = 512 << 20;

/// What the command prints for `input`, or its own message if it fails. An error if it cannot be started.
pub fn run_program(command: &mut Command, input: &[u8]) -> io::Result<Result<Vec<u8>, String>> {
    let mut child = start(command.stderr(Stdio::piped()))?;
    let (Some(mut stdin), Some(stdout), Some(stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(ErrorKind::BrokenPipe.into());
    };
    // A pipe is closed at the limit, which ends the program that writes to it.
    let said = thread::spawn(|| read_stream(stderr, MAX_OUTPUT).unwrap_or_default());
    let printed = thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        read_stream(stdout, MAX_OUTPUT)
    });
    let status = child.wait()?;
    let printed = printed.map_err(|error| {
        let program = command.get_program().display();
        io::Error::other(format!("cannot read what `{program}` prints: {error}"))
    })?;
    if status.success() {
        return Ok(Ok(printed));
    }
    let said = said.join().unwrap_or_default();
    Ok(Err(match String::from_utf8_lossy(&said).trim() {
        "" => status.to_string(),
        message => message.to_owned(),
    }))
}

/// Starts it with a pipe for its input and one for its output.
pub(crate) fn start(command: &mut Command) -> io::Result<Child> {
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    started.map_err(|error| {
        let program = command.get_program().display();
        let message = match error.kind() {
            ErrorKind::NotFound => format!("`{program}` is not installed, or not on PATH"),
            _ => format!("cannot run `{program}`: {error}"),
        };
        io::Error::new(error.kind(), message)
    })
}
