//! Prints findings: for people, for tools, and for GitHub.
//!
//! `base` is always the folder from which a finding's places are named.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use argosmith_model::credential;
use argosmith_plan::{Finding, Level, Place};
use serde::Serialize;
use serde_json::json;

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

/// Adds the evidence to a finding.
pub trait Quoting: Sized {
    fn quoting_from(self, witness: &str, message: &str) -> Finding;

    /// Adds Argo CD's own words.
    fn quoting(self, message: &str) -> Finding {
        self.quoting_from("Argo CD", message)
    }
}

impl Quoting for Finding {
    fn quoting_from(mut self, witness: &str, message: &str) -> Finding {
        const MAX_CHARACTERS: usize = 600;
        let message = credential::redacted(message);
        let mut evidence = message.split_whitespace().collect::<Vec<_>>().join(" ");
        evidence.retain(|c| !c.is_control());
        // Go wraps errors from the outside in, so the cause is at the end.
        if let Some((start, _)) = evidence.char_indices().nth_back(MAX_CHARACTERS) {
            evidence.replace_range(..start, "…");
        }
        if !evidence.is_empty() {
            self.message += &format!("\n{witness} says: {evidence}");
        }
        self
    }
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
    human_for("cargo xtask", finding, base)
}

/// The same, for somebody who runs the command line as `program`.
pub fn human_for(program: &str, finding: &Finding, base: &Path) -> String {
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
        text += &format!("  more: {program} explain {}\n", inert(&finding.rule));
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

/// Only the line's file tells whether it is in a Secret, or the rest of a value that began above.
fn may_be_secret(file: &str, line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphabetic());
    words.any(|word| credential::is_hint(&word.to_lowercase()))
        || credential::redacted(line) != line
        || file.lines().any(|line| {
            let is_secret = line.contains("kind") && line.contains("Secret");
            is_secret || credential::holds_token(line) || credential::is_assignment(line)
        })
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

/// A log in SARIF 2.1.0, with `notes` as the run's notifications.
pub fn sarif(findings: &[Finding], notes: &[String]) -> Result<String> {
    let names = BTreeSet::from_iter(findings.iter().map(|finding| &*finding.rule));
    let rules = names.into_iter().filter_map(argosmith_rules::rule).map(|rule| {
        json!({ "id": rule.name, "shortDescription": { "text": crate::manual::summary(rule) } })
    });
    let location = |place: &Place| {
        let encoded = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        json!({ "physicalLocation": {
            "artifactLocation": { "uri": String::from_iter(place.file.bytes().map(encoded)) },
            "region": { "startLine": place.line.max(1) },
        } })
    };
    let results = findings.iter().map(|finding| {
        let place = finding.data.as_ref().or(finding.source.as_ref());
        json!({
            "ruleId": finding.rule,
            "level": finding.level.to_string(),
            "message": { "text": with_help(finding) },
            "locations": Vec::from_iter(place.map(location)),
        })
    });
    let notes = (notes.iter()).map(|text| json!({ "level": "note", "message": { "text": text } }));
    Ok(serde_json::to_string_pretty(&json!({
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "argosmith",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(rules),
            } },
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": Vec::from_iter(notes),
            }],
            "results": Vec::from_iter(results),
        }],
    }))?)
}

fn with_help(finding: &Finding) -> String {
    match finding.help.as_str() {
        "" => finding.message.clone(),
        help => format!("{}\nhelp: {help}", finding.message),
    }
}

/// A workflow command that only informs.
pub fn notice(text: &str) -> String {
    format!("::notice::{}", escaped(text))
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

/// A workflow command. GitHub wants places from the top of the repository.
pub fn annotation(finding: &Finding) -> String {
    let property = |value: &str| escaped(value).replace(':', "%3A").replace(',', "%2C");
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
    let properties = properties.join(",");
    format!(
        "::{} {properties}::{}",
        finding.level,
        escaped(&with_help(finding))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(file: &str, line: u32) -> String {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("web.yaml"), file).unwrap();
        let finding = Finding {
            rule: "odd-port".into(),
            source: Some(Place {
                line,
                column: 3,
                ..Place::file("web.yaml")
            }),
            ..Finding::new(Level::Warning, "it is odd\nvery\u{7}", "mend it")
        };
        anstream::adapter::strip_str(&human(&finding, folder.path())).to_string()
    }

    #[test]
    fn a_finding_is_shown_with_its_line() {
        assert_eq!(
            shown("spec:\n  port: 7\n", 2),
            "warning: it is odd\n  --> web.yaml:2\n  2 |   port: 7\n    |   ^\n  very\\u{7}\n  \
             help: mend it\n  more: cargo xtask explain odd-port\n\n"
        );
        assert!(!shown("spec:\n", 9).contains('|'));
    }

    #[test]
    fn a_line_that_may_hold_a_secret_is_left_out() {
        for file in [
            "a:\n  dbPassword: hunter2\n",
            "kind: Secret\n  a: hunter2\n",
            "token: |\n  hunter2\n",
            "a:\n  url: https://hunter2@host/x\n",
        ] {
            assert!(!shown(file, 2).contains("hunter2"), "{file}");
        }
    }
}
