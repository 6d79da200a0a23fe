//! Argosmith's commands, and this repository's own.

mod bench;
mod docs;
mod e2e;
mod schemas;

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.split_first() {
        Some((command, rest)) if command == "e2e" => e2e::main(rest),
        Some((command, rest)) if command == "bench" => bench::main(rest),
        Some((command, [])) if command == "docs" => docs::main(),
        Some((command, rest)) if command == "schemas" => schemas::main(rest),
        _ => argosmith_cli::main(),
    }
}
