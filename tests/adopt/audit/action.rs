//! The steps of the GitHub Action, run as a runner does, against a release that is a folder.

use std::fs;
use std::process::Command;

use argosmith_tests::{Ran, cli, repository};

use super::{Repo, application};

#[test]
fn the_action_installs_a_release_that_has_its_checksum_and_annotates() {
    let (repo, runner) = (Repo::new(), tempfile::tempdir().unwrap());
    repo.write("apps/db.yaml", &application("db", "nowhere"))
        .write(
            "attic/old.yaml",
            &application("old", "web").replace("  project", "  projet"),
        );
    let action = fs::read_to_string(repository().join("action.yml")).unwrap();
    let action: serde_yaml::Value = serde_yaml::from_str(&action).unwrap();
    let run = |script: &str| {
        let mut bash = Command::new("bash");
        bash.args(["-e", "-o", "pipefail", "-c", script])
            .current_dir(&runner)
            .env(
                "GITHUB_SERVER_URL",
                format!("file://{}", runner.path().display()),
            )
            .envs([("RUNNER_TEMP", runner.path()), ("FOLDER", repo.0.path())])
            .envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")])
            .envs([("ACTION_REPOSITORY", "acme/tool"), ("ACTION_REF", "v1.0.0")])
            .envs([("ROOTS", "root.yaml\n"), ("BASE", ""), ("RENDER", "false")])
            .env("PROGRAM", cli().get_program());
        Ran::from(bash.output().unwrap())
    };
    let step = |at: usize| run(action["runs"]["steps"][at]["run"].as_str().unwrap());
    let release = "acme/tool/releases/download/v1.0.0";
    let publish = format!(
        "mkdir -p {release} && cd {release}
         printf '#!/bin/sh\\nexec \"$PROGRAM\" \"$@\"' > argosmith
         chmod +x argosmith && tar -czf argosmith-linux-x86_64.tar.gz argosmith
         shasum --algorithm 256 *.tar.gz > SHA256SUMS"
    );
    run(&publish).exits(0);
    step(0).exits(0);
    (step(1).exits(1).says("::error file=apps/db.yaml,line=10")).says("1 error");

    run(&format!("echo >> {release}/argosmith-linux-x86_64.tar.gz")).exits(0);
    step(0).exits(1).says("FAILED");
}
