//! A plan for a pull request comment.

use argosmith_tree::compare::{Comparison, Impact};

use super::entries::{Entry, SHOWN, acknowledgement, entries, needs_reason, some_of, totals};
use super::objects::{listings, unrendered};
use crate::style::{html, printable};

/// The most characters that GitHub takes in a comment. The plan stays below it in bytes.
pub const COMMENT_LIMIT: usize = 65_536;
/// Room for the headings and closing lines, and for what a workflow adds.
const RESERVE: usize = 2_000;
/// The most characters of one line of users' text.
const LONGEST_LINE: usize = 500;
/// The room that one app's objects get, however many apps there are.
const LEAST_SHARE: usize = 1_500;
/// What the last two lines of that take.
const CLOSING: usize = 40;
/// How many denied changes the declaration to paste lists.
const ACKNOWLEDGED: usize = 30;

/// The plan. If it is too long, the least harmful changes are left out and counted.
pub fn markdown(comparison: &Comparison, base: &str) -> String {
    // The comment lets a workflow find its earlier post and replace it.
    let mut text = format!(
        "<!-- argosmith plan -->\n### Plan: {}\n\nCompared with {}.\n",
        totals(comparison),
        code(base)
    );
    for note in &comparison.notes {
        text += &format!("\n> [!NOTE]\n> {note}\n");
    }
    if !comparison.unseen_sets.is_empty() {
        text += "\n> [!NOTE]\n> The plan cannot see the Applications of these sets:\n";
        let sets: Vec<String> = comparison
            .unseen_sets
            .iter()
            .map(ToString::to_string)
            .collect();
        text.extend(
            some_of(&sets)
                .iter()
                .map(|set| format!("> - {}\n", code(set))),
        );
    }
    if !comparison.unrendered.is_empty() {
        text += "\n> [!CAUTION]\n> These cannot be rendered, so the plan may miss a destruction. The job's log says why.\n";
        let apps = Vec::from_iter(comparison.unrendered.iter().map(unrendered));
        text.extend(
            some_of(&apps)
                .iter()
                .map(|app| format!("> - {}\n", code(app))),
        );
    }
    let ending = ending(comparison);
    let room = COMMENT_LIMIT.saturating_sub(RESERVE + ending.len());
    let mut left_out = 0;
    for impact in Impact::ALL {
        let mut last_verdict = None;
        for entry in entries(comparison, impact) {
            let mut part = match last_verdict {
                None => format!("\n#### {}\n", impact.heading()),
                Some(_) => String::new(),
            };
            let verdict = entry.change.verdict;
            if last_verdict.replace(verdict) != Some(verdict) {
                part.push('\n');
                if needs_reason(entry.change) {
                    part += &match verdict.safe_way {
                        "" => format!("{}\n\n", verdict.reason),
                        safe_way => format!("{} **Safe way:** {safe_way}\n\n", verdict.reason),
                    };
                }
            }
            part += &item(&entry);
            if left_out > 0 || text.len() + part.len() > room {
                left_out += 1;
            } else {
                text += &part;
            }
        }
    }
    if left_out > 0 {
        text += &format!(
            "\n**{left_out} more do not fit in a comment.** `cargo xtask plan` lists them all.\n"
        );
    }
    let objects = objects(comparison, room.saturating_sub(text.len()));
    text + &objects + &ending
}

/// Each app's objects, folded away, in at most `room` bytes and a closing line.
fn objects(comparison: &Comparison, room: usize) -> String {
    let (listings, mut text, mut left_out) = (listings(comparison), String::new(), 0);
    for (at, listing) in listings.iter().enumerate() {
        // No app takes the room of those after it.
        let share = (room.saturating_sub(text.len()) / (listings.len() - at)).max(LEAST_SHARE);
        let mut part = format!(
            "\n<details><summary><code>{}</code></summary>\n\n",
            html(&listing.headline)
        );
        for (shown, line) in listing.lines.iter().enumerate() {
            let item = format!("- {}\n", code(line));
            if part.len() + item.len() + CLOSING > share {
                part += &format!("- and {} more\n", listing.lines.len() - shown);
                break;
            }
            part += &item;
        }
        part += "\n</details>\n";
        match text.len() + part.len() > room {
            true => left_out += 1,
            false => text += &part,
        }
    }
    if left_out > 0 {
        text += &format!(
            "\n**The objects of {left_out} more do not fit in a comment.** `cargo xtask plan --render` lists them all.\n"
        );
    }
    if text.is_empty() {
        text
    } else {
        format!("\n#### Objects\n{text}")
    }
}

fn item(entry: &Entry) -> String {
    let mut text = format!("- {}\n", code(&entry.headline));
    for detail in &entry.details {
        text += &format!("  - {}\n", code(detail));
    }
    if let Some(reason) = &entry.change.acknowledged {
        text += &format!("  - **Acknowledged:** {}\n", code(reason));
    }
    text
}

fn ending(comparison: &Comparison) -> String {
    let mut text = String::new();
    let declaration = acknowledgement(comparison, ACKNOWLEDGED);
    // Each line of the user's is inside a string literal, so none can close the fence.
    if let Some(declaration) = declaration.filter(|text| text.len() < COMMENT_LIMIT / 4) {
        text += &format!(
            "\n<details><summary>If you mean to destroy these, add this to the config and give a \
             reason</summary>\n\n```rust\n{declaration}```\n\n</details>\n"
        );
    }
    if !comparison.unused_acknowledgements.is_empty() {
        text += "\nThese acknowledgements match nothing and can be deleted:\n\n";
        for line in comparison.unused_acknowledgements.iter().take(SHOWN) {
            text += &format!("- {}\n", code(line));
        }
    }
    text
}

/// A code span, the one place where GitHub makes no link, mention, emoji or HTML out of text.
fn code(text: &str) -> String {
    let text = printable(text);
    let text = match text.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    };
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}
