//! Who provides each Secret, and where.

use argosmith::prelude::*;
use argosmith_tests::{Checked, ci, fleet};

use crate::{linux, objects, says, yaml};

fn using(secret: Secret) -> argosmith_tests::Case {
    let secret = secret!(name = "github", ..secret);
    fleet![
        secret.clone(),
        runner_pool!(credentials = secret, ..linux())
    ]
}

fn in_file(text: &str) -> Checked {
    using(secret!(
        provider = encrypted_file!(path = "sealed/{cluster}/{namespace}.yaml")
    ))
    .file("sealed/ci/arc-runners.yaml", text)
    .check()
}

#[test]
fn each_namespace_gets_one_external_secret_that_outlives_its_pools() {
    let secret = secret!(
        name = "github",
        provider = external_secret!(store = "vault", entries = [("github_token", "ci/token")])
    );
    let pool = |name: &str, namespace: &str| {
        runner_pool!(
            name = name,
            namespace = namespace,
            credentials = &secret,
            ..linux()
        )
    };
    let checked = fleet![
        secret.clone(),
        pool("a", "one"),
        pool("b", "one"),
        pool("c", "two")
    ]
    .clean();
    for namespace in ["one", "two"] {
        let name = format!("secret-{namespace}-github");
        let external = &objects(&checked, &format!("{name}/external-secret.yaml"))[0];
        assert_eq!(external["metadata"]["namespace"], namespace);
        assert_eq!(external["spec"]["data"][0]["remoteRef"]["key"], "ci/token");
        assert!(checked.application(&name)["metadata"]["finalizers"].is_null());
    }
}

#[test]
fn the_list_names_what_a_person_must_create() {
    let checked = using(secret!(
        provider = Provider::Person,
        kind = SecretKind::GitHubToken,
        also_in = [(ci(), ["web"])]
    ))
    .clean();
    let entry = |namespace| {
        format!(
            "{{cluster: ci, namespace: {namespace}, name: github, provider: person, keys: [github_token]}}"
        )
    };
    assert_eq!(
        checked.yaml("ci/secrets.yaml")["secrets"],
        yaml(&format!("[{}, {}]", entry("arc-runners"), entry("web")))
    );
}

#[test]
fn credentials_are_a_token_or_a_whole_app() {
    let with = |secret| using(secret!(provider = Provider::Person, ..secret)).check();
    says(
        with(secret!(
            kind = SecretKind::GitHubApp,
            keys = ["github_token"]
        )),
        "secret-keys-mismatch",
        "both",
    );
    says(
        with(secret!(keys = ["github_app_id"])),
        "secret-keys-mismatch",
        "neither",
    );
    says(
        with(secret!(namespaces = ["elsewhere"])),
        "secret-not-provided",
        "in `arc-runners`",
    );
    says(
        using(secret!(provider = external_secret!(store = "vault"))).check(),
        "secret-keys-mismatch",
        "no entry",
    );
}

#[test]
fn a_key_that_a_pod_reads_must_exist() {
    let npm = secret!(
        name = "npm",
        provider = Provider::Terraform,
        keys = ["token"]
    );
    let pool = runner_pool!(
        env = [("NPM", secret_key!(secret = &npm, key = "tokn"))],
        ..linux()
    );
    says(
        fleet![npm, pool].check(),
        "secret-keys-mismatch",
        "did you mean `token`?",
    );
}

#[test]
fn a_sealed_secret_is_deployed_from_where_it_is() {
    let checked = in_file(
        "kind: SealedSecret\napiVersion: bitnami.com/v1alpha1\nmetadata: {name: github}\nspec: {encryptedData: {github_token: AgB}}",
    );
    assert!(checked.findings.is_empty(), "{}", checked.report());
    let source = &checked.application("secret-arc-runners-github")["spec"]["source"];
    assert_eq!(
        [source["path"].text(), source["directory"]["include"].text()],
        ["sealed/ci", "arc-runners.yaml"]
    );
}

#[test]
fn a_file_is_checked_without_repeating_its_values() {
    let secret = |name: &str, value: &str| {
        in_file(&format!(
            "kind: Secret\nmetadata: {{name: {name}}}\nstringData:\n  github_token: {value}"
        ))
    };
    assert!(
        secret("github", "'ENC[AES256_GCM,data:x]'")
            .findings
            .is_empty()
    );
    says(
        secret("other", "'ENC[AES256_GCM,data:x]'"),
        "encrypted-file",
        "makes the Secret `other`",
    );
    let in_clear = secret("github", "hunter2");
    assert!(!in_clear.report().contains("hunter2"));
    says(in_clear, "encrypted-file", "arc-runners.yaml:4");
    says(
        in_file("kind: ConfigMap"),
        "encrypted-file",
        "not one SealedSecret",
    );
}
