//! One thing that is wrong on a cluster: its cause and its fix.

use std::fmt;

use crate::style::{ERROR, STRONG, WARNING};

pub struct Diagnosis {
    /// A warning may pass by itself, or do no harm yet.
    pub is_error: bool,
    subject: String,
    cause: String,
    /// Whose words the evidence is.
    witness: &'static str,
    evidence: String,
    fix: String,
}

pub fn error(subject: &str, cause: impl Into<String>, fix: impl Into<String>) -> Diagnosis {
    Diagnosis {
        is_error: true,
        subject: subject.into(),
        cause: cause.into(),
        witness: "Argo CD",
        evidence: String::new(),
        fix: fix.into(),
    }
}

pub fn warning(subject: &str, cause: impl Into<String>, fix: impl Into<String>) -> Diagnosis {
    Diagnosis {
        is_error: false,
        ..error(subject, cause, fix)
    }
}

impl Diagnosis {
    /// Adds Argo CD's own words.
    pub fn quoting(self, message: &str) -> Diagnosis {
        const MAX_CHARACTERS: usize = 600;
        let mut evidence = message.split_whitespace().collect::<Vec<_>>().join(" ");
        evidence.retain(|c| !c.is_control());
        // Go wraps errors from the outside in, so the cause is at the end.
        if let Some((start, _)) = evidence.char_indices().nth_back(MAX_CHARACTERS) {
            evidence.replace_range(..start, "…");
        }
        Diagnosis { evidence, ..self }
    }

    /// Adds what an object's status says.
    pub fn quoting_object(self, message: &str) -> Diagnosis {
        Diagnosis {
            witness: "its status",
            ..self.quoting(message)
        }
    }

    /// Adds a line to the fix.
    pub fn or_else(self, line: &str) -> Diagnosis {
        Diagnosis {
            fix: format!("{}\n{line}", self.fix),
            ..self
        }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (level, style) = if self.is_error {
            ("error", ERROR)
        } else {
            ("warning", WARNING)
        };
        writeln!(
            f,
            "{style}{level}{style:#}: {STRONG}{}{STRONG:#}: {}",
            self.subject, self.cause
        )?;
        if !self.evidence.is_empty() {
            writeln!(f, "  {} says: {}", self.witness, self.evidence)?;
        }
        writeln!(f, "  fix: {}", self.fix.replace('\n', "\n    "))
    }
}
