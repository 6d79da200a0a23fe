//! The pages of `docs/` that come from the rules' doc comments and the plan's verdicts.

use argosmith_rules::Rule;
use argosmith_tree::compare::{Impact, VERDICTS};

use super::{level, sorted_rules, summary};

const RULES: &str = "\
# Rules

<!-- Generated from the doc comments in crates/rules. -->

An error fails `cargo check`, and a warning does not. `cargo xtask explain RULE` prints a rule's section
of this page, and [policies](policies.md) says how to silence a rule, change its level or add your own.

The examples are lists of declarations. They may use a cluster `ci()` with Argo CD and ARC, a Secret
`github()`, and a pool `standard()` that lacks only its name.

| Rule | Level | In `audit` | Finds |
|---|---|---|---|
";

const VERDICT_INTRODUCTION: &str = "\
# Plan verdicts

<!-- Generated from crates/tree/src/compare/verdict.rs. -->

Each change in a [plan](plan.md) has one of these verdicts. The names are those of its JSON.
";

/// Each page, by name.
pub fn pages() -> [(&'static str, String); 2] {
    [("rules.md", rules()), ("verdicts.md", verdicts())]
}

fn rules() -> String {
    let rules = sorted_rules();
    let row = |rule: &&Rule| {
        let (name, summary) = (rule.name, summary(rule).replace('|', "\\|"));
        let audit = if rule.plain { "yes" } else { "" };
        format!(
            "| [`{name}`](#{name}) | {} | {audit} | {summary} |\n",
            rule.level
        )
    };
    let rows: String = rules.iter().map(row).collect();
    RULES.to_owned() + &rows + &rules.iter().copied().map(section).collect::<String>()
}

fn section(rule: &Rule) -> String {
    let mut text = format!("\n## {}\n\n{}\n\n", rule.name, level(rule));
    let mut in_code = false;
    for line in rule.docs().lines() {
        in_code ^= line.starts_with("```");
        text += &match (
            line.strip_prefix("# "),
            line.strip_prefix("```").and_then(|tag| tag.split_once(' ')),
        ) {
            (Some(heading), _) if !in_code => format!("**{heading}**\n\n"),
            (_, Some((language, path))) => format!("\n`{path}`:\n\n```{language}\n"),
            _ => format!("{line}\n"),
        };
    }
    text.replace("\n\n\n", "\n\n")
}

fn verdicts() -> String {
    let mut text = VERDICT_INTRODUCTION.to_owned();
    for impact in Impact::ALL {
        text += &format!(
            "\n## {}\n\n| Verdict | What happens | The safe way |\n|---|---|---|\n",
            impact.heading()
        );
        for verdict in VERDICTS.iter().filter(|verdict| verdict.impact == impact) {
            text += &format!(
                "| `{}` | {} | {} |\n",
                verdict.name, verdict.reason, verdict.safe_way
            );
        }
    }
    text
}
