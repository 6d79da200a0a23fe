//! Prints findings: for people, for tools, and for GitHub.
//!
//! `base` is always the folder from which a finding's places are named.

use std::path::Path;

use anyhow::Result;
use argosmith_plan::{Finding, Level, Place};
use serde::Serialize;

use crate::Outcome;
use crate::style::{ERROR, STRONG, WARNING, count, printable};

/// The version of `--format json`.
const JSON_FORMAT: u32 = 1;
/// The rule of the compiler's own messages.
pub const COMPILER: &str = "rustc";
/// A longer line of source is not shown.
const LONGEST_LINE: usize = 200;

/// The values of `--format`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// As the compiler shows them
    Human,
    /// One JSON object, for tools
    Json,
    /// Annotations, for a GitHub workflow
    Github,
}

/// Prints them on stdout, as a command's result.
pub fn print(findings: &[Finding], base: &Path) {
    (findings.iter()).for_each(|finding| anstream::print!("{}", human(finding, base)));
}

/// Prints them on stderr, beside another result.
pub fn eprint(findings: &[Finding], base: &Path) {
    (findings.iter()).for_each(|finding| anstream::eprint!("{}", human(finding, base)));
}

pub fn errors(findings: &[Finding]) -> usize {
    findings.iter().filter(|one| one.is_error()).count()
}

/// Like `1 error, 2 warnings`.
pub fn totals(findings: &[Finding]) -> String {
    let errors = errors(findings);
    let warnings = count(findings.len() - errors, "warning");
    format!("{}, {warnings}", count(errors, "error"))
}

pub fn outcome(findings: &[Finding]) -> Outcome {
    match errors(findings) {
        0 => Outcome::Clean,
        _ => Outcome::Found,
    }
}

/// What the compiler has shown for it, or else the like, with its line of source.
pub fn human(finding: &Finding, base: &Path) -> String {
    if let Some(shown) = &finding.shown {
        return shown.clone();
    }
    let style = match finding.level {
        Level::Error => ERROR,
        Level::Warning => WARNING,
    };
    let mut message = finding.message.lines().map(inert);
    let data = finding.data.as_ref();
    let mut text = format!(
        "{style}{}{style:#}: {STRONG}{}{}{STRONG:#}\n",
        finding.level,
        data.map_or(String::new(), |place| inert(&format!("{place}: "))),
        message.next().unwrap_or_default()
    );
    text.extend(data.and_then(|place| excerpt(place, base)));
    if let Some(place) = &finding.source {
        text += &format!("  --> {}\n", inert(&place.to_string()));
        text.extend(excerpt(place, base));
    }
    text.extend(message.map(|line| format!("  {line}\n")));
    if !finding.help.is_empty() {
        let help = Vec::from_iter(finding.help.lines().map(inert));
        text += &format!("  help: {}\n", help.join("\n    "));
    }
    if !finding.rule.is_empty() {
        text += &format!("  more: cargo xtask explain {}\n", inert(&finding.rule));
    }
    text + "\n"
}

/// A line that may come from a chart or a cluster, and so must not steer the terminal.
fn inert(line: &str) -> String {
    Vec::from_iter(line.split('\t').map(printable)).join("\t")
}

/// The line at `place`, unless a secret could be in it.
fn excerpt(place: &Place, base: &Path) -> Option<String> {
    let index = place.line.checked_sub(1)?;
    let text = argosmith_yaml::read_text(&base.join(&place.file)).ok()?;
    let line = text.lines().nth(index as usize)?;
    if line.len() > LONGEST_LINE || may_be_secret(&text, line) {
        return None;
    }
    let mut shown = format!("  {} | {}\n", place.line, inert(line));
    if let Some(column) = place.column.checked_sub(1) {
        let before = inert(&String::from_iter(line.chars().take(column as usize)));
        let margin = " ".repeat(place.line.to_string().len());
        shown += &format!("  {margin} | {}^\n", before.replace(|c| c != '\t', " "));
    }
    Some(shown)
}

fn may_be_secret(_file: &str, _line: &str) -> bool {
    true
}

/// One object, which also has the fields of `more`.
pub fn json(findings: &[Finding], more: impl Serialize) -> Result<String> {
    #[derive(Serialize)]
    struct Entry<'a> {
        rule: &'a str,
        level: Level,
        message: &'a str,
        help: &'a str,
        place: &'a Option<Place>,
        data_place: &'a Option<Place>,
    }
    #[derive(Serialize)]
    struct Report<'a, T> {
        format: u32,
        findings: Vec<Entry<'a>>,
        #[serde(flatten)]
        more: T,
    }
    let entries = findings.iter().map(|finding| Entry {
        rule: &finding.rule,
        level: finding.level,
        message: &finding.message,
        help: &finding.help,
        place: &finding.source,
        data_place: &finding.data,
    });
    Ok(serde_json::to_string_pretty(&Report {
        format: JSON_FORMAT,
        findings: entries.collect(),
        more,
    })?)
}

/// A workflow command. GitHub wants places from the top of the repository.
pub fn annotation(finding: &Finding) -> String {
    let text = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let property = |value: &str| text(value).replace(':', "%3A").replace(',', "%2C");
    let mut properties = Vec::new();
    if let Some(place) = finding.data.as_ref().or(finding.source.as_ref()) {
        properties.push(format!("file={}", property(&place.file)));
        let position = [("line", place.line), ("col", place.column)];
        let known = position.iter().filter(|(_, at)| *at > 0);
        properties.extend(known.map(|(name, at)| format!("{name}={at}")));
    }
    if !finding.rule.is_empty() {
        properties.push(format!("title={}", property(&finding.rule)));
    }
    let mut message = finding.message.clone();
    if !finding.help.is_empty() {
        message += &format!("\nhelp: {}", finding.help);
    }
    let properties = properties.join(",");
    format!("::{} {properties}::{}", finding.level, text(&message))
}
