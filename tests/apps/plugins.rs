//! Config management plugins.

use argosmith::prelude::*;
use argosmith_tests::{Case, ci, fleet};

use crate::{chart, yaml};

fn with(source: PluginSource) -> Case {
    let tanka = config_management_plugin!(
        name = "tanka",
        version = "v1",
        image = "grafana/tanka:0.36.0",
        generate = ["tk", "show"]
    );
    let source = plugin!(
        repo = "https://github.com/acme/web",
        revision = "v1.0.0",
        path = "deploy",
        ..source
    );
    fleet![
        cluster!(argocd = argocd!(plugins = [tanka]), ..ci()),
        app!(name = "web", source = source, ..chart())
    ]
}

#[test]
fn a_plugin_gets_its_sidecar_and_configuration() {
    let checked = with(plugin!(
        name = "tanka",
        env = [("A", "b")],
        parameters = values!({ "one": "a", "many": ["b"] })
    ))
    .clean();
    let expected = "{name: tanka-v1, env: [{name: A, value: b}], parameters: [{name: one, string: a}, {name: many, array: [b]}]}";
    assert_eq!(
        checked.application("web")["spec"]["source"]["plugin"],
        yaml(expected)
    );
    let values = checked.yaml("ci/install/values.yaml");
    assert_eq!(
        values["configs"]["cmp"],
        yaml("{create: true, plugins: {tanka: {version: v1, generate: {command: [tk, show]}}}}")
    );
    let sidecar = values["repoServer"]["extraContainers"].named("cmp-tanka");
    assert_eq!(
        sidecar["volumeMounts"].named("argocd-cmp-cm")["subPath"],
        "tanka.yaml"
    );
}

#[test]
fn a_misspelt_plugin_and_a_number_are_errors() {
    assert!(
        with(plugin!(name = "tank-v1"))
            .check()
            .only("unknown-plugin")
            .help
            .contains("tanka")
    );
    with(plugin!(
        name = "tanka",
        parameters = values!({ "count": 1 })
    ))
    .check()
    .only("invalid-value");
}
