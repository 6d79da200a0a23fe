//! What leaves the Terraform module is destroyed by its next apply.

use argosmith::prelude::*;
use argosmith_tests::{Case, ci, fleet, github};

use crate::support::*;

fn destroyed(before: Case, after: Case) -> Vec<String> {
    let mut lines = lines(&plan_trees(before.check().tree(), after.check().tree()));
    lines.retain(|line| line.starts_with("namespace-destroyed"));
    lines
}

#[test]
fn a_namespace_that_is_still_in_use_is_named() {
    let by_hand = || secret!(provider = Provider::Person, ..github());
    let neighbour = || app!(namespace = "arc-runners", ..chart("cache"));
    let installed = |install: Install| cluster!(argocd = argocd!(install = install), ..ci());
    for (before, after, namespace) in [
        (
            fleet![pool("linux")],
            fleet![pool("linux"), by_hand()],
            "arc-runners",
        ),
        (
            fleet![pool("linux"), neighbour()],
            fleet![neighbour()],
            "arc-runners",
        ),
        (
            fleet![installed(Install::Terraform)],
            fleet![installed(Install::Helm)],
            "argocd",
        ),
    ] {
        let expected = format!(
            "namespace-destroyed: namespace {namespace} on ci: leaves the Terraform module"
        );
        assert_eq!(destroyed(before, after), [expected]);
    }
}

#[test]
fn a_namespace_that_empties_stays_or_was_never_terraforms_is_not() {
    let in_default = || runner_pool!(namespace = "default", ..pool("linux"));
    let by_hand = secret!(provider = Provider::Person, ..github());
    for (before, after) in [
        (fleet![pool("linux")], fleet![]),
        (fleet![pool("linux"), pool("large")], fleet![pool("linux")]),
        (fleet![in_default()], fleet![in_default(), by_hand]),
    ] {
        assert_eq!(destroyed(before, after), [""; 0]);
    }
}
