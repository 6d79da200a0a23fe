//! `import` of every shape of pool, judged by Helm.

use std::fs;
use std::process::Command;

use argosmith_lab::{Lab, Run};
use argosmith_model::Value;

use super::{cargo, cli_in, copy_fixture, run};

const CHART: &str = "oci://ghcr.io/actions/actions-runner-controller-charts/gha-runner-scale-set";

fn read(path: &std::path::Path) -> Value {
    argosmith_yaml::read(&fs::read_to_string(path).unwrap())
        .unwrap()
        .remove(0)
}

/// The scale set that the chart renders.
fn scale_set(lab: &Lab, release: &str, values: &Value) -> Value {
    let arguments = [
        "template",
        release,
        CHART,
        "--version",
        "0.14.2",
        "--values",
        "-",
    ];
    let rendered = lab
        .command("helm")
        .args(arguments)
        .run_with(&values.to_string());
    let mut objects = argosmith_yaml::read(&rendered).unwrap().into_iter();
    objects
        .find(|it| it["kind"] == "AutoscalingRunnerSet")
        .unwrap()
}

#[test]
#[ignore = "builds a workspace, and needs Helm: cargo xtask e2e"]
fn every_pool_renders_as_before_and_faults_are_kept_under_an_allow() {
    let folder = tempfile::tempdir().unwrap();
    let repo = folder.path();
    copy_fixture("shapes", repo);
    fs::write(repo.join(".gitignore"), "secrets*\nhealth/\n*.lock\n").unwrap();
    fs::create_dir_all(repo.join(".github/workflows")).unwrap();
    fs::write(repo.join(".github/workflows/ci.yml"), "jobs: [\n").unwrap();
    let git = |arguments: &[&str]| run(Command::new("git"), repo, arguments).exits(0).stdout;
    git(&["init"]);
    let lab = Lab::kubernetes();
    let report = run(cli_in(&lab), repo, &["import", ".", "--into", "fleet"])
        .exits(0)
        .stdout;
    let fault = |place: &str, rule: &str| {
        let mut lines = report.lines();
        let found = lines.any(|it| it.starts_with(&format!("- {place}")) && it.contains(rule));
        assert!(found, "no {rule} at {place} in\n{report}");
    };
    fault("apps/controller.json:", "client-side-apply");
    fault("apps/argocd.yaml:23:", "lua-closed-library");
    fault(".github/workflows/ci.yml:", "`runs-on` is not checked");
    assert!(!report.contains("only as it stands"), "{report}");
    // The repository does not say what else its clusters have.
    let apps = fs::read_to_string(repo.join("fleet/config/src/apps.rs")).unwrap();
    for rule in ["unknown-plugin", "missing-object", "syncs-too-early"] {
        assert!(
            apps.contains(rule) && !report.contains(rule),
            "{rule}: {apps}{report}"
        );
    }
    assert_eq!(
        git(&["ls-files", "--others", "--ignored", "--exclude-standard"]),
        ""
    );

    let fleet = repo.join("fleet");
    let checked = run(cli_in(&lab), &fleet, &["generate", "--check"]).exits(0);
    assert!(!checked.stderr.contains("warning"), "{}", checked.stderr);
    run(cargo(), &fleet, &["fmt", "--check", "--package", "config"]).exits(0);
    run(Command::new("grep"), &fleet, &["-r", "hunter2", "."]).exits(1);

    let mut wrapped = read(&repo.join("charts/runners/values.yaml"));
    wrapped.merge(&read(&repo.join("values/builds.yaml")));
    let mut builds = wrapped["pool"].clone();
    builds.set("maxRunners", 12);
    let inline =
        &read(&repo.join("apps/pools.yml"))["items"][1]["spec"]["source"]["helm"]["values"];
    let pools = [
        ("builds", builds),
        (
            "pods",
            argosmith_yaml::read(inline.text()).unwrap().remove(0),
        ),
        ("images", read(&repo.join("values/images.yaml"))),
    ];
    for (release, before) in pools {
        let name = before["runnerScaleSetName"].text();
        let files = [name, release]
            .map(|it| fleet.join(format!("manifests/primary/values/primary/{it}.yaml")));
        let after = read(files.iter().find(|it| it.exists()).unwrap());
        let [before, after] = [&before, &after].map(|it| scale_set(&lab, release, it));
        assert_eq!(after["metadata"]["name"], before["metadata"]["name"]);
        let mut spec = before["spec"].clone();
        spec.set("minRunners", spec["minRunners"].clone().or(0));
        assert_eq!(after["spec"], spec);
    }
}
