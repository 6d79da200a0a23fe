//! Mistakes that a rule finds, though its own example shows another.

use argosmith::prelude::*;
use argosmith_tests::{Case, ci, fleet};

use crate::support::pool;

/// Wants each fleet to break its rule, and names all that do not.
#[track_caller]
fn refused<const N: usize>(cases: [(&str, Case); N]) {
    let missed = |(index, (rule, case)): (usize, (&str, Case))| {
        let checked = case.check();
        (!checked.rules().contains(&rule))
            .then(|| format!("case {index} lacks {rule}:\n{}\n", checked.report()))
    };
    let missed: String = cases.into_iter().enumerate().filter_map(missed).collect();
    assert!(missed.is_empty(), "{missed}");
}

fn linux(fields: RunnerPool) -> Case {
    fleet![argosmith_model::Kind::over(&fields, &pool("linux"))]
}

fn patched(values: Values) -> Case {
    linux(runner_pool!(patch = patch!(values = values)))
}

fn controller(values: Values) -> Case {
    fleet![
        cluster!(arc = arc!(patch = patch!(values = values)), ..ci()),
        pool("linux")
    ]
}

fn argo_cd(argocd: ArgoCd) -> Case {
    fleet![cluster!(argocd = argocd, ..ci()), pool("linux")]
}

fn setting(key: &str, value: &str) -> Case {
    argo_cd(argocd!(settings = settings!(keys = [(key, value)])))
}

#[test]
fn bad_pool_fields() {
    let (least, most) = (9, 3);
    refused([
        ("invalid-value", linux(runner_pool!(name = "x".repeat(46)))),
        (
            "invalid-value",
            linux(runner_pool!(namespace = "x".repeat(64))),
        ),
        ("invalid-value", linux(runner_pool!(name = "Linux"))),
        ("invalid-value", linux(runner_pool!(name = "123"))),
        ("invalid-value", linux(runner_pool!(runner_group = "a #b"))),
        ("invalid-value", linux(runner_pool!(runners = least..=most))),
        ("invalid-value", linux(runner_pool!(github = ""))),
        (
            "invalid-value",
            linux(runner_pool!(
                github = "https://github.com/acme/web/tree/main"
            )),
        ),
        ("invalid-value", linux(runner_pool!(labels = [""]))),
        (
            "invalid-value",
            linux(runner_pool!(labels = ["x".repeat(256)])),
        ),
        ("missing-field", linux(runner_pool!(credentials = unset))),
        (
            "missing-field",
            linux(runner_pool!(kubernetes = kubernetes!())),
        ),
    ]);
}

#[test]
fn bad_chart_values() {
    refused([
        ("runner-counts", patched(values!({"minRunners": -1}))),
        ("runner-counts", patched(values!({"maxRunners": "10"}))),
        (
            "unknown-arc-field",
            patched(values!({"scaling": {"minRunners": 1}})),
        ),
        (
            "unknown-arc-field",
            patched(values!({"template": {"template": {}}})),
        ),
        (
            "mistyped-arc-field",
            patched(values!({"containerMode": {"type": "docker"}})),
        ),
        (
            "container-mode-mismatch",
            patched(values!({"containerMode": {"type": "kubernetes"}})),
        ),
        (
            "controller-account-mismatch",
            patched(values!({"controllerServiceAccount": null})),
        ),
        (
            "controller-account-mismatch",
            controller(values!({"serviceAccount": {"name": "default"}})),
        ),
        (
            "controller-account-mismatch",
            controller(values!({"serviceAccount": {"name": null, "create": false}})),
        ),
    ]);
}

#[test]
fn bad_vaults_and_addresses() {
    refused([
        (
            "mistyped-arc-field",
            patched(values!({"keyVault": {"type": "hashicorp"}})),
        ),
        (
            "unknown-arc-field",
            patched(values!({"keyVault": {"type": "azure_key_vault", "azure_key_vault": {}}})),
        ),
        (
            "mistyped-arc-field",
            controller(
                values!({"metrics": {"controllerManagerAddr": "8080", "listenerAddr": ":8080", "listenerEndpoint": "/metrics"}}),
            ),
        ),
        (
            "mistyped-arc-field",
            controller(values!({"pprof": {"addr": "localhost"}})),
        ),
    ]);
}

#[test]
fn bad_secrets_and_identities() {
    let with_secret = |secret: Secret| linux(runner_pool!(credentials = &secret)).declare(secret);
    let github = || secret!(name = "github", provider = Provider::Person);
    let twin = runner_pool!(
        app_name = "twin",
        github = "https://github.com/other",
        ..pool("linux")
    );
    refused([
        (
            "secret-not-provided",
            with_secret(secret!(namespaces = ["elsewhere"], ..github())),
        ),
        (
            "secret-keys-mismatch",
            with_secret(secret!(
                kind = SecretKind::GitHubApp,
                keys = ["github_token"],
                ..github()
            )),
        ),
        ("duplicate-pool", fleet![pool("linux"), twin]),
    ]);
}

#[test]
fn bad_settings() {
    refused([
        ("removed-setting", setting("repositories", "[]")),
        (
            "invalid-setting",
            setting(
                "resource.customizations.healthy.example.com_Widget",
                "return {}",
            ),
        ),
        (
            "invalid-setting",
            setting(
                "resource.customizations.health.example.com_v1_Widget",
                "return {}",
            ),
        ),
        (
            "invalid-setting",
            setting("resource.customizations.health._Pod", "return {}"),
        ),
        (
            "invalid-value",
            setting(
                "resource.customizations.health.*.example.com_Widget",
                "return {}",
            ),
        ),
    ]);
}
