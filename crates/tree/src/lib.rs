//! `manifests/`: its text, how the disk differs from that, and writing it safely.
//!
//! This is all of the command line that runs once for each file. It is a crate of its own so that a
//! fleet's profile can optimize it and not the rest.

mod changes;
mod record;
mod text;
mod write;

pub use changes::{Change, Changes};
pub use record::Record;
pub use text::{Tree, claimed_paths, header, read_back, render, text};
pub use write::{BARRIER, BARRIER_TEXT, apply};
