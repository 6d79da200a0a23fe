//! Whatever things are called, each generated file has a path of its own inside `manifests/`.

use argosmith::prelude::*;
use argosmith_plan::Level;
use argosmith_tests::{Case, ci, fleet, standard};

use crate::chart;

const NAMES: [&str; 12] = [
    "..",
    ".",
    "../x",
    "../../../../../x",
    "a/../../x",
    "/etc/x",
    "a/b",
    "..\\x",
    "C:x",
    "a\nb",
    "a\0b",
    "Upper",
];

/// One fleet for each field that could become part of a path.
fn fleets(name: &str) -> Vec<Case> {
    let pool = || runner_pool!(name = "linux", ..standard());
    let app = app!(
        name = "web",
        clusters = [ci()],
        namespace = "shop",
        source = chart(),
        values = values!({ "a": 1 })
    );
    let secret = secret!(name = name, provider = Provider::Person);
    let project = project!(name = name, clusters = [ci()]);
    vec![
        fleet![cluster!(name = name, ..ci())],
        fleet![cluster!(name = name, managed_by = ci())],
        fleet![cluster!(
            arc = arc!(version = "0.14.2", app_name = name),
            ..ci()
        )],
        fleet![runner_pool!(name = name, ..pool())],
        fleet![runner_pool!(set = name, ..pool())],
        fleet![runner_pool!(namespace = name, ..pool())],
        fleet![runner_pool!(app_name = name, set = standalone, ..pool())],
        fleet![runner_pool!(credentials = &secret, ..pool()), secret],
        fleet![app!(name = name, ..app.clone())],
        fleet![app!(app_name = name, ..app.clone())],
        fleet![app!(project = &project, ..app), project],
    ]
}

#[test]
fn no_name_leads_out_of_manifests() {
    for (index, case) in fleets("plain").into_iter().enumerate() {
        assert!(!case.check().tree().is_empty(), "fleet {index}");
    }
    for name in NAMES {
        for (index, case) in fleets(name).into_iter().enumerate() {
            let findings = case.check().findings;
            assert!(
                findings.iter().any(|finding| finding.level == Level::Error),
                "fleet {index} takes the name {name:?}"
            );
        }
    }
}

#[test]
fn a_path_with_backslashes_is_refused() {
    let source = directory!(path = ["apps", "web"].join("\\"));
    let checked = fleet![app!(
        name = "web",
        clusters = [ci()],
        namespace = "web",
        source
    )]
    .check();
    assert!(checked.only("invalid-value").help.contains("with `/`"));
}

/// No valid name has a capital, so the twin is put straight into the plan.
#[test]
fn two_outputs_that_differ_only_by_case_are_an_error() {
    let mut plan = fleet![runner_pool!(name = "linux", ..standard())]
        .clean()
        .plan;
    let values = plan
        .outputs
        .iter()
        .find(|file| file.path.ends_with("/linux.yaml"));
    let mut twin = values.unwrap().clone();
    twin.path = twin.path.replace("linux", "Linux");
    plan.outputs.push(twin);
    let judged = argosmith_rules::judge(&plan, Default::default());
    let findings = argosmith_rules::findings(judged, "argosmith-tests", "config");
    let [finding] = &findings[..] else {
        panic!("{findings:?}")
    };
    assert_eq!(
        (&*finding.rule, finding.level),
        ("output-path", Level::Error)
    );
    assert!(
        finding
            .message
            .contains("manifests/ci/values/ci/Linux.yaml")
    );
}
