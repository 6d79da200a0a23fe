//! The command, in a user's repository.

use std::fs::File;

use argosmith_tests::{Ran, Workspace, cli};
use serde_json::Value;

use super::*;

#[test]
fn a_pasted_proposal_compiles_and_does_what_it_promised() {
    let workspace = Workspace::new("pools-size");
    let jobs = lines(
        "arc-beta-runners",
        0,
        &poisson(1, 14, 200.0, 400.0, office_hours),
    );
    workspace.write("jobs.json", &jobs.replace("build", "<script>\\u001b"));
    workspace.write("more.json", &record(1 << 30, "<b>\\u001b[2J", (0, 1), 0));
    let flags = ["size", "--startup=2m", "--time-zone=America/New_York"];
    let more = ["--jobs", "jobs.json", "more.json", "--html", "size.html"];
    let text = workspace
        .run(&[&flags[..], &more].concat())
        .exits(0)
        .says("arc-frontend-runners");
    let page = workspace.read("size.html");
    assert!(page.contains("&lt;script&gt;") && page.contains("&lt;b&gt;"));
    assert!(!page.contains("<script") && !page.contains("<b>") && !text.stdout.contains('\u{1b}'));
    assert_eq!(page.matches("<svg").count(), 2);

    let piped = || {
        let mut command = workspace.prepare(cli());
        command.args(flags).arg("--format=json");
        command.stdin(File::open(workspace.path("jobs.json")).unwrap());
        let ran = Ran::from(command.output().unwrap()).exits(0);
        let mut report: Value = serde_json::from_str(&ran.stdout).unwrap();
        assert_eq!(report["format"], 1);
        assert_eq!(report["pools"][0]["name"], "arc-beta-runners");
        report["pools"][0].take()
    };
    let before = piped();
    let pasted = text.stdout.split("`runner_pool!`:\n\n").nth(1).unwrap();
    let pasted = pasted.split("\n\n").next().unwrap();
    assert!(pasted.contains("period!"), "{pasted}");
    workspace.edit("config/src/pools.rs", "runners = 5..=25,", pasted);
    let after = piped();
    assert_eq!(after["verdict"], "keep");
    for field in ["mean_wait_seconds", "runner_hours", "counts_by_hour"] {
        assert!(!after["current"][field].is_null());
        assert_eq!(after["current"][field], before["proposed"][field]);
    }

    workspace.write("more.json", "\n{\"id\": 1}");
    workspace
        .run(&["size", "--jobs", "more.json"])
        .exits(2)
        .says("more.json:2: ");
    let both = ["size", "--jobs", "jobs.json", "--html", "./jobs.json"];
    workspace.run(&both).exits(2).says("would overwrite");
}
