//! Findings about a cluster: a subject, a cause and a fix.

use argosmith_argocd::object::ObjectKey;
use argosmith_model::Value;
use argosmith_plan::{Finding, Level};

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

/// Adds the evidence to a finding.
pub trait Quoting: Sized {
    fn quoting_from(self, witness: &str, message: &str) -> Finding;

    /// Adds Argo CD's own words.
    fn quoting(self, message: &str) -> Finding {
        self.quoting_from("Argo CD", message)
    }
}

impl Quoting for Finding {
    fn quoting_from(mut self, witness: &str, message: &str) -> Finding {
        const MAX_CHARACTERS: usize = 600;
        let mut evidence = message.split_whitespace().collect::<Vec<_>>().join(" ");
        evidence.retain(|c| !c.is_control());
        // Go wraps errors from the outside in, so the cause is at the end.
        if let Some((start, _)) = evidence.char_indices().nth_back(MAX_CHARACTERS) {
            evidence.replace_range(..start, "…");
        }
        if !evidence.is_empty() {
            self.message += &format!("\n{witness} says: {evidence}");
        }
        self
    }
}
