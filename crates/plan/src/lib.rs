//! Lowers an Argosmith fleet to objects, Helm values and Terraform, as data with origins.
//!
//! Lowering never fails and does no I/O. It carries on with whatever a broken fleet gives it, so
//! that the rules can report every fault in one run.

pub mod apps;
pub mod arc;
mod checkouts;
pub mod clusters;
mod files;
pub mod handover;
pub mod install;
mod lower;
mod output;
mod patch;
mod plain;
mod plan;
mod platforms;
mod query;
pub mod review;
pub mod secrets;
pub mod sets;
pub mod settings;
pub mod stored;

pub use files::{DataFile, IgnoredFile, Unreadable};
pub use lower::lower;
pub use output::{Cause, Content, Finding, Level, Output, OutputFile, Place};
pub use patch::{IdlePatch, Patched};
pub use plain::{Loose, Unread, is_placeholder, of_plain};
pub use plan::{Noted, Plan, wave};
pub use query::{EXPORT_FORMAT, answer};
