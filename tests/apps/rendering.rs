//! Rendering, as far as it goes without Helm. The end-to-end tests have the rest.

use std::path::Path;

use argosmith::prelude::*;
use argosmith_cli::project::Project;
use argosmith_cli::repository::render::{self, Context};
use argosmith_plan::apps::{RENDERS_FACT, Render, is_exact_version};
use argosmith_tests::{Case, ci, fleet, repository};

use crate::chart;

fn without_tools(workspace: &Path) -> Context {
    Context {
        helm: "no-such-helm".into(),
        kustomize: "no-such-kustomize".into(),
        ..Context::new(workspace, &workspace.join("target"))
    }
}

fn rendering(app: App) -> Case {
    fleet![
        cluster!(kubernetes_version = "1.34.1", ..ci()),
        app!(name = "web", render = true, ..app)
    ]
}

#[test]
fn a_rendered_app_syncs_a_folder_and_has_no_values_file() {
    let checked = rendering(app!(values = values!({ "a": 1 }), ..chart())).clean();
    let source = &checked.application("web")["spec"]["source"];
    assert_eq!(source["path"], "manifests/ci/rendered/ci/web");
    assert!(source["helm"].is_null() && !checked.tree().contains_key("ci/values/ci/web.yaml"));
}

#[test]
fn a_missing_helm_is_named_and_needed_only_to_render() {
    let folder = tempfile::tempdir().unwrap();
    let context = without_tools(folder.path());
    assert!(render::run(&[], None, &context).unwrap().files.is_empty());
    let renders: Vec<Render> = rendering(chart()).clean().fact(RENDERS_FACT);
    let error = format!("{:#}", render::run(&renders, None, &context).unwrap_err());
    assert_eq!(
        error,
        "cannot render `web` on `ci`: `no-such-helm` is not installed, or not on PATH"
    );
}

#[test]
fn what_cannot_be_pinned_is_not_rendered() {
    for source in [
        helm!(parameters = [("a", "b")]),
        helm!(value_files = ["values-ha.yaml"]),
        helm!(version = "1.x"),
        helm!(
            repo = "https://github.com/acme/web",
            revision = "v1.0.0",
            path = "chart",
            chart = unset,
            version = unset
        ),
        helm!(
            repo = unset,
            path = "nowhere",
            chart = unset,
            version = unset
        ),
    ] {
        rendering(app!(source = source, ..chart()))
            .check()
            .only("cannot-render");
    }
    assert!(["1.2.3", "v1.2.3", "1.2.3-rc.1+b"].map(is_exact_version) == [true; 3]);
    assert!(
        [
            "1.2",
            "1.2.x",
            "^1.2.3",
            "1.2.3 - 2.0.0",
            "1.2.3-a || 2",
            "*"
        ]
        .map(is_exact_version)
            == [false; 6]
    );
}

#[test]
fn the_platform_example_needs_no_helm_while_it_is_current() {
    let root = repository().join("examples/platform");
    let evaluation = Project::at(&root).unwrap().evaluate().unwrap();
    assert_eq!(evaluation.output.findings, []);
    let renders: Vec<Render> = evaluation.output.fact(RENDERS_FACT).unwrap();
    let outcome = render::run(&renders, None, &without_tools(&root)).unwrap();
    assert_eq!(
        (renders.len(), outcome.rendered, outcome.problems.len()),
        (3, 0, 0)
    );
    assert_eq!(outcome.files.len(), 9);
}
