//! `from_git`, and the lock file that records it.

use argosmith_plan::apps::Lock;
use argosmith_tests::Workspace;

#[test]
fn the_answer_stands_on_a_branch_and_a_detached_head() {
    let workspace = Workspace::new("from_git");
    workspace.edit(
        "config/src/clusters.rs",
        "repo = \"https://github.com/acme/gitops\"",
        "repo = from_git",
    );
    workspace.edit(
        "config/src/clusters.rs",
        "revision = \"main\"",
        "revision = from_git",
    );
    workspace.git(&["init", "--initial-branch", "trunk"]);
    workspace
        .run(&["generate"])
        .exits(2)
        .says("no remote `origin`");
    workspace.git(&[
        "remote",
        "add",
        "origin",
        "https://bot:hunter2@git.acme.dev/fleet.git",
    ]);
    workspace
        .run(&["generate", "--check"])
        .exits(1)
        .says("no answer for `from_git`");
    assert!(!workspace.path("manifests").exists());

    let ran = workspace
        .run(&["generate"])
        .exits(0)
        .says("https://git.acme.dev/fleet.git at trunk");
    let bootstrap = workspace.read("manifests/ci/bootstrap.yaml");
    assert!(
        bootstrap.contains("https://git.acme.dev/fleet.git")
            && bootstrap.contains("targetRevision: trunk")
    );
    assert!(!format!("{ran:?}{}", workspace.read("manifests/argosmith.lock")).contains("hunter2"));
    workspace.git(&["add", "--all"]);
    workspace.git(&["commit", "--message", "Generate"]);
    assert!(
        !workspace
            .git(&["log", "--patch", "--", "manifests"])
            .contains("from-git.invalid")
    );

    workspace.git(&["switch", "--detach"]);
    workspace.run(&["generate", "--check"]).exits(0);
    workspace.git(&["switch", "--create", "feature"]);
    workspace.run(&["generate", "--check"]).exits(0);
    workspace.git(&["remote", "set-url", "origin", "https://git.acme.dev/new"]);
    workspace.run(&["generate", "--check"]).exits(0);
    workspace
        .run(&["generate", "--update-git"])
        .exits(0)
        .says("https://git.acme.dev/new at trunk");
}

#[test]
fn a_fleet_that_starts_in_a_pull_request_follows_the_default_branch() {
    let workspace = Workspace::new("default_branch");
    let git = |line: &str| workspace.git(&line.split(' ').collect::<Vec<_>>());
    let answer = || {
        let ran = workspace.run(&["generate", "--update-git"]).exits(0);
        ran.says("`from_git` is now").stderr
    };
    let init = |folder| workspace.run(&["init", folder, "--github=https://github.com/acme"]);
    workspace.edit("config/src/clusters.rs", "\"main\"", "from_git");
    git("init --initial-branch develop");
    git("commit --allow-empty --message Start");
    git("remote add origin https://git.acme.dev/acme/fleet");
    assert!(answer().contains("acme/fleet at develop"));

    git("switch --create add-fleet");
    git("remote add fork https://git.acme.dev/me/fleet");
    git("config branch.add-fleet.remote fork");
    workspace
        .run(&["generate", "--update-git"])
        .exits(2)
        .says("git remote set-head origin --auto");
    init("refused").exits(2).says("--branch");
    assert!(!workspace.path("refused").exists());

    git("update-ref refs/remotes/origin/develop HEAD");
    assert!(answer().contains("acme/fleet at develop"));
    git("update-ref refs/remotes/origin/main HEAD");
    assert!(answer().contains("acme/fleet at main"));
    git("symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/develop");
    assert!(answer().contains("acme/fleet at develop"));
    init("new").exits(0);
    let clusters = workspace.read("new/config/src/clusters.rs");
    assert!(clusters.contains("revision = \"develop\""), "{clusters}");

    // As CI clones: nothing but the pull request's branch.
    git("clone --quiet --single-branch --branch develop . ci");
    git("-C ci remote set-url origin https://git.acme.dev/acme/fleet");
    init("ci").exits(2).says("--branch");
}

#[test]
fn a_merge_conflict_keeps_both_sides_unless_they_contradict() {
    let pin =
        |name: &str, digit: &str| format!("  oci://r/{name}@1.0.0: sha256:{}\n", digit.repeat(64));
    let conflict = |ours: &str, theirs: &str| {
        let base = pin("old", "0");
        Lock::parse(&format!(
            "format: 1\ncharts:\n<<<<<<< HEAD\n{ours}||||||| base\n{base}=======\n{theirs}>>>>>>> other\n"
        ))
    };
    let merged = conflict(
        &(pin("a", "1") + &pin("b", "2")),
        &(pin("b", "2") + &pin("c", "3")),
    )
    .unwrap();
    assert_eq!(
        Vec::from_iter(merged.charts.keys()),
        ["oci://r/a@1.0.0", "oci://r/b@1.0.0", "oci://r/c@1.0.0"]
    );
    assert!(
        conflict(&pin("a", "1"), &pin("a", "2"))
            .unwrap_err()
            .contains("oci://r/a@1.0.0")
    );
}

#[test]
fn a_lock_file_that_cannot_be_trusted_is_refused() {
    assert!(Lock::parse("format: 2\n").unwrap_err().contains("format 2"));
    assert!(Lock::parse("format: 1\ncharts: {a: 'sha256:../../x'}\n").is_err());
    assert_eq!(Lock::parse("\u{feff}format: 1\r\n"), Ok(Lock::default()));
}
