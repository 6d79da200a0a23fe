//! What each way of installing writes. The real tools judge it in `tests/e2e`.

mod commands;
mod retries;
mod secrets;

use argosmith::prelude::*;
use argosmith_tests::{Checked, fleet, standard};

fn base() -> ArgoCd {
    argocd!(repo = "https://github.com/acme/gitops", revision = "main")
}

/// A cluster with this Argo CD and one pool, whose Secret Terraform provides.
fn check(argocd: ArgoCd) -> Checked {
    let cluster = cluster!(name = "ci", argocd = argocd, arc = arc!(version = "0.14.2"));
    fleet![cluster, runner_pool!(name = "linux", ..standard())]
        .file("vendor/argocd/kustomization.yaml", "resources: []")
        .file("manifests/ci/install/upstream.yaml", "")
        .check()
}

fn installer_files(checked: &Checked) -> Vec<String> {
    let paths = checked.tree().into_keys();
    paths
        .filter(|path| path.contains("/install/") || path.ends_with("/main.tf"))
        .collect()
}

#[test]
fn each_way_writes_only_its_own_files() {
    let expected: [(Install, &[&str]); 4] = [
        (
            Install::Helm,
            &["ci/install/argocd-cm.yaml", "ci/install/values.yaml"],
        ),
        (
            Install::Terraform,
            &[
                "ci/install/argocd-cm.yaml",
                "ci/install/values.yaml",
                "ci/terraform/main.tf",
            ],
        ),
        (
            Install::Kustomize,
            &[
                "ci/install/argocd-cm.yaml",
                "ci/install/kustomization.yaml",
                "ci/install/namespace.yaml",
            ],
        ),
        (Install::External, &["ci/install/argocd-cm.yaml"]),
    ];
    for (install, files) in expected {
        let checked = check(argocd!(install = install, ..base()));
        assert_eq!(checked.report(), "");
        assert_eq!(installer_files(&checked), files);
        let tree = checked.tree();
        assert!(tree["ci/terraform/secrets.tf"].contains("kubernetes_secret_v1"));
        let is_ours = install != Install::External;
        assert_eq!(
            tree.contains_key("ci/argocd/applications/argocd.yaml"),
            is_ours
        );
        assert_eq!(
            tree["ci/bootstrap.yaml"].contains("kind: Namespace"),
            is_ours
        );
    }
}

#[test]
fn argocd_adopts_the_release_that_was_installed() {
    let checked = check(argocd!(
        install = Install::Terraform,
        folder = "infra",
        release_name = "cd",
        app_name = "self",
        chart_repo = "oci://registry.example/charts/",
        patch = patch!(application = values!({ "spec": { "revisionHistoryLimit": 3 } })),
        root_patch = values!({ "spec": { "revisionHistoryLimit": 4 } }),
        ..base()
    ));
    let own = checked.application("self");
    let chart = &own["spec"]["sources"][0];
    assert_eq!(chart["repoURL"], "registry.example/charts");
    assert_eq!(chart["helm"]["releaseName"], "cd");
    assert_eq!(
        chart["helm"]["valueFiles"][0],
        "$values/infra/manifests/ci/install/values.yaml"
    );
    assert_eq!(own["spec"]["revisionHistoryLimit"], 3);
    let root = checked.application("bootstrap");
    assert_eq!(root["spec"]["revisionHistoryLimit"], 4);
    assert!(own["metadata"]["finalizers"].is_null());
    let main = &checked.tree()["ci/terraform/main.tf"];
    for line in [
        "= \"cd\"",
        "= \"oci://registry.example/charts\"",
        "ignore_changes = all",
    ] {
        assert!(main.contains(line), "no {line} in\n{main}");
    }
}

#[test]
fn terraform_keeps_the_release_if_argocd_does_not() {
    let tree = check(argocd!(
        install = Install::Terraform,
        self_managed = false,
        crd_wait = "1m",
        ..base()
    ))
    .tree();
    assert!(!tree.contains_key("ci/argocd/applications/argocd.yaml"));
    assert!(!tree["ci/terraform/main.tf"].contains("ignore_changes = all"));
    assert!(tree["ci/terraform/variables.tf"].contains("= \"1m\""));
}

#[test]
fn a_patch_for_an_application_that_is_not_there_is_reported() {
    let patch = patch!(application = values!({ "spec": { "revisionHistoryLimit": 3 } }));
    let checked = check(argocd!(self_managed = false, patch, ..base()));
    assert_eq!(checked.rules(), ["unused-install-setting"]);
}

#[test]
fn the_chart_follows_the_version() {
    let cases = [
        (None, None, "9.5.21", None),
        (Some("v3.3.9"), None, "9.5.11", None),
        (Some("3.3.12"), None, "9.5.11", Some("v3.3.12")),
        (Some("3.4.7"), None, "10.1.3", Some("v3.4.7")),
        (Some("3.5.1"), None, "10.3.3", None),
        (Some("4.0.0"), None, "10.11.6", Some("v4.0.0")),
        (None, Some("7.7.12"), "7.7.12", None),
        (Some("3.4.4"), Some("9.5.21"), "9.5.21", Some("v3.4.4")),
    ];
    for (version, pin, chart, tag) in cases {
        let checked = check(argocd!(version = version, chart_version = pin, ..base()));
        assert_eq!(
            checked.application("argocd")["spec"]["sources"][0]["targetRevision"],
            chart
        );
        assert_eq!(
            checked.yaml("ci/install/values.yaml")["global"]["image"]["tag"].as_str(),
            tag
        );
        assert_eq!(
            checked.rules().contains(&"unknown-argocd-version"),
            version == Some("4.0.0")
        );
    }
}

#[test]
fn the_install_manifest_can_be_anywhere_that_kustomize_reads() {
    for (location, resource) in [
        (
            None,
            "https://raw.githubusercontent.com/argoproj/argo-cd/v3.4.3/manifests/install.yaml",
        ),
        (
            Some("https://mirror.example/ha.yaml"),
            "https://mirror.example/ha.yaml",
        ),
        (Some("vendor/argocd"), "../../../vendor/argocd"),
        (
            Some("./manifests/ci/install/upstream.yaml"),
            "upstream.yaml",
        ),
    ] {
        let checked = check(argocd!(
            install = Install::Kustomize,
            install_manifest = location,
            ..base()
        ));
        assert_eq!(
            checked.yaml("ci/install/kustomization.yaml")["resources"][1],
            resource
        );
    }
}

#[test]
fn a_null_in_the_values_reaches_helm() {
    let checked = check(argocd!(
        values = values!({ "dex": { "resources": null } }),
        ..base()
    ));
    assert!(
        checked.yaml("ci/install/values.yaml")["dex"]
            .get("resources")
            .is_some()
    );
}
