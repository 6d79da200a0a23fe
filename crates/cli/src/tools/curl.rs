//! Running curl.

use std::process::Command;

use anyhow::Result;

use super::output;

/// The text at an HTTP address, or curl's message.
pub fn get(url: &str) -> Result<Result<String, String>> {
    let flags = "--fail --silent --show-error --location --max-time 60 --proto =http,https --url";
    output(Command::new("curl").args(flags.split(' ')).arg(url))
}
