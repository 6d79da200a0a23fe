//! What `init` and `new` write, and what they refuse.

use std::fs;
use std::path::Path;
use std::process::Command;

use argosmith_model::Origin;
use argosmith_tests::{Ran, cli, repository};

const REPO: [&str; 2] = ["--repo", "https://github.com/acme/gitops"];

fn run(folder: &Path, arguments: &[&str]) -> Ran {
    cli()
        .current_dir(folder)
        .args(arguments)
        .output()
        .unwrap()
        .into()
}

fn init(folder: &Path) -> Ran {
    run(folder, &["init", ".", REPO[0], REPO[1]])
}

fn git(folder: &Path, arguments: &[&str]) {
    let output = Command::new("git")
        .current_dir(folder)
        .args(arguments)
        .output();
    Ran::from(output.unwrap()).exits(0);
}

fn read(folder: &Path, file: &str) -> String {
    fs::read_to_string(folder.join(file)).unwrap()
}

#[test]
fn in_a_monorepo_it_takes_repository_branch_and_folder_from_git() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    git(root, &["init", "--initial-branch", "trunk"]);
    git(
        root,
        &[
            "remote",
            "add",
            "origin",
            "https://bot:hunter2@github.com/acme/mono.git",
        ],
    );
    fs::write(root.join("renovate.json"), "{}").unwrap();
    run(root, &["init", "platform/fleet"])
        .exits(0)
        .says("kept renovate.json");

    let clusters = read(root, "platform/fleet/config/src/clusters.rs");
    for field in [
        r#"repo = "https://github.com/acme/mono.git""#,
        r#"revision = "trunk""#,
        r#"folder = "platform/fleet""#,
    ] {
        assert!(clusters.contains(field), "{clusters}");
    }
    assert!(
        read(root, "platform/fleet/config/src/pools.rs").contains(r#""https://github.com/acme""#)
    );
    assert_eq!(read(root, "renovate.json"), "{}");
    let workflow = read(root, ".github/workflows/argosmith-platform-fleet.yml");
    let workflow = argosmith_yaml::read_workflow(&workflow, "", Origin::NONE)
        .unwrap()
        .remove(0);
    assert_eq!(
        workflow["defaults"]["run"]["working-directory"],
        "platform/fleet"
    );
    assert_eq!(workflow["on"]["push"]["branches"][0], "trunk");
}

#[test]
fn without_a_terminal_it_names_the_flag_that_it_needs() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), &["init", "fleet"])
        .exits(2)
        .says("--repo");
    let elsewhere = ["init", "fleet", "--repo", "https://git.acme.example/a/b"];
    run(folder.path(), &elsewhere).exits(2).says("--github");
    let refused = run(
        folder.path(),
        &[
            "init",
            "fleet",
            "--repo",
            "https://a:hunter2@github.com/a/b",
        ],
    );
    assert!(!refused.exits(2).stderr.contains("hunter2"));
    assert!(!folder.path().join("fleet").exists());
}

#[test]
fn it_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(".gitignore"), "*.log\n").unwrap();
    fs::write(folder.path().join("Cargo.toml"), "mine").unwrap();
    init(folder.path()).exits(2).says("Cargo.toml");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);

    fs::remove_file(folder.path().join("Cargo.toml")).unwrap();
    init(folder.path()).exits(0).says("/target");
    assert_eq!(read(folder.path(), ".gitignore"), "*.log\n");
}

#[test]
fn the_workspace_depends_on_this_checkout() {
    let folder = tempfile::tempdir().unwrap();
    init(folder.path()).exits(0);
    let expected = format!(
        "argosmith = {{ path = {:?} }}",
        repository().join("crates/argosmith")
    );
    assert!(read(folder.path(), "Cargo.toml").contains(&expected));
    let wrong = ["init", "other", REPO[0], REPO[1], "--argosmith-path", "."];
    run(folder.path(), &wrong)
        .exits(2)
        .says("neither a checkout");
}

