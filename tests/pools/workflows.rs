//! `runs-on`, on the workflows of `examples/runners` and a failing twin of each.

use std::fs;

use argosmith::prelude::*;
use argosmith_plan::arc::workflows::{FACT, Tally};
use argosmith_tests::{Case, Checked, Random, fleet, repository};

use crate::{linux, says, yaml};

const RULE: &str = "no-runner-for-job";

/// The example's runners, and a folder of workflows.
fn runners(workflows: Workflows) -> Case {
    let pool = |name: &str| runner_pool!(name = format!("acme-{name}"), ..linux());
    fleet![
        Vec::from(["small", "large", "docker"].map(pool)),
        runner_pool!(labels = ["linux", "x64"], ..pool("linux")),
        runner_pool!(github = "https://github.com/acme/app", ..pool("release")),
        runner_pool!(
            github = "https://github.com/enterprises/acme",
            runner_group = "gpu",
            ..pool("gpu")
        ),
        external_runners!(
            labels = ["self-hosted", "macos", "xcode-26"],
            github = "https://github.com/acme"
        ),
        workflows!(path = "../workflows", ..workflows),
    ]
}

fn app() -> Workflows {
    workflows!(repo = "https://github.com/acme/app")
}

/// The example's workflows, with one replacement in one of them.
fn example(file: &str, from: &str, to: &str) -> Checked {
    let mut case = runners(app());
    for entry in repository()
        .join("examples/runners/workflows")
        .read_dir()
        .unwrap()
    {
        let (name, path) = entry
            .map(|entry| (entry.file_name().into_string().unwrap(), entry.path()))
            .unwrap();
        let text = fs::read_to_string(path).unwrap();
        assert!(name != file || text.contains(from), "no {from} in {name}");
        case = case.file(
            &format!("workflows/{name}"),
            &if name == file {
                text.replace(from, to)
            } else {
                text
            },
        );
    }
    case.check()
}

fn job(workflows: Workflows, runs_on: &str) -> Checked {
    runners(workflows)
        .file(
            "workflows/ci.yaml",
            &format!("jobs:\n  test:\n    runs-on: {runs_on}"),
        )
        .check()
}

#[test]
fn the_example_passes_and_counts_what_it_cannot_resolve() {
    let checked = example("", "", "");
    assert!(checked.findings.is_empty(), "{}", checked.report());
    let tally: Tally = checked.fact(FACT);
    assert_eq!((tally.files, tally.checked), (9, 10));
    assert_eq!(tally.unresolved, ["workflows/unresolved.yml:5"]);
}

#[test]
fn each_twin_fails_at_its_line_with_the_nearest_label() {
    let twins = [
        (
            "string.yml",
            "acme-release",
            "acme-relase",
            5,
            "did you mean `acme-release`?",
        ),
        ("list.yml", "x64", "acme-small", 5, "no one runner has all"),
        ("list.yml", "x64", "arm64", 5, "remove `arm64`"),
        (
            "group.yml",
            "group: gpu",
            "group: gpus",
            6,
            "in the group `gpu`",
        ),
        (
            "group.yml",
            "labels: acme-gpu",
            "labels: acme-gpus",
            7,
            "did you mean `acme-gpu`?",
        ),
        (
            "matrix.yml",
            "large",
            "lagre",
            7,
            "did you mean `acme-large`?",
        ),
        (
            "matrix.yml",
            "size: docker",
            "size: dokcer",
            9,
            "did you mean `acme-docker`?",
        ),
        (
            "reusable.yml",
            "acme-small",
            "acme-smal",
            7,
            "did you mean `acme-small`?",
        ),
        (
            "caller.yml",
            "acme-large",
            "acme-larg",
            7,
            "at workflows/reusable.yml:10",
        ),
        (
            "hosted.yml",
            "ubuntu-24.04",
            "ubuntu-24.4",
            5,
            "did you mean `ubuntu-24.04`?",
        ),
        (
            "outside.yml",
            "xcode-26",
            "xcode-25",
            5,
            "did you mean `xcode-26`?",
        ),
        (
            "unresolved.yml",
            "vars.RUNNER",
            "'nothing-like-it'",
            5,
            "the nearest label is",
        ),
    ];
    for (file, from, to, line, help) in twins {
        let checked = example(file, from, to);
        assert_eq!(
            checked.only(RULE).data.as_ref().unwrap().to_string(),
            format!("workflows/{file}:{line}")
        );
        says(checked, RULE, help);
    }
}

