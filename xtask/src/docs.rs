//! `cargo xtask docs`: writes the pages that come from doc comments.

use std::path::Path;
use std::process::ExitCode;

pub fn main() -> ExitCode {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
    for (name, text) in argosmith_cli::manual::pages() {
        if let Err(error) = std::fs::write(docs.join(name), text) {
            eprintln!("error: cannot write docs/{name}: {error}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
