//! The commands themselves, on a workspace with the reference config.

use argosmith_tests::{Ran, Workspace, cli};

#[test]
fn a_removal_is_warned_of_denied_and_then_acknowledged() {
    let workspace = Workspace::new("review-plan");
    workspace.git(&["init"]);
    workspace
        .run(&["plan", "--deny-destructive"])
        .exits(0)
        .says("Nothing is committed yet");
    workspace.run(&["generate"]).exits(0);
    workspace.git(&["add", "--all"]);
    workspace.git(&["commit", "--message=Start"]);
    workspace
        .run(&["plan"])
        .exits(0)
        .says("Against HEAD: no changes.");
    workspace.run(&["plan", "--base", "nowhere"]).exits(2);

    workspace.edit(
        "config/src/pools.rs",
        "#[declare]\npub fn beta",
        "#[allow(dead_code)]\npub fn beta",
    );
    workspace.run(&["plan"]).exits(0);
    let denied = workspace
        .run(&["plan", "--deny-destructive"])
        .exits(1)
        .says("2 destructions without an acknowledgement");
    workspace
        .run(&["generate"])
        .exits(0)
        .says("warning: this is destructive (arc-beta-runners on ci: removed, and 1 more)");

    let printed = &denied.stdout
        [denied.stdout.find("#[declare]").unwrap()..=denied.stdout.rfind('}').unwrap()];
    workspace.module(
        "consent",
        &printed.replace("reason = \"\"", "reason = \"unused\""),
    );
    workspace
        .run(&["plan", "--deny-destructive"])
        .exits(0)
        .says("acknowledged: unused");
}

#[test]
fn the_manuals_policies_fail_the_build_at_the_value_and_are_explained() {
    let manual = include_str!("../../docs/policies.md");
    let blocks = manual
        .split("```rust\n")
        .skip(1)
        .map(|block| block.split("```").next().unwrap());
    let source: String = blocks
        .filter(|block| block.contains("#[declare]"))
        .collect();
    let workspace = Workspace::new("review-policy");
    workspace.module("policies", &source);
    workspace.edit(
        "config/src/clusters.rs",
        "name = \"ci\",",
        "name = \"ci\", labels = [(\"tier\", \"restricted\")],",
    );

    let pools = workspace.read("config/src/pools.rs");
    let line = pools
        .lines()
        .position(|line| line.contains("docker = "))
        .unwrap()
        + 1;
    workspace
        .run(&["check"])
        .exits(1)
        .says("`arc-beta-runners` runs a privileged container")
        .says(&format!("config/src/pools.rs:{line}:"));
    workspace
        .run(&["explain", "no-privileged-pools"])
        .exits(0)
        .says("The team's own policy, at config/src/policies.rs:");
    workspace
        .run(&["explain", "arc-beta-runners.docker.mtu"])
        .exits(0)
        .says(&format!("declaration  config/src/pools.rs:{line}  1450"));
}

#[test]
fn rules_are_explained_without_a_fleet() {
    let nowhere = tempfile::tempdir().unwrap();
    let explain = |topic: &[&str]| {
        Ran::from(
            cli()
                .current_dir(&nowhere)
                .arg("explain")
                .args(topic)
                .output()
                .unwrap(),
        )
    };
    let listed = explain(&[]).exits(0).stdout;
    assert_eq!(listed.lines().count(), argosmith_rules::rules().count());
    explain(&["release-name-differs"])
        .exits(0)
        .says("An error. `allow` can silence it.")
        .says("Fix\n    runner_pool!(");
    explain(&["release-name-differ"])
        .exits(2)
        .says("did you mean `release-name-differs`?");
}
