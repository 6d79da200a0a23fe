//! The parts of the manual that come from doc comments, for `docs/` and for `explain`.

mod pages;
mod reference;

use argosmith_plan::Level;
use argosmith_rules::{Rule, rules};

/// Those pages of `docs/`, by name.
pub fn pages() -> Vec<(&'static str, String)> {
    let mut pages = vec![("reference.md", reference::reference())];
    pages.extend(pages::pages());
    pages
}

pub(crate) fn sorted_rules() -> Vec<&'static Rule> {
    let mut all: Vec<_> = rules().collect();
    all.sort_by_key(|rule| rule.name);
    all
}

/// The first paragraph of a rule's docs, on one line.
pub(crate) fn summary(rule: &Rule) -> String {
    let docs = rule.docs();
    docs.lines()
        .take_while(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// A rule's level, and whether it can be silenced.
pub(crate) fn level(rule: &Rule) -> &'static str {
    match (rule.level, rule.allowable) {
        (Level::Warning, _) => "A warning. `allow` can silence it.",
        (Level::Error, true) => "An error. `allow` can silence it.",
        (Level::Error, false) => "An error that cannot be silenced.",
    }
}
