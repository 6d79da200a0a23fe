//! A rule's doc comment, for a terminal.

use argosmith_rules::Rule;

use crate::manual::{level, sorted_rules, summary};
use crate::style::STRONG;

pub(super) fn list() -> String {
    let rules = sorted_rules();
    let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
    let row = |rule: &Rule| {
        format!(
            "{STRONG}{:width$}{STRONG:#}  {:7}  {}\n",
            rule.name,
            rule.level.to_string(),
            summary(rule)
        )
    };
    rules.into_iter().map(row).collect()
}

pub(super) fn page(rule: &Rule) -> String {
    let mut text = format!("{STRONG}{}{STRONG:#}\n{}\n\n", rule.name, level(rule));
    let mut in_code = false;
    for line in rule.docs().lines() {
        if let Some(tag) = line.strip_prefix("```") {
            in_code = !in_code;
            text.extend(
                tag.split_once(' ')
                    .map(|(_, path)| format!("  with {path}:\n")),
            );
        } else if in_code {
            text += format!("    {line}").trim_end();
            text.push('\n');
        } else if let Some(heading) = line.strip_prefix("# ") {
            text += &format!("{STRONG}{heading}{STRONG:#}\n");
        } else {
            text += &format!("{line}\n");
        }
    }
    text
}
