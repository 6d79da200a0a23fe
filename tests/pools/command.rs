//! `runs-on` under Cargo and on the command line.

use argosmith_tests::Workspace;

fn workflow(label: &str) -> String {
    format!(
        "on: push\njobs:\n  test:\n    runs-on: {label}\n  later:\n    runs-on: ${{{{ vars.RUNNER }}}}\n"
    )
}

#[test]
fn a_workflow_is_checked_when_it_appears_or_changes_and_in_another_checkout() {
    let workspace = Workspace::new("pools-workflows");
    workspace.cargo(&["check"]).exits(0);
    workspace.write(".github/workflows/new.yml", &workflow("arc-beta-runner"));
    workspace
        .cargo(&["check"])
        .exits(101)
        .says(".github/workflows/new.yml:4")
        .says("did you mean `arc-beta-runners`?");
    let saved_on_windows = format!(
        "\u{feff}{}",
        workflow("arc-beta-runners").replace('\n', "\r\n")
    );
    workspace.write(".github/workflows/new.yml", &saved_on_windows);
    workspace
        .run(&["check"])
        .exits(0)
        .says("1 known only at run time")
        .says("new.yml:6");

    workspace.write(
        "other/.github/workflows/ci.yml",
        &workflow("arc-beta-runners"),
    );
    workspace
        .run(&["check", "--workflows", "other"])
        .exits(0)
        .says("against every pool");
    workspace.git(&["init", "other"]);
    workspace.git(&[
        "-C",
        "other",
        "remote",
        "add",
        "origin",
        "git@github.com:rival/app.git",
    ]);
    let annotated = workspace.run(&["check", "--workflows", "other", "--format", "github"]);
    annotated
        .exits(1)
        .says("file=other/.github/workflows/ci.yml,line=4")
        .says("serve only github.com/acme");
    workspace
        .run(&[
            "check",
            "--workflows",
            "other",
            "--repo",
            "https://github.com/acme/app",
        ])
        .exits(0);
    workspace
        .run(&["check", "--workflows", "nowhere"])
        .exits(2)
        .says("is not a folder");
}
