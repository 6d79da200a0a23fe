//! What `generate` makes of the files that Git ignores, and of those that it put in `manifests/`.

use std::fs;

use argosmith_tests::Workspace;

use crate::generate::{BETA, files};

fn commit(workspace: &Workspace) {
    workspace.git(&["add", "--all"]);
    workspace.git(&["commit", "--message", "Change"]);
}

#[test]
fn an_ignored_file_reaches_no_manifest_however_it_is_read() {
    let workspace = Workspace::new("ignored");
    workspace.git(&["init"]);
    workspace
        .write(
            ".gitignore",
            "*.local.*\n/private/\n*.lock\n!kept.local.yaml\n",
        )
        .write("config/a.local.yaml", "password: hunter2\n")
        .write("config/kept.local.yaml", "replicas: 2\n")
        .write("private/b.yaml", "password: hunter2\n")
        .write(
            "config/c.local.rs",
            "values!({ \"password\": \"hunter2\" })",
        );
    let with = |values: &str| {
        let source =
            r#"helm!(repo = "https://charts.acme.example", chart = "web", version = "1.0.0")"#;
        let app = format!(
            "#[declare]\nfn web() -> App {{\n    app!(name = \"web\", clusters = [crate::clusters::ci()], namespace = \"web\", source = {source}, values = {values})\n}}\n"
        );
        workspace.module("web", &app).run(&["generate"])
    };
    let mut ways = vec![
        r#""a.local.yaml""#,
        r#"values!({ "a": argosmith::read("../private/b.yaml") })"#,
        r#"values!({ "a": include_str!("../a.local.yaml") })"#,
        r#"values!({ "a": std::fs::read_to_string("a.local.yaml").unwrap() })"#,
        r#"include!("../c.local.rs")"#,
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../private", workspace.path("config/link")).unwrap();
        ways.push(r#""link/b.yaml""#);
    }
    for values in ways {
        let ran = with(values).exits(1).says("Git ignores");
        assert!(!format!("{ran:?}").contains("hunter2"));
        assert!(!workspace.path("manifests").exists());
        workspace.run(&["check"]).exits(1).says("Git ignores");
    }
    with(r#""kept.local.yaml""#).exits(0);
    with(r#""a.local.yaml""#).exits(1);
    workspace.git(&["add", "--force", "config/a.local.yaml"]);
    workspace.run(&["generate"]).exits(0);
}

#[test]
fn discovery_finds_nothing_that_git_ignores() {
    let workspace = Workspace::new("ignored_discovery");
    let entry = "namespace: web\nchart: web\nrepo: https://charts.acme.example\nversion: 1.0.0\n";
    let discovery = "#[declare]\nfn found() -> Discovery {\n    discovery!(path = \"apps\", template = app!(clusters = [crate::clusters::ci()]))\n}\n";
    workspace.git(&["init"]);
    workspace
        .module("found", discovery)
        .write(".gitignore", "mine.yaml\n")
        .write("apps/ours.yaml", entry)
        .write("apps/mine.yaml", entry)
        .run(&["generate"])
        .exits(0);
    let paths: String = files(&workspace.path("manifests")).into_keys().collect();
    assert!(paths.contains("ours") && !paths.contains("mine"), "{paths}");
}

#[test]
fn a_fleet_in_an_ignored_folder_reads_its_files() {
    let workspace = Workspace::in_folder("ignored_fleet", "scratch");
    workspace.git(&["init", ".."]);
    workspace.write("../.gitignore", "/scratch\n");
    workspace.run(&["check"]).exits(0);
}

#[test]
fn a_copy_of_a_generated_file_is_never_overwritten() {
    let workspace = Workspace::new("copied");
    workspace.git(&["init"]);
    workspace.run(&["generate"]).exits(0);
    let gpu = "manifests/ci/values/ci/gpu.yaml";
    let copy = workspace.read(BETA).replace("25", "2");
    commit(workspace.write(gpu, &copy));
    let pool = "#[declare]\nfn gpu() -> RunnerPool {\n    runner_pool!(name = \"gpu\", ..crate::pools::standard())\n}\n";
    workspace
        .module("gpu", pool)
        .run(&["generate"])
        .exits(2)
        .says(&format!("{gpu} is a copy of another generated file"));
    workspace.run(&["generate", "--check"]).exits(1);
    assert_eq!(workspace.read(gpu), copy);
    fs::remove_file(workspace.path(gpu)).unwrap();
    workspace.run(&["generate"]).exits(0);
}

#[test]
fn what_git_restored_is_no_hand_edit() {
    let workspace = Workspace::new("restored");
    let is_edit = || {
        let ran = workspace.run(&["generate"]).exits(0);
        ran.stderr.contains("hand edit")
    };
    let set = |from, to| {
        assert!(!{
            workspace.edit("config/src/pools.rs", from, to);
            is_edit()
        })
    };
    workspace.git(&["init"]);
    assert!(!is_edit());
    commit(&workspace);
    set("5..=25", "5..=26");
    workspace.git(&["restore", "manifests"]);
    assert!(!is_edit());
    commit(&workspace);
    for restore in [
        &["checkout", "HEAD~", "--", "manifests"][..],
        &["restore", "--source=HEAD~", "manifests"],
    ] {
        workspace.git(restore);
        assert!(!is_edit(), "{restore:?}");
        workspace.git(&["reset", "--hard"]);
    }
    set("5..=26", "5..=25");
    workspace.git(&["restore", "manifests"]);
    assert!(!is_edit());

    set("5..=25", "5..=27");
    workspace.git(&["stash"]);
    assert!(!is_edit());
    workspace.git(&["stash", "pop"]);
    set("5..=27", "5..=28");
    commit(&workspace);

    workspace.edit(BETA, "maxRunners: 28", "maxRunners: 98");
    workspace.git(&["add", "manifests"]);
    assert!(is_edit());
    commit(workspace.edit(BETA, "maxRunners: 28", "maxRunners: 99"));
    assert!(is_edit());
}
