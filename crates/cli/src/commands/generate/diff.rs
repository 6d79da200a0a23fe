//! The report of `generate --check`.

use std::time::Duration;

use anstream::println;
use anstyle::Style;
use similar::TextDiff;

use crate::Outcome;
use crate::style::{ADDED, REMOVED, STRONG, count};
use crate::tree::{Change, Changes};

pub fn report(changes: &Changes) -> Outcome {
    for change in &changes.changed {
        let state = match (&change.old, &change.new) {
            (None, _) => "missing",
            (_, None) => "orphaned",
            _ => "stale",
        };
        println!("{STRONG}{state}: manifests/{}{STRONG:#}", change.path);
        print_diff(change);
    }
    for (path, what) in &changes.foreign {
        println!("{STRONG}in the way: manifests/{path}{STRONG:#} is {what}");
    }
    match changes.changed.len() + changes.foreign.len() {
        0 => {
            println!(
                "manifests/ is up to date ({})",
                count(changes.unchanged.len(), "file")
            );
            Outcome::Clean
        }
        differing => {
            println!(
                "manifests/ differs from the config in {}: run `cargo xtask generate` and commit the result",
                count(differing, "file")
            );
            Outcome::Found
        }
    }
}

fn print_diff(Change { path, old, new }: &Change) {
    let name = |side: &str, text: &Option<String>| {
        if text.is_some() {
            format!("{side}/manifests/{path}")
        } else {
            "/dev/null".into()
        }
    };
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_lines(old.as_deref().unwrap_or(""), new.as_deref().unwrap_or(""));
    for line in diff
        .unified_diff()
        .header(&name("a", old), &name("b", new))
        .to_string()
        .lines()
    {
        let style = match line.as_bytes().first() {
            Some(b'+') => ADDED,
            Some(b'-') => REMOVED,
            _ => Style::new(),
        };
        println!("{style}{line}{style:#}");
    }
    println!();
}
