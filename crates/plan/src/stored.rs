//! The plan's files as they lie in `OUT_DIR`: one line of JSON each.
//!
//! An edit changes few lines of a large fleet, and `generate` decodes only those.

use std::hash::{DefaultHasher, Hasher};

use crate::OutputFile;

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

/// The lines for `files`.
pub fn encode(files: &[OutputFile]) -> serde_json::Result<Vec<u8>> {
    let mut lines = Vec::new();
    for file in files {
        serde_json::to_writer(&mut lines, file)?;
        lines.push(b'\n');
    }
    Ok(lines)
}

/// The files in what [`encode`] gave.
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
