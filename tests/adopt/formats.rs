//! What a release stores or prints for tools. A field may be added here, but none may go or change.

use argosmith::prelude::*;
use argosmith_plan::apps::{GitAnswer, Lock};
use argosmith_tests::{Workspace, ci, fleet, standard};
use serde_json::{Value, json};

fn yaml(text: &str) -> argosmith_model::Value {
    argosmith_yaml::read(text).unwrap().remove(0)
}

/// The keys of an object, sorted and joined by spaces.
fn keys(object: &Value) -> String {
    let mut keys: Vec<_> = object.as_object().unwrap().keys().cloned().collect();
    keys.sort();
    keys.join(" ")
}

#[test]
fn the_lock_file_keeps_its_fields() {
    let (chart, digest) = ("oci://r/web@1.0.0", format!("sha256:{}", "1".repeat(64)));
    let text = format!(
        "{{format: 1, git: {{repo: 'https://r/a', revision: main}}, charts: {{'{chart}': '{digest}'}}}}"
    );
    let lock = Lock {
        git: Some(GitAnswer {
            repo: "https://r/a".into(),
            revision: "main".into(),
        }),
        charts: [(chart.to_owned(), digest)].into(),
    };
    assert_eq!(lock.document(), Some(yaml(&text)));
    assert_eq!(Lock::parse(&text), Ok(lock));
}

#[test]
fn the_files_that_plan_reads_keep_their_fields() {
    let credentials = secret!(
        name = "github",
        kind = SecretKind::GitHubToken,
        provider = Provider::Person
    );
    let checked = fleet![
        cluster!(name = "edge", managed_by = ci(), labels = [("tier", "a")]),
        runner_pool!(name = "linux", credentials = &credentials, ..standard()),
        credentials,
        acknowledgement!(changes = ["old on ci: removed"], reason = "unused"),
    ]
    .check();
    for (path, expected) in [
        (
            "ci/secrets.yaml",
            "{format: 1, secrets: [{cluster: ci, namespace: arc-runners, name: github, provider: person, keys: [github_token]}]}",
        ),
        (
            "ci/clusters.yaml",
            "{format: 1, clusters: [{name: edge, labels: {tier: a}, provider: elsewhere}]}",
        ),
        (
            "acknowledged.yaml",
            "{format: 1, acknowledged: [{change: 'old on ci: removed', reason: unused}]}",
        ),
    ] {
        assert_eq!(checked.yaml(path), yaml(expected), "{path}");
    }
}

#[test]
fn check_and_plan_keep_the_fields_of_their_json() {
    let workspace = Workspace::new("stored-formats");
    let run = |command, status| {
        let ran = workspace.run(&[command, "--format", "json"]).exits(status);
        serde_json::from_str::<Value>(&ran.stdout).unwrap()
    };
    workspace.git(&["init"]);
    let plan = run("plan", 0);
    assert_eq!(plan["format"], 1);
    assert_eq!(
        keys(&plan),
        "base changes commit format notes objects rendered totals unrendered unseen_sets unused_acknowledgements"
    );
    assert_eq!(
        keys(&plan["totals"]),
        "additions destructions disruptions not_rendered unacknowledged updates"
    );
    assert_eq!(
        keys(&plan["changes"][0]),
        "acknowledged change cluster details fields impact kind name not_rendered safe_way summary verdict why"
    );

    workspace.edit("config/src/pools.rs", "\"8Gi\"", "\"8GB\"");
    let check = run("check", 1);
    let finding = &check["findings"][0];
    assert_eq!(check["format"], 1);
    assert_eq!(keys(&check), "findings format workflows");
    assert_eq!(keys(&check["workflows"]), "checked files unresolved");
    assert_eq!(keys(finding), "data_place help level message place rule");
    assert_eq!(keys(&finding["place"]), "column file line");
    assert_eq!(
        json!([finding["rule"], finding["level"]]),
        json!(["invalid-value", "error"])
    );
}
