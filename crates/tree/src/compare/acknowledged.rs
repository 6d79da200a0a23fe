//! Matching the config's acknowledgements to the destructions of a plan.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_plan::review::ACKNOWLEDGED;

use super::change::Impact;
use super::comparer::Comparison;
use super::verdict::{OBJECTS_MAY_GO, RELEASE_RENAMED};
use crate::Snapshot;

/// Marks each destruction that `after` acknowledges.
///
/// One that `before` holds too has had its merge. If it still counted, a line that was forgotten
/// in the config would wave the same change through a year later.
pub(super) fn apply(comparison: &mut Comparison, before: &Snapshot, after: &Snapshot) {
    let (merged, present) = (read(before), read(after));
    let mut unused: BTreeSet<&String> = present.keys().collect();
    let destructions = comparison.changes.iter_mut();
    for change in destructions.filter(|change| change.verdict.impact == Impact::Destruction) {
        let entry = |line: &String| present.get_key_value(&canonical(line));
        let Some((line, reason)) = change.spellings().iter().find_map(entry) else {
            continue;
        };
        unused.remove(line);
        if merged.get(line) == Some(reason) {
            let spent = "its acknowledgement was merged earlier and is spent: write a new reason";
            change.details.push(spent.into());
        } else {
            change.acknowledged = Some(reason.clone());
        }
    }
    // What was not rendered may hold the very destruction that a line is for.
    for change in &comparison.changes {
        if change.is_not_rendered || [OBJECTS_MAY_GO, RELEASE_RENAMED].contains(&change.verdict) {
            let start = format!("{} on {}: ", change.subject.title(), change.subject.cluster);
            unused.retain(|line| !line.starts_with(&start));
        }
    }
    comparison.unused_acknowledgements = unused.into_iter().cloned().collect();
}

/// Each acknowledged change, with its reason.
fn read(snapshot: &Snapshot) -> BTreeMap<String, String> {
    let file = snapshot
        .generated(ACKNOWLEDGED)
        .map(|file| file.value())
        .unwrap_or_default();
    let entries = file["acknowledged"].items().iter();
    entries
        .map(|entry| {
            (
                canonical(entry["change"].text()),
                entry["reason"].text().into(),
            )
        })
        .collect()
}

/// A line may be typed with `->`, and wrapped.
fn canonical(line: &str) -> String {
    let words: Vec<&str> = line.split_whitespace().collect();
    words.join(" ").replace("->", "→")
}
