//! Every rule is documented, fires on its bad example and is silent on the fix.

mod mistakes;
mod objects;
mod order;
mod schema;
mod together;

use std::collections::HashSet;

use argosmith::prelude::*;
use argosmith_rules::rules;
use argosmith_tests::{Case, ci, fleet, github, standard};

include!(concat!(env!("OUT_DIR"), "/examples.rs"));

#[track_caller]
fn fires(rule: &str, case: Case) {
    let checked = case.check();
    assert!(
        checked.rules().contains(&rule),
        "the example gave:\n{}",
        checked.report()
    );
    for finding in &checked.findings {
        assert!(
            !finding.token.is_empty() && !finding.help.is_empty(),
            "{finding:?}"
        );
    }
}

/// These need a real build or Helm, so `tests/staged` and `tests/e2e` prove them.
const STAGED: &[&str] = &[
    "chart-needs-api",
    "chart-not-found",
    "misspelt-value",
    "mistyped-value",
    "render-failed",
    "unknown-value",
    "values-not-nested",
    "config-panic",
    "declaration-cycle",
    "missing-declare",
    "unreached-file",
];

#[test]
fn each_rule_has_a_name_docs_and_a_test() {
    let tests = include_str!(concat!(env!("OUT_DIR"), "/examples.rs"));
    let mut names = HashSet::new();
    for rule in rules() {
        let (name, docs) = (rule.name, rule.docs());
        assert!(names.insert(name), "{name} is used twice");
        assert!(
            name.bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'-'),
            "{name}"
        );
        let (prose, _) = docs.split_once("\n# Example\n").unwrap_or_default();
        assert!(
            prose.trim().contains("\n\n"),
            "{name} must say what it checks, then what breaks"
        );
        assert!(
            tests.contains(&format!("fires({name:?}")) || STAGED.contains(&name),
            "{name} has no examples"
        );
        assert!(
            rule.yields_to
                .iter()
                .all(|other| argosmith_rules::rule(other).is_some()),
            "{name}"
        );
    }
}

#[test]
fn the_fleet_that_examples_start_from_is_clean() {
    fleet![ci(), github(), runner_pool!(name = "linux", ..standard())].clean();
}
