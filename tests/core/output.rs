//! The defaults that keep a fleet safe, and the sets that deliver pools.

use argosmith::prelude::*;
use argosmith_argocd::{Nowhere, expand};
use argosmith_model::Value;
use argosmith_tests::{Checked, ci, fleet, standard};

fn wave(object: &Value) -> i64 {
    object["metadata"]["annotations"]["argocd.argoproj.io/sync-wave"]
        .text()
        .parse()
        .unwrap_or(0)
}

fn has_option(application: &Value, option: &str) -> bool {
    application["spec"]["syncPolicy"]["syncOptions"]
        .items()
        .iter()
        .any(|given| *given == option)
}

#[test]
fn projects_come_first_then_the_controller_then_pools() {
    let checked = fleet![runner_pool!(name = "linux", ..standard())].clean();
    let files = [
        "projects/ci",
        "applications/arc-controller",
        "applicationsets/github-runners",
    ];
    let waves = files.map(|file| wave(&checked.yaml(&format!("ci/argocd/{file}.yaml"))));
    assert!(waves[0] < waves[1] && waves[1] < waves[2], "{waves:?}");
    assert!(has_option(
        checked.application("arc-controller"),
        "ServerSideApply=true"
    ));
    let pool = checked.application("linux");
    assert!(has_option(pool, "PruneLast=true"));
    assert_eq!(pool["spec"]["syncPolicy"]["retry"]["limit"], 5);
    assert!(pool["metadata"]["finalizers"].is_list());
    assert!(checked.application("bootstrap")["metadata"]["finalizers"].is_null());
}

#[test]
fn a_pool_names_its_secret_with_a_string() {
    // The chart takes a map here for inline credentials.
    let values = fleet![runner_pool!(name = "linux", ..standard())]
        .clean()
        .yaml("ci/values/ci/linux.yaml");
    assert_eq!(values["githubConfigSecret"], "arc-org-github-secret");
}

#[test]
fn removing_a_pool_does_not_shrink_its_project() {
    let project = |checked: Checked| checked.tree().remove("ci/argocd/projects/ci.yaml").unwrap();
    assert_eq!(
        project(
            fleet![runner_pool!(
                name = "linux",
                namespace = "own",
                ..standard()
            )]
            .clean()
        ),
        project(fleet![].clean())
    );
}

#[test]
fn the_controllers_account_follows_its_release() {
    for (release_name, account) in [
        ("ops", "ops-gha-rs-controller"),
        ("my-gha-rs-controller", "my-gha-rs-controller"),
    ] {
        let cluster = cluster!(arc = arc!(release_name, namespace = "control"), ..ci());
        let values = fleet![cluster, runner_pool!(name = "linux", ..standard())]
            .clean()
            .yaml("ci/values/ci/linux.yaml");
        assert_eq!(
            ["namespace", "name"].map(|key| values["controllerServiceAccount"][key].text()),
            ["control", account]
        );
    }
}

#[test]
fn a_standalone_pool_has_its_own_application() {
    let checked = fleet![runner_pool!(name = "linux", set = standalone, ..standard())].clean();
    assert_eq!(
        checked.yaml("ci/argocd/applications/linux.yaml"),
        *checked.application("linux")
    );
    assert!(
        !checked
            .tree()
            .keys()
            .any(|path| path.contains("applicationsets"))
    );
}

#[test]
fn a_set_generates_exactly_the_applications_that_the_rules_saw() {
    let checked = fleet![
        runner_pool!(name = "plain", set = "mixed", ..standard()),
        runner_pool!(
            name = "manual",
            set = "mixed",
            sync = sync!(automated = false),
            ..standard()
        ),
        runner_pool!(
            name = "noted",
            set = "mixed",
            app_name = "other",
            app_annotations = [("note", "{{ .name }} \"x\"")],
            ..standard()
        ),
        runner_pool!(
            name = "adopted",
            set = "mixed",
            release_name = "old",
            allow = [("release-name-differs", "live")],
            ..standard()
        ),
    ]
    .clean();
    let expansion = expand(
        &checked.yaml("ci/argocd/applicationsets/mixed.yaml"),
        &Nowhere,
    );
    assert_eq!(expansion.applications.len(), 4);
    for generated in &expansion.applications {
        let planned = checked.application(generated["metadata"]["name"].text());
        assert_eq!(generated["spec"], planned["spec"]);
        assert_eq!(
            generated["metadata"]["annotations"],
            planned["metadata"]["annotations"]
        );
    }
}
