//! `check` and `export`.

use argosmith_tests::{Ran, Workspace, cli};
use serde_json::{Value, json};

#[test]
fn check_speaks_json_and_github() {
    let workspace = Workspace::new("formats");
    workspace
        .run(&["check"])
        .exits(0)
        .says("0 errors, 0 warnings");
    workspace.write("config/health/build_cache.lua", "\nreturn 100%\n");
    workspace.module(
        "extra",
        "fn unused() -> RunnerPool {\n    runner_pool!(cpu = \"many\")\n}\n",
    );
    let report: Value = serde_json::from_str(
        &workspace
            .run(&["check", "--format", "json"])
            .exits(1)
            .stdout,
    )
    .unwrap();
    let places: Vec<_> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| {
            json!([
                one["level"],
                one["place"]["file"],
                one["data_place"]["file"]
            ])
        })
        .collect();
    assert_eq!(
        places,
        [
            json!([
                "error",
                "config/src/health.rs",
                "config/health/build_cache.lua"
            ]),
            json!(["error", "config/src/extra.rs", null])
        ]
    );
    let annotations = workspace
        .run(&["check", "--format", "github"])
        .exits(1)
        .says("::error file=config/src/extra.rs,line=3,col=24,");
    assert_eq!(annotations.stdout.lines().count(), 2);
    assert!(
        annotations
            .stdout
            .starts_with("::error file=config/health/build_cache.lua,line="),
        "{}",
        annotations.stdout
    );
}

#[test]
fn export_prints_the_evaluated_fleet() {
    let export: Value =
        serde_json::from_str(&Workspace::new("export").run(&["export"]).exits(0).stdout).unwrap();
    let beta = &export["declarations"]["runner_pool"][0];
    assert_eq!(export["format"], 1);
    assert_eq!(beta["runners"], json!({ "min": 5, "max": 25 }));
    assert_eq!(
        beta["clusters"],
        json!([{ "kind": "cluster", "name": "ci" }])
    );
    assert_eq!(beta["github"], "https://github.com/acme");
}

#[test]
fn outside_a_fleet_only_the_schema_is_there() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &[&str]| {
        Ran::from(cli().args(arguments).current_dir(&folder).output().unwrap())
    };
    run(&["generate"]).exits(2).says("there is no fleet here");
    let schema: Value =
        serde_json::from_str(&run(&["export", "--schema"]).exits(0).stdout).unwrap();
    assert!(
        schema["$defs"]["RunnerPool"]["properties"]["name"]["description"]
            .as_str()
            .unwrap()
            .contains("runs-on")
    );
}

#[test]
fn check_agrees_with_cargo_where_warnings_are_denied() {
    let workspace = Workspace::new("denied");
    let library = workspace.read("config/src/lib.rs");
    let library = format!(
        "#![deny(warnings)]\n{}",
        library.replace("mod ", "pub mod ")
    );
    workspace.write("config/src/lib.rs", &library);
    let spare = "pub fn spare() -> RunnerPool {\n    runner_pool!(cpu = \"2\")\n}\n";
    workspace.write(
        "config/src/pools.rs",
        &(workspace.read("config/src/pools.rs") + spare),
    );
    workspace.cargo(&["check"]).exits(0);
    workspace.run(&["check"]).exits(0);

    let allow = r#"5..=25, allow = [("release-name-differs", "adopted")]"#;
    workspace.edit("config/src/pools.rs", "5..=25", allow);
    workspace.cargo(&["check"]).exits(101);
    workspace
        .run(&["check"])
        .exits(1)
        .says("error: `release-name-differs` finds nothing here")
        .says("1 error, 0 warnings");
    workspace
        .run(&["check", "--format=github"])
        .exits(1)
        .says("::error file=config/src/pools.rs");
    workspace.run(&["generate"]).exits(1);
}
