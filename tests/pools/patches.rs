//! A patch cannot smuggle a fault in.

use argosmith::prelude::*;
use argosmith_tests::{Checked, ci, fleet};

use crate::{linux, on_arc, says};

fn pod(patch: Values) -> Checked {
    fleet![runner_pool!(patch = patch!(pod = patch), ..linux())].check()
}

fn runner(patch: Values) -> Checked {
    let mut container = serde_json::to_value(patch).unwrap();
    container["name"] = "runner".into();
    pod(values!({ "spec": { "containers": [container] } }))
}

fn values(patch: Values) -> Checked {
    fleet![runner_pool!(patch = patch!(values = patch), ..linux())].check()
}

fn controller(patch: Values) -> Checked {
    fleet![cluster!(arc = arc!(patch = patch!(values = patch)), ..ci())].check()
}

#[test]
fn an_unknown_key_gets_the_nearest_name_or_its_proper_place() {
    const RULE: &str = "unknown-arc-field";
    says(
        values(values!({ "maxRuners": 3 })),
        RULE,
        "did you mean `maxRunners`?",
    );
    says(
        values(values!({ "template": { "template": {} } })),
        RULE,
        "at the top",
    );
    says(
        pod(values!({ "hostNetwork": true })),
        RULE,
        "under the pod's `spec`",
    );
    says(
        runner(values!({ "working_dir": "/" })),
        RULE,
        "did you mean `workingDir`?",
    );
    says(
        runner(values!({ "privileged": true })),
        RULE,
        "`securityContext`",
    );
    says(
        controller(values!({ "flags": { "loglevel": "info" } })),
        RULE,
        "did you mean `logLevel`?",
    );
    says(
        values(values!({ "keyVault": { "type": "azure_key_vault", "azure_key_vault": {} } })),
        RULE,
        "`azureKeyVault`",
    );
    let mode = kubernetes!(
        require_job_container = true,
        job_patch = values!({ "spec": { "nodeSelectr": {} } })
    );
    says(
        fleet![runner_pool!(kubernetes = mode, ..linux())].check(),
        RULE,
        "`nodeSelector`",
    );
}

#[test]
fn a_wrong_type_says_the_right_one() {
    const RULE: &str = "mistyped-arc-field";
    says(
        runner(values!({ "env": [{ "name": "A", "value": 1 }] })),
        RULE,
        "make it a string",
    );
    says(
        runner(values!({ "resources": { "limits": { "memory": "8GB" } } })),
        RULE,
        "a quantity",
    );
    says(
        values(values!({ "containerMode": { "type": "docker" } })),
        RULE,
        "one of `dind`",
    );
    says(
        values(values!({ "listenerTemplate": { "spec": {} } })),
        RULE,
        "`listenerTemplate.spec.containers` is missing",
    );
    says(
        values(values!({ "githubConfigSecret": null })),
        RULE,
        "is missing",
    );
    says(
        controller(values!({ "pprof": { "addr": "localhost" } })),
        RULE,
        "with a port",
    );
    says(
        values(values!({ "minRunners": "2" })),
        "runner-counts",
        "not a count",
    );
}

#[test]
fn patched_values_meet_the_typed_fields_validators() {
    says(
        values(values!({ "githubConfigUrl": "https://github.com" })),
        "invalid-value",
        "names no organization",
    );
    says(
        values(values!({ "runnerGroup": "a #b" })),
        "invalid-value",
        "without quotes",
    );
    says(
        values(values!({ "scaleSetLabels": [""] })),
        "invalid-value",
        "0 bytes",
    );
    says(
        runner(values!({ "image": "Not An Image" })),
        "invalid-value",
        "not a valid image",
    );
}

#[test]
fn a_fault_in_a_typed_field_of_a_patched_pool_is_reported_once() {
    let patched = || {
        runner_pool!(
            patch = patch!(pod = values!({ "spec": { "hostname": "a" } })),
            ..linux()
        )
    };
    let (image, memory) = ("Not An Image".to_owned(), "8GB".to_owned());
    assert!(
        !fleet![runner_pool!(image = image, ..patched())]
            .check()
            .only("invalid-value")
            .message
            .contains("also")
    );
    fleet![runner_pool!(memory = memory, ..patched())]
        .check()
        .only("invalid-value");
    fleet![runner_pool!(
        sidecars = [container!(name = "a")],
        ..patched()
    )]
    .check()
    .only("missing-field");
}

#[test]
fn a_patch_cannot_break_the_pod() {
    says(
        pod(values!({ "spec": { "containers": [{ "name": "runer", "tty": true }] } })),
        "invalid-pod",
        "has no image",
    );
    says(
        runner(values!({ "command": null })),
        "missing-runner-command",
        "no command",
    );
    says(
        values(values!({ "containerMode": { "type": "kubernetes" } })),
        "container-mode-mismatch",
        "work claim",
    );
    says(
        runner(values!({ "envFrom": [{ "secretRef": { "name": "x" } }] })),
        "secret-not-provided",
        "`x`",
    );
    assert!(
        runner(values!({ "envFrom": [{ "secretRef": { "name": "x", "optional": true } }] }))
            .findings
            .is_empty()
    );
    says(
        fleet![runner_pool!(cpu = "2", cpu_limit = "1500m", ..linux())].check(),
        "invalid-pod",
        "above its limit",
    );
    fleet![runner_pool!(cpu = "0.3", cpu_limit = "300m", ..linux())].clean();
}

#[test]
fn a_patch_cannot_break_the_controller() {
    says(
        controller(values!({ "serviceAccount": { "create": false } })),
        "controller-account-mismatch",
        "of its own",
    );
    says(
        controller(values!({ "image": { "tag": "0.13.1" } })),
        "arc-version-skew",
        "delete the scale set",
    );
    assert!(
        controller(values!({ "image": { "tag": "0.14.0" } }))
            .findings
            .is_empty()
    );
}

#[test]
fn inline_credentials_are_not_repeated() {
    let checked = values(values!({ "githubConfigSecret": { "github_token": "ghp_hunter2" } }));
    assert!(
        !checked
            .only("inline-credentials")
            .text()
            .contains("hunter2")
    );
}

#[test]
fn an_unknown_version_may_have_unknown_keys() {
    let pool = runner_pool!(
        patch = patch!(values = values!({ "somethingNew": true })),
        ..linux()
    );
    for (version, words) in [("0.15.0", "`somethingNew`"), ("0.16.0", "newer than")] {
        says(
            fleet![on_arc(version), pool.clone()].check(),
            "unknown-arc-version",
            words,
        );
    }
}

#[test]
fn an_unknown_key_is_an_error_on_an_old_arc_too() {
    let patch = patch!(values = values!({ "whatever": 1 }));
    let fleet = fleet![
        cluster!(arc = arc!(version = "0.10.1"), ..ci()),
        runner_pool!(patch = patch, ..linux())
    ];
    let report = fleet.check().report();
    assert!(report.contains("nothing reads `whatever`"), "{report}");
}
