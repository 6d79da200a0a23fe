//! A first install whose Secrets come from an operator that the fleet itself installs.

use argosmith::prelude::*;
use argosmith_argocd::object::sync_wave;
use argosmith_cli::tree::Tree;
use argosmith_lab::Lab;
use argosmith_tests::{ci, fleet};
use serde_json::{Value, json};

fn crd(kind: &str, scope: &str, spec: Value) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let status = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let schema = json!({"type": "object", "properties": {"spec": spec, "status": status}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.external-secrets.io")},
        "spec": {
            "group": "external-secrets.io",
            "scope": scope,
            "names": {"kind": kind, "plural": plural},
            "versions": [{
                "name": "v1",
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "schema": {"openAPIV3Schema": schema},
            }],
        },
    })
}

/// Like those of External Secrets 2.3 to 2.6, it fills in `nullBytePolicy` inside a list.
fn crds() -> [Value; 2] {
    let open = |properties: Value| json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": properties});
    let remote = open(json!({"nullBytePolicy": {"type": "string", "default": "Ignore"}}));
    let list = |key: &str| json!({"type": "array", "items": open(json!({key: remote}))});
    let secret = open(json!({"data": list("remoteRef"), "dataFrom": list("extract")}));
    [
        crd("ExternalSecret", "Namespaced", secret),
        crd("ClusterSecretStore", "Cluster", json!({"type": "object"})),
    ]
}

fn plain(name: &str, objects: Vec<Value>) -> App {
    let objects: Vec<_> = objects.into_iter().map(|object| values!(object)).collect();
    app!(name, namespace = name, clusters = [ci()], objects)
}

fn store(operator: &App) -> App {
    let store = json!({"apiVersion": "external-secrets.io/v1", "kind": "ClusterSecretStore", "metadata": {"name": "vault"}});
    app!(after = [operator], ..plain("store", vec![store]))
}

fn from_store(name: &str) -> Secret {
    let provider = external_secret!(store = "vault", entry = name);
    secret!(name, provider)
}

fn install(tree: Tree) -> Lab {
    let lab = Lab::argocd();
    let repo = lab.repo("https://github.com/acme/gitops");
    repo.replace("manifests", tree.clone())
        .commit("Add the fleet");
    lab.apply(&tree["ci/install/argocd-cm.yaml"]);
    lab.apply(&tree["ci/bootstrap.yaml"]);
    lab
}

/// Plays the operator, which can do nothing before it has a store.
fn operate(lab: &Lab, secrets: &[&str]) {
    let secrets = secrets.iter().map(|name| ("ExternalSecret", *name));
    for (kind, name) in [("ClusterSecretStore", "vault")].into_iter().chain(secrets) {
        lab.wait_for(kind, name);
        let ready = json!({"type": "Ready", "status": "True", "message": "Ready"});
        lab.patch_status(kind, name, json!({"conditions": [ready]}));
    }
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn a_secret_in_an_earlier_wave_than_its_store_holds_nothing_up() {
    let operator = plain("external-secrets", crds().into());
    let admin = secret!(also_in = [(ci(), ["monitoring"])], ..from_store("admin"));
    let cluster = cluster!(argocd = argocd!(self_managed = false), arc = unset, ..ci());
    let checked = fleet![cluster, store(&operator), operator, admin].clean();
    let wave = |name| sync_wave(checked.application(name));
    assert!(wave("secret-monitoring-admin") < wave("store"));

    let lab = install(checked.tree());
    operate(&lab, &["monitoring/admin"]);
    lab.wait_healthy("secret-monitoring-admin");
    lab.wait_healthy("bootstrap");
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn the_operator_and_its_store_come_before_what_waits_for_a_secret() {
    let note = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "note"}});
    let first = plain("certificates", vec![note]);
    let operator = app!(after = [&first], ..plain("external-secrets", crds().into()));
    let admin = secret!(also_in = [(ci(), ["monitoring"])], ..from_store("admin"));
    let login = from_store("charts");
    let repositories = [repository!(
        url = "https://charts.acme.example",
        credentials = &login
    )];
    let argocd = argocd!(self_managed = false, repositories = repositories);
    let cluster = cluster!(argocd = argocd, arc = unset, ..ci());
    let tree = fleet![cluster, first, store(&operator), operator, admin, login]
        .clean()
        .tree();

    let lab = install(tree);
    operate(&lab, &["argocd/charts", "monitoring/admin"]);
    let live = lab.wait_for("ExternalSecret", "argocd/charts");
    assert_eq!(
        live["spec"]["dataFrom"][0]["extract"]["nullBytePolicy"],
        "Ignore"
    );
    lab.wait_healthy("secret-monitoring-admin");
    lab.wait_healthy("bootstrap");
}
