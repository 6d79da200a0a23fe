//! A plan for a terminal.

use anstyle::AnsiColor;
use argosmith_tree::compare::{Comparison, Impact};

use super::entries::{acknowledgement, entries, needs_reason, totals};
use super::objects::listings;
use crate::style::{STRONG, note, printable, wrapped};

/// The plan, with colours that `anstream` strips where they do not belong.
pub fn human(comparison: &Comparison, base: &str) -> String {
    written(comparison, base, acknowledgement(comparison, usize::MAX))
}

/// The same for a repository of plain YAML, which has nowhere to acknowledge a destruction.
pub fn without_config(comparison: &Comparison, base: &str) -> String {
    written(comparison, base, None)
}

fn written(comparison: &Comparison, base: &str, acknowledgement: Option<String>) -> String {
    let mut text = String::new();
    for impact in Impact::ALL {
        let (sign, colour) = match impact {
            Impact::Addition => ('+', AnsiColor::Green),
            Impact::Update => ('~', AnsiColor::Cyan),
            Impact::Disruption => ('!', AnsiColor::Yellow),
            Impact::Destruction => ('-', AnsiColor::Red),
        };
        let (style, entries) = (colour.on_default(), entries(comparison, impact));
        if entries.is_empty() {
            continue;
        }
        text += &format!("{STRONG}{}{STRONG:#}\n", impact.heading());
        for (at, entry) in entries.iter().enumerate() {
            text += &format!("  {style}{sign} {}{style:#}\n", printable(&entry.headline));
            for detail in &entry.details {
                text += &format!("      {}\n", printable(detail));
            }
            if let Some(reason) = &entry.change.acknowledged {
                text += &format!("      acknowledged: {}\n", printable(reason));
            }
            let (verdict, next) = (entry.change.verdict, entries.get(at + 1));
            if needs_reason(entry.change) && next.is_none_or(|next| next.change.verdict != verdict)
            {
                text += &wrapped("    why:  ", verdict.reason);
                text += &wrapped("    safe: ", verdict.safe_way);
                text += if next.is_some() { "\n" } else { "" };
            }
        }
        text.push('\n');
    }
    let listings = listings(comparison);
    if !listings.is_empty() {
        text += &format!("{STRONG}Objects{STRONG:#}\n");
        for listing in listings {
            text += &format!("  {}\n", printable(&listing.headline));
            text.extend(
                listing
                    .lines
                    .iter()
                    .map(|line| format!("    {}\n", printable(line))),
            );
        }
        text.push('\n');
    }
    if let Some(declaration) = acknowledgement {
        text += &format!(
            "If you mean to destroy these, add this to the config and give a reason:\n\n{declaration}\n"
        );
    }
    for line in &comparison.unused_acknowledgements {
        text += &format!(
            "note: the acknowledgement \"{}\" matches nothing and can be deleted\n",
            printable(line)
        );
    }
    for set in &comparison.unseen_sets {
        text += &note(&set.note());
    }
    for line in &comparison.notes {
        text += &note(line);
    }
    text + &format!(
        "{STRONG}Against {}: {}.{STRONG:#}\n",
        printable(base),
        totals(comparison)
    )
}