#[test]
fn new_adds_a_file_and_its_mod_line_once() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    run(root, &["new", "pool", "gpu"])
        .exits(2)
        .says("argosmith init");
    init(root).exits(0);
    run(&root.join("config/src"), &["new", "pool", "gpu-runners"]).exits(0);
    assert!(read(root, "config/src/gpu_runners.rs").contains("..crate::pools::standard()"));
    let lib = read(root, "config/src/lib.rs");
    assert!(lib.contains("pub mod clusters;\npub mod gpu_runners;\npub mod pools;"));

    run(root, &["new", "app", "gpu-runners"])
        .exits(2)
        .says("already has");
    run(root, &["new", "pool", "../Up"]).exits(2);
    assert_eq!(read(root, "config/src/lib.rs"), lib);
}

#[test]
fn a_fleet_of_another_version_is_sent_to_its_xtask() {
    let folder = tempfile::tempdir().unwrap();
    init(folder.path()).exits(0);
    let lock = "version = 4\n\n[[package]]\nname = \"argosmith\"\nversion = \"9.0.0\"\n";
    fs::write(folder.path().join("Cargo.lock"), lock).unwrap();
    let ran = run(folder.path(), &["generate"]).exits(2);
    ran.says("pins Argosmith 9.0.0").says("cargo xtask");
}

#[test]
fn completions_know_the_commands() {
    run(repository(), &["completions", "bash"])
        .exits(0)
        .says("--argosmith-path");
}

#[test]
fn the_next_steps_enter_the_folder_only_if_it_is_another() {
    let folder = tempfile::tempdir().unwrap();
    run(folder.path(), &["init", "my fleet", REPO[0], REPO[1]])
        .exits(0)
        .says("cd \"my fleet\"\n");
    assert!(!init(folder.path()).exits(0).stdout.contains("cd "));
}

#[test]
fn as_a_fleets_xtask_it_goes_by_its_alias() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let name = format!("xtask{}", std::env::consts::EXE_SUFFIX);
    let xtask = folder.path().join(name);
    fs::hard_link(cli().get_program(), &xtask).unwrap();
    let help = Command::new(xtask).args(["plan", "--help"]).output();
    Ran::from(help.unwrap())
        .exits(0)
        .says("Usage: cargo xtask plan");
}

#[test]
fn an_ssh_url_comes_with_a_note_that_it_needs_a_key() {
    let folder = tempfile::tempdir().unwrap();
    let ssh = ["init", "ssh", "--repo", "git@github.com:acme/gitops.git"];
    run(folder.path(), &ssh).exits(0).says("needs a key");
    assert!(!init(folder.path()).exits(0).stderr.contains("needs a key"));
}

#[test]
fn it_hides_no_configuration_of_renovate() {
    for (name, text, is_renovates) in [
        ("renovate.jsonc", "{}", true),
        (".github/renovate.jsonc", "{}", true),
        (".renovaterc.jsonc", "{}", true),
        ("package.json", r#"{"renovate": {}}"#, true),
        (
            "package.json",
            r#"{"devDependencies": {"renovate": "1"}}"#,
            false,
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        fs::create_dir(root.join(".github")).unwrap();
        fs::write(root.join(name), text).unwrap();
        init(root).exits(0);
        assert_eq!(root.join("renovate.json").exists(), !is_renovates, "{name}");
        let ours = if is_renovates {
            "renovate-argosmith.json"
        } else {
            "renovate.json"
        };
        let ours: serde_json::Value = serde_json::from_str(&read(root, ours)).unwrap();
        // That setting would replace the preset's list.
        assert!(ours["ignorePaths"].is_null());
        assert_eq!(ours["packageRules"][0]["matchFileNames"][0], "manifests/**");
    }
}

#[test]
fn the_first_pool_has_a_runner_that_does_not_age() {
    let folder = tempfile::tempdir().unwrap();
    init(folder.path()).exits(0);
    assert!(read(folder.path(), "config/src/pools.rs").contains("actions-runner:latest\""));
}
