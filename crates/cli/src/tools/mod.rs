//! The other programs that the commands run.

pub mod cargo;
pub mod curl;
pub mod git;
pub mod helm;
pub mod kubectl;
pub mod kustomize;
pub mod rustfmt;

use std::ffi::OsString;
use std::fmt;
use std::process::Command;
use std::sync::OnceLock;

use anyhow::Result;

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

static VARIABLES: OnceLock<Vec<(&str, OsString)>> = OnceLock::new();

/// Gives these variables to all that [`output`] runs from now on. Only the first call counts.
pub fn set_variables(variables: Vec<(&'static str, OsString)>) {
    VARIABLES.get_or_init(|| variables);
}

/// What the command printed, or its own message if it failed. An error if it cannot be started.
pub fn output(command: &mut Command) -> Result<Result<String, String>> {
    command.envs(VARIABLES.get().into_iter().flatten().cloned());
    let text = |bytes| String::from_utf8(bytes).map_err(|_| "its output is not UTF-8".to_owned());
    Ok(argosmith_yaml::run_program(command, &[])?.and_then(text))
}
