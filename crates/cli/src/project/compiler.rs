//! What the compiler said of a config, as findings.

use std::collections::HashSet;

use argosmith_plan::{Finding, Level, Place};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};

use crate::findings::COMPILER;

/// The compiler's errors and warnings, each with its notes. Their places start at the Cargo workspace.
#[derive(Default)]
pub struct Said(Vec<(Finding, Vec<String>)>);

impl Said {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let level = match diagnostic.level {
            DiagnosticLevel::Error | DiagnosticLevel::Ice => Level::Error,
            DiagnosticLevel::Warning => Level::Warning,
            _ => return,
        };
        let number = |number: usize| u32::try_from(number).unwrap_or(0);
        let span = diagnostic.spans.iter().find(|span| span.is_primary);
        let finding = Finding {
            rule: COMPILER.into(),
            source: span.map(|span| Place {
                file: span.file_name.replace('\\', "/"),
                line: number(span.line_start),
                column: number(span.column_start),
            }),
            shown: diagnostic.rendered,
            ..Finding::new(level, diagnostic.message, "")
        };
        let notes = diagnostic.children.into_iter().map(|note| note.message);
        self.0.push((finding, notes.collect()));
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|(message, _)| message.is_error())
    }

    pub fn messages(&self) -> Vec<Finding> {
        self.0.iter().map(|(message, _)| message.clone()).collect()
    }

    /// The same, with each warning that only raises one of the rules' findings replaced by that.
    pub fn in_place(&self, ours: &[Finding]) -> Vec<Finding> {
        let texts = Vec::from_iter(ours.iter().map(Finding::text));
        let shown = |(said, notes): &(Finding, Vec<String>)| {
            let mut raised = ours
                .iter()
                .zip(&texts)
                .filter(|(_, text)| raises(said, notes, text));
            // Two values can be wrong in the same words.
            let at_it = raised.clone().find(|(it, _)| is_at(it, said));
            match at_it.or(raised.next()).filter(|(it, _)| !it.is_error()) {
                Some((finding, _)) => Finding {
                    level: said.level,
                    ..finding.clone()
                },
                None => said.clone(),
            }
        };
        self.0.iter().map(shown).collect()
    }

    /// The rules' findings, and then the messages that do not just raise one of those.
    pub fn besides(&self, ours: &[Finding]) -> Vec<Finding> {
        let texts = Vec::from_iter(ours.iter().map(Finding::text));
        let (mut denied, mut others) = (HashSet::new(), Vec::new());
        for (said, notes) in &self.0 {
            match texts.iter().find(|text| raises(said, notes, text)) {
                Some(text) => denied.extend(said.is_error().then_some(text)),
                None => others.push(said.clone()),
            }
        }
        let ours = ours.iter().zip(&texts).map(|(finding, text)| Finding {
            // `#![deny(warnings)]` makes an error of a warning.
            level: match denied.contains(text) {
                true => Level::Error,
                false => finding.level,
            },
            ..finding.clone()
        });
        ours.chain(others).collect()
    }
}

/// The compiler puts words of its own before a warning, and the net of `fleet!()` in a note.
fn raises(said: &Finding, notes: &[String], text: &String) -> bool {
    said.message.ends_with(text) || notes.contains(text)
}

/// A finding's file starts at the fleet's folder, and the compiler's at the Cargo workspace.
fn is_at(finding: &Finding, said: &Finding) -> bool {
    let places = finding.source.as_ref().zip(said.source.as_ref());
    places.is_some_and(|(own, other)| {
        (own.line, own.column) == (other.line, other.column) && other.file.ends_with(&own.file)
    })
}
