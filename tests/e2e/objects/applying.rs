//! Faults that depend on how an object is sent, which only Argo CD itself can confirm.

use argosmith::prelude::*;
use argosmith_lab::Lab;
use argosmith_tests::{ci, fleet};
use serde_json::json;

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn server_side_apply_refuses_a_null_and_force() {
    let options = json!({"argocd.argoproj.io/sync-options": "Force=true"});
    let forced = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "annotations": options}});
    let null = json!({"apiVersion": "acme.example/v1", "kind": "Disk", "metadata": {"name": "a"}, "spec": null});
    let cases = [
        ("null-client", &null, None),
        ("null-server", &null, Some("must be of type object")),
        ("force-client", &forced, None),
        ("force-server", &forced, Some("--force cannot be used")),
    ];
    let schema = json!({"type": "object", "properties": {"spec": {"type": "object"}}});
    let definition = values!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": { "name": "disks.acme.example" },
        "spec": {
            "group": "acme.example",
            "scope": "Namespaced",
            "names": { "kind": "Disk", "plural": "disks" },
            "versions": [{ "name": "v1", "served": true, "storage": true, "schema": { "openAPIV3Schema": schema } }],
        },
    });
    let app = |name| app!(name, namespace = name, clusters = [ci()]);
    let crds = app!(objects = [definition], ..app("crds"));
    let case = |is_allowed: bool| {
        let apps = cases.map(|(name, object, refusal)| {
            let sync = sync!(server_side_apply = refusal.is_some());
            let allow = refusal
                .filter(|_| is_allowed)
                .map(|_| ("invalid-object", "a test"));
            let (objects, allow) = ([values!(object.clone())], Vec::from_iter(allow));
            app!(after = [&crds], sync, objects, allow, ..app(name))
        });
        let cluster = cluster!(argocd = argocd!(self_managed = false), arc = unset, ..ci());
        fleet![cluster, crds.clone(), Vec::from(apps)].check()
    };
    let report = case(false).report();
    for (name, _, refusal) in cases {
        assert_eq!(report.contains(name), refusal.is_some(), "{report}");
    }

    let (lab, tree) = (Lab::argocd(), case(true).tree());
    let repo = lab.repo("https://github.com/acme/gitops");
    repo.replace("manifests", tree.clone()).commit("Start");
    lab.apply(&tree["ci/install/argocd-cm.yaml"]);
    lab.apply(&tree["ci/bootstrap.yaml"]);
    for (name, _, refusal) in cases {
        let app = lab.wait_until("Application", &format!("argocd/{name}"), |app| {
            let operation = &app["status"]["operationState"];
            let message = operation["message"].as_str().unwrap_or_default();
            operation["phase"] == "Succeeded" || refusal.is_some_and(|it| message.contains(it))
        });
        let has_synced = app["status"]["operationState"]["phase"] == "Succeeded";
        assert_eq!(has_synced, refusal.is_none(), "{name}");
    }
}
