//! Running rustfmt.

use std::process::Command;

/// `source` as rustfmt leaves it, or unchanged if that is not installed.
pub fn format(source: String) -> String {
    let mut rustfmt = Command::new("rustfmt");
    match argosmith_yaml::run_program(rustfmt.args(["--edition", "2024"]), source.as_bytes()) {
        Ok(Ok(printed)) => String::from_utf8(printed).unwrap_or(source),
        _ => source,
    }
}
