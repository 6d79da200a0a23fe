//! What apps deploy: a second argocd-cm, or a kind that Argo CD leaves alone.

use argosmith::prelude::*;
use argosmith_tests::{Case, ci, fleet};

use crate::fleets::with;

const ARGOCD_CM: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: argocd-cm\n";

fn kustomized(namespace: &str, kustomization: &str) -> Case {
    fleet![app!(
        name = "web",
        clusters = [ci()],
        namespace = namespace,
        source = kustomize!(path = "web")
    )]
    .file("web/kustomization.yaml", kustomization)
    .file("web/cm.yaml", ARGOCD_CM)
    .file("base/kustomization.yaml", "resources: [../web/cm.yaml]")
}

#[test]
fn kustomizations_that_include_each_other_are_read_to_an_end() {
    let cycle = "resources: [../web/cm.yaml, ../web]";
    let case = kustomized("argocd", "resources: [../base]").file("base/kustomization.yaml", cycle);
    assert_eq!(
        case.check().rules(),
        ["argocd-cm-in-app", "invalid-manifest"]
    );
}

#[test]
fn a_kustomization_can_neither_ship_nor_patch_argocd_cm() {
    for kustomization in [
        "resources: [cm.yaml]",
        "resources: [../base]",
        "patches: [{path: cm.yaml}]",
        "patchesStrategicMerge: [cm.yaml]",
        "patches: [{target: {kind: ConfigMap, name: argocd-cm}, patch: '[]'}]",
        "patches: [{patch: '{kind: ConfigMap, metadata: {name: argocd-cm}}'}]",
        "configMapGenerator: [{name: argocd-cm, behavior: merge}]",
    ] {
        assert_eq!(
            kustomized("argocd", kustomization).check().rules(),
            ["argocd-cm-in-app"],
            "{kustomization}"
        );
        kustomized("web", kustomization).clean();
    }
    kustomized("web", "namespace: argocd\nresources: [cm.yaml]")
        .check()
        .only("argocd-cm-in-app");
    kustomized("argocd", "resources: []").clean();
}

#[test]
fn only_argo_cds_own_app_installs_its_chart() {
    let second = || {
        app!(
            name = "cd",
            deletion = Deletion::Keep,
            clusters = [ci()],
            namespace = "argocd",
            source = helm!(
                repo = "https://argoproj.github.io/argo-helm",
                chart = "argo-cd",
                version = "9.5.21"
            )
        )
    };
    fleet![second()].check().only("argocd-cm-in-app");
    fleet![
        second(),
        cluster!(argocd = argocd!(self_managed = false), ..ci())
    ]
    .clean();
    fleet![cluster!(
        argocd = argocd!(install = Install::Kustomize),
        ..ci()
    )]
    .clean();
}

#[test]
fn a_deployed_kind_must_not_be_excluded() {
    let endpoints = "apiVersion: v1\nkind: Endpoints\nmetadata:\n  name: db\n";
    let checked = kustomized("web", "resources: [db.yaml]")
        .file("web/db.yaml", endpoints)
        .check();
    assert!(
        checked
            .only("kind-excluded")
            .text()
            .contains("web/db.yaml:2")
    );

    let included = |filter: ResourceFilter| fleet![with(settings!(inclusions = [filter]))].check();
    assert!(
        included(resource_filter!(groups = ["", "apps", "*.io"]))
            .only("kind-excluded")
            .message
            .contains("AutoscalingRunnerSet")
    );
    assert!(
        included(resource_filter!(
            groups = ["apps"],
            servers = ["https://edge.example"]
        ))
        .findings
        .is_empty()
    );
}
