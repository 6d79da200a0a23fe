//! A plan as it lies in `OUT_DIR`: a line that names the run, then one of JSON for the [`Output`]
//! and for each file.
//!
//! An edit changes few lines of a large fleet, and `generate` decodes only those.

use std::hash::{DefaultHasher, Hasher};

use crate::{Output, OutputFile};

/// The plan's file in `OUT_DIR`.
pub const FILE: &str = "plan.jsonl";
/// Names a command's call of Cargo, which can so tell whether the build stage ran in it.
pub const RUN_VARIABLE: &str = "ARGOSMITH_RUN";
/// Makes the build stage write nothing, and end its output with the [`fingerprint`] of its plan.
pub const FINGERPRINT_FLAG: &str = "--fingerprint";

/// One file, not yet decoded.
pub struct StoredFile<'a> {
    /// Changes whenever the file's path, source or content does.
    pub fingerprint: u64,
    json: &'a str,
}

impl StoredFile<'_> {
    /// The file.
    pub fn decode(&self) -> serde_json::Result<OutputFile> {
        let mut reader = serde_json::Deserializer::from_str(self.json);
        // A values file at the limit of nesting lies deeper still in an Application.
        reader.disable_recursion_limit();
        serde::Deserialize::deserialize(&mut reader)
    }
}

/// The lines for `output` and `files`.
pub fn encode(output: &Output, files: &[OutputFile]) -> serde_json::Result<Vec<u8>> {
    let mut lines = serde_json::to_vec(output)?;
    lines.push(b'\n');
    for file in files {
        serde_json::to_writer(&mut lines, file)?;
        lines.push(b'\n');
    }
    Ok(lines)
}

/// The files in their lines.
pub fn split(lines: &str) -> Vec<StoredFile<'_>> {
    lines
        .lines()
        .map(|json| StoredFile {
            fingerprint: fingerprint(json),
            json,
        })
        .collect()
}

/// A quick hash, for caches only: it may differ between builds of the tool.
#[inline(never)]
pub fn fingerprint(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(text.as_bytes());
    hasher.finish()
}
