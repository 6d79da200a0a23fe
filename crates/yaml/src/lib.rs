//! Reads and writes YAML so that Go's readers see the same data.
//!
//! Helm, kubectl and Argo CD read much as YAML 1.1 does, where `yes`, `on` and `1_000` are not strings.
//! serde-saphyr quotes all such strings; serde_yaml does not, so it never writes.

mod git;
mod ignored;
mod program;
mod read;
mod write;

pub use git::{Git, RunningGit};
pub use ignored::{Ignored, checkout};
pub use program::run_program;
pub use read::*;
pub use write::{write, write_all, write_compact};
