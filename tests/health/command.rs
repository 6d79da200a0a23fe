//! `cargo xtask health`.

use std::io::Write;
use std::process::Stdio;

use argosmith::prelude::*;
use argosmith_cli::Outcome;
use argosmith_cli::commands::health::{checks_of, judge_cases, judge_objects, parse_objects};
use argosmith_plan::settings::{HEALTH_FACT, InstanceChecks};
use argosmith_tests::{Checked, Workspace, ci, cli, fleet};

use crate::fleets::everything;

const POOLS: &str = "\
apiVersion: v1
kind: List
items:
  - apiVersion: actions.github.com/v1alpha1
    kind: AutoscalingRunnerSet
    metadata: {name: linux, namespace: arc}
    status: {phase: Running, currentRunners: 2, runningEphemeralRunners: 2}
  - apiVersion: v1
    kind: Pod
    metadata: {name: web}
";

fn instances(checked: &Checked) -> Vec<InstanceChecks> {
    checked.fact(HEALTH_FACT)
}

#[test]
fn every_shipped_and_generated_check_passes_its_cases() {
    let checks = checks_of(instances(&everything().clean()), None, None).unwrap();
    let (table, outcome) = judge_cases(&checks);
    assert_eq!(outcome, Outcome::Clean, "{table}");
    assert!(
        table.ends_with("13 checks, 119 cases, 0 failed\n"),
        "{table}"
    );
}

#[test]
fn objects_read_the_same_however_they_were_saved() {
    let checks = checks_of(instances(&fleet![].clean()), None, None).unwrap();
    let table =
        |text: &str| judge_objects(&checks, &parse_objects(text, "pools.yaml").unwrap(), 0).0;
    let clean = table(POOLS);
    assert!(
        clean.contains("arc/linux  Healthy  2 running, 0 pending, 0 failed\n")
            && clean.contains("no check for Pod"),
        "{clean}"
    );
    let json = argosmith_yaml::read(POOLS).unwrap()[0].to_string();
    for text in [
        format!("\u{feff}{POOLS}"),
        POOLS.replace('\n', "\r\n"),
        format!("---\n{POOLS}---\n"),
        json,
    ] {
        assert_eq!(table(&text), clean);
    }
    for (text, words) in [
        ("", "holds no object"),
        ("NAME AGE\nlinux 3d\n", "kubectl get --output yaml"),
        ("a: [", "as YAML"),
    ] {
        assert!(
            parse_objects(text, "f")
                .unwrap_err()
                .to_string()
                .contains(words),
            "{text}"
        );
    }
}

#[test]
fn instances_that_disagree_need_a_choice() {
    let other = cluster!(name = "other", ..ci());
    let own = health_check!(
        group = "actions.github.com",
        kind = "AutoscalingRunnerSet",
        shipped = ShippedCheck::Ready,
        clusters = [&other]
    );
    let (checked, objects) = (
        fleet![other, own].clean(),
        parse_objects(POOLS, "f").unwrap(),
    );
    let choose = |cluster| {
        checks_of(instances(&checked), cluster, Some(&objects))
            .map(drop)
            .map_err(|error| error.to_string())
    };
    assert!(choose(None).unwrap_err().contains("--cluster"));
    assert!(choose(Some("edge")).unwrap_err().contains("ci, other"));
    assert_eq!(choose(Some("ci")), Ok(()));
}

#[test]
fn the_command_reads_stdin_and_shows_a_failing_script() {
    let workspace = Workspace::new("health-command");
    workspace.run(&["health"]).exits(0).says("0 failed");

    let mut command = workspace.prepare(cli());
    let mut child = command
        .args(["health", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(POOLS.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success()
            && String::from_utf8_lossy(&output.stdout).contains("arc/linux  Healthy")
    );
    workspace
        .run(&["health", "absent.yaml"])
        .exits(2)
        .says("cannot read absent.yaml");

    workspace.edit(
        "config/health/build_cache.lua",
        "obj.status or {}",
        "obj.status",
    );
    workspace
        .run(&["health"])
        .exits(1)
        .says("FAILED")
        .says("config/health/build_cache.lua:3: attempt to index");
}
