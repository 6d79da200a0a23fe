//! The reference fleet's whole life: installed by OpenTofu, changed through Git, and torn down.

use std::path::Path;
use std::process::Command;

use argosmith_lab::{Controller, Lab, Removal, Run};
use serde_json::json;

use super::{BETA, Team};

pub fn tofu(lab: &Lab, module: &Path) -> Command {
    let mut tofu = lab.command("tofu");
    tofu.current_dir(module)
        .envs([("TF_INPUT", "0"), ("TF_CLI_ARGS", "-no-color")])
        .env("TF_DATA_DIR", lab.kubeconfig().with_file_name("tofu"))
        .env("TF_VAR_kubeconfig_path", lab.kubeconfig())
        .env("TF_VAR_kubeconfig_context", lab.name())
        // The provider would wait for ReplicaSets, which the lab does not play.
        .envs([("TF_VAR_crd_wait", "2s"), ("TF_VAR_wait_for_pods", "false")]);
    tofu
}

#[test]
#[ignore = "needs Kubernetes, Argo CD and OpenTofu: cargo xtask e2e"]
fn the_reference_fleet_from_install_to_teardown() {
    let lab = Lab::kubernetes();
    let team = Team::new(&lab, "install-terraform");
    team.push("Add the fleet");
    let module = team.workspace.path("manifests/ci/terraform");
    let tofu = |arguments: &[&str]| {
        let mut tofu = tofu(&lab, &module);
        tofu.env("TF_VAR_arc_org_github_secret_github_token", "hunter2")
            .args(arguments)
            .run()
    };
    tofu(&["fmt", "-check", "-diff"]);
    tofu(&["init"]);
    assert!(!tofu(&["validate"]).contains("Warning"));
    team.reach("bootstrap", &[]).exits(2).says("tofu apply");
    for flags in [&[][..], &["-var=kubeconfig_context="]] {
        let mut plan = self::tofu(&lab, &module);
        plan.env("TF_VAR_arc_org_github_secret_github_token", "hunter2");
        let plan = plan.env_remove("TF_VAR_kubeconfig_context").arg("plan");
        let refusal = plan.args(flags).try_run().unwrap_err();
        assert!(refusal.contains("kubeconfig_context"), "{refusal}");
    }
    // As on a cluster without nodes.
    lab.pause(Controller::Workloads);
    let applied = tofu(&["apply", "-auto-approve"]);
    let redis = lab.wait_for("Secret", "argocd/argocd-redis");
    let password = redis["data"]["auth"].as_str().unwrap();
    assert!(password.len() > 40 && !applied.contains(password) && !applied.contains("hunter2"));
    for namespace in ["arc-runners", "arc-frontend-runners"] {
        let secret = lab.wait_for("Secret", &format!("{namespace}/arc-org-github-secret"));
        assert_eq!(secret["data"], json!({"github_token": "aHVudGVyMg=="}));
    }

    pools_wait_for_the_controller(&lab);
    every_object_is_valid(&team);
    team.replace_health_check();
    tofu(&["plan", "-detailed-exitcode"]);
    // The password outlives a change of mind in either direction.
    for wait in ["true", "false"] {
        tofu(&[
            "apply",
            "-auto-approve",
            &format!("-var=wait_for_pods={wait}"),
        ]);
        assert_eq!(
            lab.wait_for("Secret", "argocd/argocd-redis")["data"],
            redis["data"]
        );
    }
    edits_arrive_and_drift_is_healed(&team);
    health_follows_the_status(&lab);
    removing_a_pool_leaves_nothing(&team);
    take_everything_off(&team);
    tofu(&["destroy", "-auto-approve"]);
    assert_eq!(lab.get("Namespace", "argocd"), None);
    assert_eq!(lab.get("Namespace", "arc-runners"), None);
}

fn pools_wait_for_the_controller(lab: &Lab) {
    lab.start_argocd();
    lab.wait_synced("arc-controller");
    // The root has seen its child Synced, and still holds the next wave back.
    lab.refresh();
    lab.wait_until("Application", "argocd/bootstrap", |root| {
        let message = root["status"]["operationState"]["message"]
            .as_str()
            .unwrap_or_default();
        message.contains("waiting for healthy state of argoproj.io/Application/arc-controller")
            && root["metadata"]["annotations"]["argocd.argoproj.io/refresh"].is_null()
    });
    assert!(lab.list("ApplicationSet").is_empty() && lab.list("AutoscalingRunnerSet").is_empty());
    lab.resume(Controller::Workloads);
    for application in [
        "arc-beta-runners",
        "arc-frontend-runners",
        "argocd",
        "bootstrap",
    ] {
        lab.wait_healthy(application);
    }
}

