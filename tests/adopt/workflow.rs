//! The shell steps of the workflow that `init` writes, on each event that starts it.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::{env, fs};

use argosmith_model::{Origin, Value};
use argosmith_tests::{Ran, Workspace, cli};

const REMOVAL: &str = "arc-frontend-runners on ci: removed";

/// A repository on GitHub, and the job `check` of its workflow.
struct Job {
    origin: Workspace,
    steps: Value,
}

/// What a run of the job left behind.
struct Outcome {
    passed: bool,
    summary: String,
    comment: String,
}

impl Job {
    fn new() -> Job {
        let folder = tempfile::tempdir().unwrap();
        let init = ["init", ".", "--repo", "https://github.com/acme/gitops"];
        Ran::from(cli().current_dir(&folder).args(init).output().unwrap()).exits(0);
        let text = fs::read_to_string(folder.path().join(".github/workflows/argosmith.yml"));
        let workflow = argosmith_yaml::read_workflow(&text.unwrap(), "", Origin::NONE).unwrap();
        let origin = Workspace::new("init-workflow");
        origin.git(&["init"]);
        let steps = workflow[0]["jobs"]["check"]["steps"].clone();
        Job { origin, steps }
    }

    fn commit(&self) -> String {
        self.origin.run(&["generate"]).exits(0);
        self.origin.git(&["add", "--all"]);
        self.origin
            .git(&["commit", "--allow-empty", "--message", "Change"]);
        self.origin.git(&["rev-parse", "HEAD"]).trim().into()
    }

    /// Runs the job on a shallow clone of the last commit. `before` is what the event says of it.
    fn run(&self, event: &str, before: &str) -> Outcome {
        let temporary = tempfile::tempdir().unwrap();
        let path = |name: &str| temporary.path().join(name);
        let url = format!("file://{}", self.origin.path("").display());
        self.origin
            .git(&["clone", "--depth=2", &url, path("work").to_str().unwrap()]);
        let program = cli().get_program().to_owned();
        let gh = r#"case "$*" in *body=@*) all="$*"; cp "${all##*body=@}" "$RUNNER_TEMP/comment";; esac"#;
        for (name, script) in [
            (
                "cargo",
                format!("shift; PATH=$OWN_PATH exec {program:?} \"$@\""),
            ),
            ("gh", gh.into()),
        ] {
            fs::write(path(name), format!("#!/bin/sh\n{script}\n")).unwrap();
            fs::set_permissions(path(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        let own_path = env::var("PATH").unwrap();
        let read = |name| fs::read_to_string(path(name)).unwrap_or_default();
        let output = |key: &str| {
            let line = |line: &str| Some(line.strip_prefix(key)?.strip_prefix('=')?.to_owned());
            read("output").lines().find_map(line).unwrap_or_default()
        };
        let step = |name: &str, variables: &[(&str, &str)]| {
            let mut bash = self.origin.prepare(Command::new("bash"));
            // Rendering a pool would need Helm, and ARC's chart from its registry.
            let script = self.steps.named(name)["run"]
                .text()
                .replace(" --render", "");
            bash.args(["-eo", "pipefail", "-c", &script])
                .current_dir(path("work"))
                .env("PATH", format!("{}:{own_path}", temporary.path().display()))
                .env("OWN_PATH", &own_path)
                .env("RUNNER_TEMP", temporary.path())
                .env("GITHUB_OUTPUT", path("output"))
                .env("GITHUB_STEP_SUMMARY", path("summary"))
                .env("GITHUB_EVENT_NAME", event)
                .envs(variables.iter().copied());
            Ran::from(bash.output().unwrap())
        };

        step("Find the base", &[("BEFORE", before)]).exits(0);
        let base = output("commit");
        let passed = base.is_empty() || step("Plan", &[("BASE", &base)]).code == 0;
        if event == "pull_request" && output("written") == "true" {
            step("Post the plan", &[("MARK", "<!-- ours -->")]).exits(0);
        }
        let (summary, comment) = (read("summary"), read("comment"));
        Outcome {
            passed,
            summary,
            comment,
        }
    }
}

#[test]
fn a_destruction_fails_the_job_and_its_plan_is_posted_all_the_same() {
    let job = Job::new();
    // `run` takes these conditions for granted.
    let condition = |name| job.steps.named(name)["if"].text();
    assert_eq!(
        condition("Plan"),
        "${{ !cancelled() && steps.base.outputs.commit }}"
    );
    assert!(
        condition("Post the plan")
            .starts_with("${{ !cancelled() && steps.plan.outputs.written && ")
    );

    assert!(
        job.steps.named("Plan")["run"]
            .text()
            .contains("--render --deny-destructive")
    );

    let start = job.commit();
    assert!(job.run("push", &"0".repeat(40)).passed);

    job.origin.edit(
        "config/src/pools.rs",
        "name = \"arc-frontend-runners\",",
        "name = \"arc-frontend-runners\", enabled = false,",
    );
    let removed = job.commit();
    // A later push to a pull request names the branch's own last commit.
    let refused = job.run("pull_request", &removed);
    assert!(
        !refused.passed && refused.summary.contains(REMOVAL) && refused.comment.contains(REMOVAL)
    );

    // A push or a queue may bring several commits, of which the last is harmless.
    job.commit();
    for event in ["push", "merge_group"] {
        let refused = job.run(event, &start);
        assert!(
            !refused.passed && refused.summary.contains(REMOVAL),
            "{event}"
        );
    }

    let secret = "secret arc-frontend-runners/arc-org-github-secret on ci: removed together with what needs it";
    let consent = format!(
        "#[declare]\npub fn meant() -> Acknowledgement {{ acknowledgement!(changes = [{REMOVAL:?}, {secret:?}], reason = \"unused\") }}"
    );
    job.origin.module("meant", &consent);
    job.commit();
    let accepted = job.run("merge_group", &start);
    assert!(accepted.passed, "{}", accepted.summary);
    assert!(accepted.summary.contains("Acknowledged"));

    job.origin.edit("config/src/pools.rs", "\"8Gi\"", "\"8GB\"");
    job.origin.git(&["commit", "--all", "--message", "Break"]);
    let broken = job.run("pull_request", "");
    assert!(!broken.passed && broken.comment.is_empty());
}
