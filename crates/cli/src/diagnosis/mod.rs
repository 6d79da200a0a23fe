//! What is wrong on a live cluster, for `doctor` and `why`: a subject, a cause and a fix. It only reads.

pub mod application;
pub mod clock;
pub mod conditions;
pub mod deletions;
pub mod failed_sync;
pub mod objects;
pub mod pool;
mod pruning;
pub mod secrets;

use argosmith_argocd::object::ObjectKey;
use argosmith_model::Value;
use argosmith_plan::{Finding, Level};

pub use crate::findings::Quoting;

/// How a finding names an object.
pub fn subject(object: &Value) -> String {
    ObjectKey::of(object, "").to_string()
}

pub fn error(subject: &str, cause: impl AsRef<str>, fix: impl Into<String>) -> Finding {
    Finding::new(Level::Error, format!("{subject}: {}", cause.as_ref()), fix)
}

/// For what may pass by itself, or does no harm yet.
pub fn warning(subject: &str, cause: impl AsRef<str>, fix: impl Into<String>) -> Finding {
    Finding {
        level: Level::Warning,
        ..error(subject, cause, fix)
    }
}
