//! `manifests/`: its text, how the disk differs from that, writing it safely, and what merging one
//! version over another does to the clusters.
//!
//! This is all of the command line that runs once for each file. It is a crate of its own so that a
//! fleet's profile can optimize it and not the rest. It runs no program.

mod changes;
pub mod compare;
pub mod harmless;
mod record;
mod snapshot;
pub mod state;
mod text;
mod write;

pub use changes::{Change, Changes};
pub use record::Record;
pub use snapshot::{IsOwn, Snapshot};
pub use text::{Tree, claimed_paths, header, read_back, render, text};
pub use write::{BARRIER, BARRIER_TEXT, apply};

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
