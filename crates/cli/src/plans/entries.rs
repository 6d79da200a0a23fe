//! What the printed forms of a plan share: its entries, its totals and the acknowledgement.

use std::collections::HashMap;

use argosmith_tree::compare::{Change, Comparison, Impact, VERDICTS};

use crate::style::count;

/// The same change to more subjects than this is told once.
const TOLD_SINGLY: usize = 3;
/// How many details, or names of subjects, a person is shown.
pub(super) const SHOWN: usize = 12;

/// One change, or the same change to many subjects.
pub(super) struct Entry<'a> {
    pub change: &'a Change,
    pub headline: String,
    pub details: Vec<String>,
}

/// The changes of one impact, ordered so that those with one reason are neighbours.
pub(super) fn entries(comparison: &Comparison, impact: Impact) -> Vec<Entry<'_>> {
    let (mut groups, mut index) = (Vec::<Vec<&Change>>::new(), HashMap::new());
    for change in comparison
        .changes
        .iter()
        .filter(|change| change.verdict.impact == impact)
    {
        let sameness = (
            change.verdict,
            change.subject.kind,
            &change.summary,
            &change.details,
            &change.acknowledged,
        );
        let at = *index.entry(sameness).or_insert(groups.len());
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(change);
    }
    let mut entries = Vec::new();
    for group in groups {
        if group.len() > TOLD_SINGLY {
            entries.push(folded(&group));
        } else {
            entries.extend(group.into_iter().map(|change| Entry {
                change,
                headline: change.line(),
                details: some_of(&change.details),
            }));
        }
    }
    // What still needs an acknowledgement comes first, where no size limit can cut it.
    let position = |entry: &Entry| VERDICTS.iter().position(|v| *v == entry.change.verdict);
    entries.sort_by_cached_key(|entry| (entry.change.acknowledged.is_some(), position(entry)));
    entries
}

fn folded<'a>(group: &[&'a Change]) -> Entry<'a> {
    let change = group[0];
    let mut clusters: Vec<&str> = group
        .iter()
        .map(|change| &*change.subject.cluster)
        .collect();
    clusters.dedup();
    let mut names: Vec<String> = group
        .iter()
        .map(|change| change.subject.name.clone())
        .collect();
    names.sort();
    names.dedup();
    let place = match clusters.len() {
        ..=TOLD_SINGLY => clusters.join(", "),
        many => count(many, "cluster"),
    };
    Entry {
        change,
        headline: format!(
            "{} on {place}: {}",
            count(group.len(), change.subject.kind),
            change.summary
        ),
        details: [vec![some_of(&names).join(", ")], some_of(&change.details)].concat(),
    }
}

pub(super) fn some_of(lines: &[String]) -> Vec<String> {
    if lines.len() <= SHOWN {
        return lines.to_vec();
    }
    let more = format!("and {} more", lines.len() - (SHOWN - 1));
    lines[..SHOWN - 1].iter().cloned().chain([more]).collect()
}

/// `1 destruction, 2 updates`.
pub(super) fn totals(comparison: &Comparison) -> String {
    let counts = Impact::ALL.map(|impact| (comparison.count(impact), impact.noun()));
    let present = counts.iter().filter(|(count, _)| *count > 0);
    let part = |(number, noun): &(usize, &str)| match comparison.not_rendered() {
        unseen @ 1.. if *noun == Impact::Update.noun() => {
            format!("{} ({unseen} not rendered)", count(*number, noun))
        }
        _ => count(*number, noun),
    };
    let parts: Vec<String> = present.map(part).collect();
    if parts.is_empty() {
        "no changes".into()
    } else {
        parts.join(", ")
    }
}

/// The declaration that accepts the first `most` denied changes, to paste into the config.
pub(super) fn acknowledgement(comparison: &Comparison, most: usize) -> Option<String> {
    let line = |change: &Change| format!("            {:?},\n", change.line());
    let lines: String = comparison.denied().take(most).map(line).collect();
    (!lines.is_empty()).then(|| {
        format!(
            "#[declare]\npub fn acknowledged() -> Acknowledgement {{\n    acknowledgement!(\n        \
             changes = [\n{lines}        ],\n        reason = \"\",\n    )\n}}\n"
        )
    })
}

/// Whether a reviewer needs the reason, which for a plain addition or update says nothing new.
pub(super) fn needs_reason(change: &Change) -> bool {
    !["added", "updated"].contains(&change.verdict.name)
}