/// What the root syncs, and what the pools' charts make of the values.
fn every_object_is_valid(team: &Team) {
    let lab = team.lab;
    let mut kubectl = lab.command("kubectl");
    kubectl.current_dir(team.workspace.path("manifests/ci"));
    kubectl.args([
        "apply",
        "--server-side",
        "--force-conflicts",
        "--dry-run=server",
        "--validate=strict",
        "--recursive",
    ]);
    kubectl
        .args(
            ["argocd", "bootstrap.yaml", "install/argocd-cm.yaml"]
                .map(|path| format!("--filename={path}")),
        )
        .run();
    for (namespace, pool) in [
        ("arc-runners", "arc-beta-runners"),
        ("arc-frontend-runners", "arc-frontend-runners"),
    ] {
        let chart = "oci://ghcr.io/actions/actions-runner-controller-charts/gha-runner-scale-set";
        let values = team
            .workspace
            .path(&format!("manifests/ci/values/ci/{pool}.yaml"));
        let mut helm = lab.command("helm");
        let rendered = helm
            .args([
                "template",
                pool,
                chart,
                "--version=0.14.2",
                "--namespace",
                namespace,
                "--values",
            ])
            .arg(values)
            .run();
        // Helm reports the pull first.
        lab.validate(&rendered[rendered.find("---").unwrap()..])
            .unwrap();
    }
}

fn edits_arrive_and_drift_is_healed(team: &Team) {
    let has_max = |max: u32| {
        team.lab
            .wait_until("AutoscalingRunnerSet", BETA, move |set| {
                set["spec"]["maxRunners"] == max
            })
    };
    let before = has_max(25);
    team.workspace
        .edit("config/src/pools.rs", "5..=25", "5..=40");
    team.push("Grow the pool");
    assert_eq!(has_max(40)["metadata"]["uid"], before["metadata"]["uid"]);
    team.lab.wait_synced("arc-beta-runners");
    team.lab.patch(
        "AutoscalingRunnerSet",
        BETA,
        json!({"spec": {"maxRunners": 6}}),
    );
    has_max(40);
}

fn health_follows_the_status(lab: &Lab) {
    for (phase, health) in [
        ("Outdated", "Degraded"),
        ("Pending", "Progressing"),
        ("Running", "Healthy"),
    ] {
        lab.patch_status("AutoscalingRunnerSet", BETA, json!({"phase": phase}));
        lab.wait_health("arc-beta-runners", health);
    }
}

fn removing_a_pool_leaves_nothing(team: &Team) {
    let lab = team.lab;
    let left = || {
        let objects = [
            "AutoscalingRunnerSet",
            "Role",
            "RoleBinding",
            "ServiceAccount",
        ]
        .into_iter()
        .flat_map(|kind| lab.list(kind));
        objects
            .filter(|object| {
                object["metadata"]["labels"]["actions.github.com/scale-set-name"]
                    == "arc-frontend-runners"
            })
            .count()
    };
    assert_eq!(left(), 4);
    // It is the last pool in its namespace, so a project made from its apps would shrink here.
    team.workspace.edit(
        "config/src/pools.rs",
        "#[declare]\npub fn frontend",
        "#[allow(dead_code)]\npub fn frontend",
    );
    team.push("Remove a pool");
    lab.wait_gone("Application", "argocd/arc-frontend-runners");
    let name = "arc-frontend-runners/arc-frontend-runners".into();
    assert_eq!(
        lab.removals(),
        [Removal {
            name,
            had_permissions: true
        }]
    );
    assert_eq!(left(), 0);
}

/// The steps of docs/install.md that come before Argo CD itself is removed.
fn take_everything_off(team: &Team) {
    let kubectl = |arguments: &[&str]| {
        team.lab.kubectl(
            &[
                &["--namespace=argocd", "delete", "--timeout=200s"],
                arguments,
            ]
            .concat(),
        )
    };
    kubectl(&["application", "bootstrap", "argocd"]);
    kubectl(&["applicationsets", "--all", "--cascade=foreground"]);
    kubectl(&["applications", "--all"]);
    kubectl(&["appprojects", "--all"]);
    assert_eq!(
        team.lab.removals().last(),
        Some(&Removal {
            name: BETA.into(),
            had_permissions: true
        })
    );
    assert_eq!(
        team.lab
            .get("Deployment", "arc-systems/arc-gha-rs-controller"),
        None
    );
}