#[test]
fn a_job_reaches_only_the_pools_of_its_scope() {
    let of = |url: &str| workflows!(repo = url);
    assert!(
        job(of("https://github.com/ACME/other/"), "Acme-Small")
            .findings
            .is_empty()
    );
    says(
        job(of("https://github.com/acme/other"), "acme-release"),
        RULE,
        "serve only github.com/acme/app",
    );
    says(
        job(of("https://github.com/acme-labs/app"), "acme-small"),
        RULE,
        "serve only github.com/acme",
    );
    assert!(
        job(of("https://github.com/acme-labs/app"), "{group: gpu}")
            .findings
            .is_empty()
    );
    says(
        job(
            workflows!(enterprise = "https://github.com/enterprises/other", ..app()),
            "acme-gpu",
        ),
        RULE,
        "serve only",
    );
    says(
        job(of("https://git.acme.example/acme/app"), "ubuntu-latest"),
        RULE,
        "no runner has the label",
    );
}

#[test]
fn hosted_labels_pass_by_their_form() {
    for label in [
        "ubuntu-26.04-arm",
        "ubuntu-slim",
        "windows-2025-vs2026",
        "windows-11-arm",
        "macOS-15-xlarge",
        "xcode-27",
        "xcode-27-xlarge",
        "windows-11-vs2026-arm",
    ] {
        assert!(job(app(), label).findings.is_empty(), "{label}");
    }
    for label in ["ubuntu", "ubuntu-lastest", "ubuntu-latest-big"] {
        job(app(), label).only(RULE);
    }
    for label in ["ubuntu-20.04", "windows-2019", "macos-13-large"] {
        says(job(app(), label), RULE, "retired");
    }
}

#[test]
fn a_folder_or_file_that_cannot_be_read_is_named() {
    says(runners(app()).check(), "unreadable-file", "no such folder");
    says(
        job(app(), "[acme-small"),
        "unreadable-file",
        "workflows/ci.yaml:",
    );
    runners(app())
        .file("workflows/README.md", "{")
        .file("workflows/old/ci.yml", "{")
        .file("workflows/empty.yml", "")
        .clean();
}

#[test]
fn no_expression_panics() {
    let pieces = [
        "${{", "}}", "'", "(", ")", "[", "]", ".", ",", "!", "==", "&&", "||", "matrix", "inputs",
        "format", "fromJSON", "{0}", "é", " ", "0",
    ];
    let mut random = Random(4);
    let jobs = (0..5000).map(|index| {
        format!(
            "  j{index}:\n    runs-on: \"${{{{ {} }}}}\"\n",
            random.text(&pieces, 8)
        )
    });
    let checked = runners(app())
        .file(
            "workflows/ci.yml",
            &format!("jobs:\n{}", jobs.collect::<String>()),
        )
        .check();
    assert!(
        checked.rules().iter().all(|rule| *rule == RULE),
        "{}",
        checked.report()
    );
}

#[test]
fn the_labels_are_written_for_actionlint() {
    let checked = fleet![
        runner_pool!(labels = ["big*"], ..linux()),
        external_runners!(labels = ["mac"])
    ]
    .clean();
    assert_eq!(
        checked.yaml("actionlint.yaml"),
        yaml(r"self-hosted-runner: {labels: ['big\*', linux, mac]}")
    );
}

#[test]
fn a_workflow_that_ends_in_upper_case_is_named_and_checked() {
    let with = |label: &str| {
        let text = format!("on: push\njobs: {{test: {{runs-on: {label}}}}}");
        runners(app()).file("workflows/ci.YML", &text).check()
    };
    let checked = with("acme-small");
    assert_eq!(
        checked.only("upper-case-extension").help,
        "rename it to ci.yml"
    );
    assert!(with("acme-smal").rules().contains(&RULE));
}
