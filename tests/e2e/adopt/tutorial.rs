//! docs/tutorial.md, as it is written.

use std::fs;
use std::os::unix::fs::symlink;

use argosmith_lab::{Lab, Run};
use argosmith_tests::{cli, repository};

use super::{PLAIN_CARGO, cargo, run, unoptimized};

#[test]
#[ignore = "builds a workspace, and needs actionlint: cargo xtask e2e"]
fn its_commands_work_and_so_does_all_that_new_adds() {
    let folder = tempfile::tempdir().unwrap();
    symlink(cli().get_program(), folder.path().join("argosmith")).unwrap();
    symlink(PLAIN_CARGO, folder.path().join("cargo")).unwrap();
    let page = fs::read_to_string(repository().join("docs/tutorial.md")).unwrap();
    let blocks = page.split("```sh\n").skip(1);
    let script: String = blocks
        .map(|block| block.split("```").next().unwrap())
        .collect();
    // It has the programs that `rehearse` needs, and serves the charts.
    let lab = Lab::kubernetes();
    let script = format!("PATH='{}':$PATH\n{script}", folder.path().display());
    let shell = unoptimized(lab.command("sh"));
    run(shell, folder.path(), &["-ec", &script])
        .exits(0)
        .says("runnerScaleSetName: build-runners")
        .says("duplicate-pool")
        .says("0 errors, 0 warnings")
        .says("admin on ci: Service admin/admin is refused")
        .says("provided port is already allocated")
        .says("--> config/src/apps.rs:");

    let fleet = folder.path().join("fleet");
    for (kind, name) in [
        ("app", "web"),
        ("cluster", "staging"),
        ("health", "acme.example/Backup"),
    ] {
        run(cli(), &fleet, &["new", kind, name]).exits(0);
    }
    let generated = run(cli(), &fleet, &["generate"]).exits(0);
    assert!(
        !generated.stderr.contains("warning"),
        "{}",
        generated.stderr
    );
    run(cargo(), &fleet, &["fmt", "--check", "--package", "config"]).exits(0);
    let settings = fs::read_to_string(fleet.join("manifests/ci/install/argocd-cm.yaml")).unwrap();
    assert!(settings.contains("health.acme.example_Backup"));

    let workflow = fleet.join(".github/workflows/argosmith.yml");
    lab.command("actionlint").arg(workflow).run();
}
