//! The files that reach a config past Argosmith's reader: through the compiler, or `std::fs`.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use argosmith_model::RepoPath;
use argosmith_plan::{Finding, Level, Place};
use argosmith_yaml::Ignored;

use super::Project;
use crate::tools::git::keeps_crlf;
use crate::workspace::checkout::slashed;

/// An error for each of `files` that would make `plan` differ in another checkout.
pub fn faults(project: &Project, files: BTreeSet<&Path>, plan: &str) -> Result<Vec<Finding>> {
    let (mut ignored, mut faults) = (Ignored::around(&project.root), Vec::new());
    // The plan can be huge, and most checkouts have no CRLF.
    let has_crlf = LazyCell::new(|| plan.contains("\\r\\n"));
    let is_shown = |line: String| *has_crlf && plan.contains(&line);
    for file in files {
        if file.starts_with(&project.target) {
            continue;
        }
        let (message, help) = if ignored.holds(file)? {
            (
                "Git ignores this file, and the config could copy what it holds into manifests/",
                "keep a secret in a Secret; if the file holds none, commit it with `git add --force`",
            )
        } else if longest_crlf_line(file).is_some_and(is_shown) && !keeps_crlf(file)? {
            (
                "this file's CRLF line ends would reach manifests/, which then differs in other checkouts",
                "read it with `argosmith::read`, or give it an `eol` in .gitattributes and check it out again",
            )
        } else {
            continue;
        };
        let name = match file.strip_prefix(&project.root) {
            Ok(inside) => RepoPath::join([slashed(inside).as_str()]),
            Err(_) => file.display().to_string(),
        };
        faults.push(Finding {
            rule: "unreadable-file".into(),
            data: Some(Place::file(name)),
            ..Finding::new(Level::Error, message, help)
        });
    }
    Ok(faults)
}

/// The file's longest line that ends in CRLF, as the plan's JSON would have it.
fn longest_crlf_line(file: &Path) -> Option<String> {
    let bytes = argosmith_yaml::read_bytes(file).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.contains('\r').then_some(&text)?.split_inclusive('\n');
    let longest = lines
        .filter(|line| line.ends_with("\r\n"))
        .max_by_key(|line| line.len());
    let json = serde_json::Value::from(longest?).to_string();
    Some(json[1..json.len() - 1].into())
}
