//! One line of a plan: what changes, how much it hurts, why, and the safe way.

use argosmith_model::credential::redacted;
use serde::Serialize;

use super::diff::Difference;
use super::verdict::{INSTALL_CHANGED, Verdict};
use crate::state::App;

/// The most differences that a summary spells out.
const IN_SUMMARY: usize = 3;

/// How much a change can hurt, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    /// Something new starts.
    Addition,
    /// Something changes in place.
    Update,
    /// Nothing is lost, but jobs wait, or a person has to act.
    Disruption,
    /// Something that runs is deleted, or Argo CD loses its hold on it.
    Destruction,
}

impl Impact {
    /// All of them, worst first.
    pub const ALL: [Impact; 4] = [
        Impact::Destruction,
        Impact::Disruption,
        Impact::Update,
        Impact::Addition,
    ];

    /// The heading above such changes.
    pub fn heading(self) -> String {
        let (initial, rest) = self.noun().split_at(1);
        format!("{}{rest}s", initial.to_uppercase())
    }

    /// The word for one such change.
    pub fn noun(self) -> &'static str {
        match self {
            Impact::Addition => "addition",
            Impact::Update => "update",
            Impact::Disruption => "disruption",
            Impact::Destruction => "destruction",
        }
    }
}

/// What a change happens to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    /// The cluster that it runs on.
    pub cluster: String,
    /// `pool`, `app`, `set`, `project`, `label` and so on.
    pub kind: &'static str,
    /// Its name.
    pub name: String,
}

impl Subject {
    pub(super) fn new(kind: &'static str, name: &str, cluster: &str) -> Subject {
        Subject {
            cluster: redacted(cluster).into(),
            kind,
            name: name.into(),
        }
    }

    /// The pool or the app that an Application is.
    pub fn of(app: &App) -> Subject {
        match app.pool() {
            Some(pool) => Subject::new("pool", &pool.name, &app.cluster),
            None => Subject::new("app", app.short_name(), &app.cluster),
        }
    }

    /// The name, after its kind unless it is a pool or an app.
    pub fn title(&self) -> String {
        match self.kind {
            "pool" | "app" | "installation" => self.name.clone(),
            kind => format!("{kind} {}", self.name),
        }
    }
}

/// One thing that merging would do.
///
/// Users' text is only ever in the subject, the summary and the details. The verdict's prose is
/// ours, which lets Markdown quote the former and format the latter.
#[derive(Clone, Debug)]
pub struct Change {
    /// What kind of change it is.
    pub verdict: &'static Verdict,
    /// What it happens to.
    pub subject: Subject,
    /// What happens, in a few words.
    pub summary: String,
    /// What else it touches, a line each.
    pub details: Vec<String>,
    /// The settings that differ, for an update.
    pub fields: Vec<Difference>,
    /// The reason that the config gives for accepting it.
    pub acknowledged: Option<String>,
    /// Whether it is an update to objects that were not seen.
    pub is_not_rendered: bool,
}

impl Change {
    pub(super) fn new(
        verdict: &'static Verdict,
        subject: Subject,
        summary: impl Into<String>,
    ) -> Change {
        Change {
            verdict,
            subject,
            summary: redacted(&summary.into()).into(),
            details: Vec::new(),
            fields: Vec::new(),
            acknowledged: None,
            is_not_rendered: false,
        }
    }

    /// A change that consists of these differences, if there are any.
    pub(super) fn of_fields(
        verdict: &'static Verdict,
        subject: Subject,
        fields: Vec<Difference>,
    ) -> Option<Change> {
        let lines: Vec<String> = fields.iter().map(Difference::to_string).collect();
        let mut change = match lines.len() {
            0 => return None,
            1..=IN_SUMMARY => Change::new(verdict, subject, lines.join(", ")),
            count => {
                let what = if verdict == INSTALL_CHANGED {
                    "files"
                } else {
                    "settings"
                };
                Change::new(verdict, subject, format!("{count} {what} change")).with(lines)
            }
        };
        change.fields = fields;
        Some(change)
    }

    pub(super) fn with(mut self, details: impl IntoIterator<Item = String>) -> Change {
        let details = details.into_iter();
        self.details
            .extend(details.map(|line| redacted(&line).into()));
        self
    }

    pub(super) fn not_rendered(mut self) -> Change {
        self.summary += " (not rendered)";
        self.is_not_rendered = true;
        self
    }

    /// The change in one line, which is also how an acknowledgement names it.
    pub fn line(&self) -> String {
        let Subject { cluster, .. } = &self.subject;
        format!("{} on {cluster}: {}", self.subject.title(), self.summary)
    }

    /// Each line that names it: [`Self::line`], and that with any of its withheld values. Never printed.
    pub(super) fn spellings(&self) -> Vec<String> {
        let mut lines = vec![self.line()];
        for field in self.fields.iter().take(IN_SUMMARY) {
            if let Some(values) = &field.withheld {
                let (bare, full) = (field.to_string(), format!("{} {values}", field.name));
                lines.extend(Vec::from_iter(
                    lines.iter().map(|line| line.replacen(&bare, &full, 1)),
                ));
            }
        }
        lines
    }

    /// Whether `--deny-destructive` stops at it.
    pub fn is_denied(&self) -> bool {
        self.verdict.impact == Impact::Destruction && self.acknowledged.is_none()
    }
}
