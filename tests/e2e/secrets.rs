//! A first install whose Secrets come from an operator that the fleet itself installs.

use argosmith::prelude::*;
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

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn the_operator_and_its_store_come_before_what_waits_for_a_secret() {
    let plain = |name: &str, objects: Vec<Value>| {
        let objects: Vec<_> = objects.into_iter().map(|object| values!(object)).collect();
        app!(
            name = name,
            namespace = name,
            clusters = [ci()],
            objects = objects
        )
    };
    let note = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "note"}});
    let first = plain("certificates", vec![note]);
    let operator = app!(after = [&first], ..plain("external-secrets", crds().into()));
    let store = json!({"apiVersion": "external-secrets.io/v1", "kind": "ClusterSecretStore", "metadata": {"name": "vault"}});
    let store = app!(after = [&operator], ..plain("store", vec![store]));
    let from_store = |name: &str| {
        secret!(
            name = name,
            provider = external_secret!(store = "vault", entry = name)
        )
    };
    let admin = secret!(also_in = [(ci(), ["monitoring"])], ..from_store("admin"));
    let login = from_store("charts");
    let repositories = [repository!(
        url = "https://charts.acme.example",
        credentials = &login
    )];
    let argocd = argocd!(self_managed = false, repositories = repositories);
    let cluster = cluster!(argocd = argocd, arc = unset, ..ci());
    let tree = fleet![cluster, first, operator, store, admin, login]
        .clean()
        .tree();

    let lab = Lab::argocd();
    let repo = lab.repo("https://github.com/acme/gitops");
    repo.replace("manifests", tree.clone())
        .commit("Add the fleet");
    lab.apply(&tree["ci/install/argocd-cm.yaml"]);
    lab.apply(&tree["ci/bootstrap.yaml"]);
    // The test plays the operator, which can do nothing before it has a store.
    for (kind, name) in [
        ("ClusterSecretStore", "vault"),
        ("ExternalSecret", "argocd/charts"),
        ("ExternalSecret", "monitoring/admin"),
    ] {
        lab.wait_for(kind, name);
        let ready = json!({"type": "Ready", "status": "True", "message": "Ready"});
        lab.patch_status(kind, name, json!({"conditions": [ready]}));
    }
    let live = lab.wait_for("ExternalSecret", "argocd/charts");
    assert_eq!(
        live["spec"]["dataFrom"][0]["extract"]["nullBytePolicy"],
        "Ignore"
    );
    lab.wait_healthy("secret-monitoring-admin");
    lab.wait_healthy("bootstrap");
}
