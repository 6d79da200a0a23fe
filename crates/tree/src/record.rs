//! What the last run here wrote. It saves making unchanged files again, and reveals hand edits.
//!
//! It is only a cache: each entry is checked against the file on disk before it is believed.

use std::collections::HashMap;
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};

const NAME: &str = "written.txt";

/// One file of the last run.
#[derive(Clone)]
pub struct Written {
    /// From `manifests/`.
    pub path: String,
    /// The fingerprint of its part of the plan; 0 if another tool rendered it.
    pub plan: u64,
    /// The fingerprint of its text.
    pub text: u64,
}

pub struct Record {
    files: Vec<Written>,
    same_tool: bool,
}

/// Changes with each build of this program, which may lay the same plan out differently.
fn tool() -> String {
    format!(
        "{:?}",
        env::current_exe()
            .and_then(fs::metadata)
            .and_then(|exe| Ok((exe.len(), exe.modified()?)))
            .ok()
    )
}

impl Record {
    /// The record in the folder `cache`; empty if there is none.
    pub fn read(cache: &Path) -> Record {
        let text = fs::read_to_string(cache.join(NAME)).unwrap_or_default();
        let (written_by, lines) = text.split_once('\n').unwrap_or_default();
        let file = |line: &str| {
            let number = |at: usize| u64::from_str_radix(line.get(at..at + 16)?, 16).ok();
            Some(Written {
                plan: number(0)?,
                text: number(17)?,
                path: line.get(34..)?.into(),
            })
        };
        Record {
            files: lines.lines().filter_map(file).collect(),
            same_tool: written_by == tool(),
        }
    }

    /// The files that this very program made, by their part of the plan.
    pub fn by_plan(&self) -> HashMap<u64, &Written> {
        self.files
            .iter()
            .filter(|_| self.same_tool)
            .map(|file| (file.plan, file))
            .collect()
    }

    /// The fingerprint of the text that each file was given.
    pub fn texts(&self) -> HashMap<&str, u64> {
        let files = self.files.iter();
        files.map(|file| (&*file.path, file.text)).collect()
    }

    /// Replaces the record in the folder `cache`.
    pub fn write(cache: &Path, files: &[Written]) -> Result<()> {
        let lines: String = files
            .iter()
            .map(|file| format!("{:016x} {:016x} {}\n", file.plan, file.text, file.path))
            .collect();
        let path = cache.join(NAME);
        fs::write(&path, format!("{}\n{lines}", tool()))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
