//! `doctor` names each fault that is planted, on an Argo CD that is managed elsewhere.

use argosmith_lab::{Controller, Lab, Run};
use serde_json::{Value, json};

use super::{BETA, REPO, Team};

const SECRET: &str = "arc-org-github-secret";

fn create_secret(lab: &Lab, namespace: &str, key: &str) {
    let metadata = json!({"name": SECRET, "namespace": namespace});
    lab.apply(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {key: "hunter2"}}).to_string());
}

fn has_error(application: &Value) -> bool {
    application["status"]["conditions"][0]["type"] == "ComparisonError"
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn each_fault_is_named_with_its_fix() {
    let lab = Lab::kubernetes();
    let team = Team::new(&lab, "install-doctor").with_argocd("install = Install::External");
    team.push("Add the fleet");
    team.reach("doctor", &[])
        .exits(1)
        .says("Argo CD: its CRDs are missing")
        .says("ARC: its CRDs are missing");
    team.reach("bootstrap", &[])
        .exits(2)
        .says("managed elsewhere");

    lab.install_argocd_crds();
    lab.start_argocd();
    let application_check =
        "the key resource.customizations.health.argoproj.io_Application is missing";
    team.reach("doctor", &[])
        .exits(1)
        .says("the root Application does not exist")
        .says(application_check);
    hand_over_settings(&team);
    team.reach("bootstrap", &[]).exits(0);

    secrets(&team);
    let versions = || ["Secret", "ConfigMap", "AutoscalingRunnerSet"].map(|kind| lab.list(kind));
    let before = versions();
    team.reach("doctor", &[]).exits(0);
    assert!(versions() == before, "doctor wrote to the cluster");
    an_earlier_root(&team);
    unwell_objects(&team);
    hand_edits(&team);
    broken_sources(&team);
    stuck_deletions(&team);
}

#[test]
#[ignore = "needs Kubernetes: cargo xtask e2e"]
fn a_managed_cluster_names_the_fleets_failed_workloads() {
    let lab = Lab::kubernetes();
    lab.pause(Controller::Workloads);
    let team = Team::new(&lab, "install-managed").with_argocd("");
    let edge = r#"cluster!(name = "edge", managed_by = ci(), arc = arc!(version = "0.14.2"))"#;
    let clusters = team.workspace.read("config/src/clusters.rs");
    team.workspace.write(
        "config/src/clusters.rs",
        &format!("{clusters}\n#[declare] pub fn edge() -> Cluster {{ {edge} }}"),
    );
    for (name, application) in [("ours", "edge-arc-controller"), ("theirs", "other")] {
        let namespace = "--namespace=default";
        lab.kubectl(&["create", "deployment", name, "--image=none", namespace]);
        let id =
            format!("argocd.argoproj.io/tracking-id={application}:apps/Deployment:default/{name}");
        lab.kubectl(&["annotate", "deployment", name, &id, namespace]);
        let late =
            json!({"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"});
        lab.patch_status(
            "Deployment",
            &format!("default/{name}"),
            json!({"conditions": [late]}),
        );
    }
    let ran = team
        .run(&["doctor", "edge", "--context", lab.name()])
        .exits(1);
    assert!(!ran.stdout.contains("theirs"));
    ran.says("edge-arc-controller: Deployment default/ours is Degraded");
}

/// Another team has applied settings of its own, and they outlive both a mistake and the merge.
fn hand_over_settings(team: &Team) {
    let lab = team.lab;
    let theirs = json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "argocd-cm", "namespace": "argocd"},
        "data": {"ui.bannercontent": "Theirs"},
    });
    let kubectl = |arguments: &[&str]| {
        let mut kubectl = lab.command("kubectl");
        kubectl.current_dir(team.repo.path().join("manifests/ci/install"));
        kubectl.arg("--namespace=argocd").args(arguments);
        kubectl
    };
    kubectl(&["apply", "--filename=-"]).run_with(&theirs.to_string());
    for flag in ["--validate=true", "--validate=false", "--server-side"] {
        let applied = kubectl(&["apply", "--filename=.", flag]).try_run();
        assert!(applied.is_err(), "{applied:?}");
    }
    kubectl(&[
        "patch",
        "configmap",
        "argocd-cm",
        "--patch-file=argocd-cm.yaml",
    ])
    .run();
    let live = lab.wait_for("ConfigMap", "argocd/argocd-cm");
    assert_eq!(live["data"]["ui.bannercontent"], "Theirs");
}

fn secrets(team: &Team) {
    create_secret(team.lab, "arc-runners", "token");
    let ran = team.reach("doctor", &[]).exits(1);
    assert!(
        !["hunter2", "aHVudGVyMg"]
            .iter()
            .any(|value| ran.stdout.contains(value) || ran.stderr.contains(value))
    );
    ran.says("Secret arc-runners/arc-org-github-secret: it needs either github_token, or")
        .says("Secret arc-frontend-runners/arc-org-github-secret: it does not exist")
        .says("2 errors");
    for namespace in ["arc-runners", "arc-frontend-runners"] {
        create_secret(team.lab, namespace, "github_token");
    }
}

fn an_earlier_root(team: &Team) {
    let retry =
        json!({"refresh": null, "backoff": {"duration": "5s", "factor": 2, "maxDuration": "3m"}});
    let earlier = json!({"spec": {"syncPolicy": {"retry": retry}}});
    team.lab.patch("Application", "argocd/bootstrap", earlier);
    team.reach("doctor", &[])
        .exits(1)
        .says("the root must be applied again")
        .says("spec.syncPolicy.retry.refresh")
        .says("cargo xtask bootstrap ci --context=lab");
    team.reach("bootstrap", &["--no-wait"]).exits(0);
    team.reach("doctor", &[]).exits(0);
}

/// One has a check of the fleet's, and one has Argo CD's own.
fn unwell_objects(team: &Team) {
    let (lab, controller) = (team.lab, "arc-systems/arc-gha-rs-controller");
    let report = |phase: &str, reason: &str, health: &str| {
        lab.patch_status("AutoscalingRunnerSet", BETA, json!({"phase": phase}));
        let condition = json!({"type": "Progressing", "status": "False", "reason": reason, "message": "It is late"});
        lab.patch_status("Deployment", controller, json!({"conditions": [condition]}));
        lab.wait_health("arc-beta-runners", health);
        lab.wait_health("arc-controller", health);
    };
    report("Outdated", "ProgressDeadlineExceeded", "Degraded");
    team.reach("doctor", &[])
        .exits(1)
        .says(&format!(
            "arc-beta-runners: AutoscalingRunnerSet {BETA} is Degraded"
        ))
        .says(&format!(
            "Deployment {controller} is Degraded\n  its status says: It is late"
        ));
    report("Running", "NewReplicaSetAvailable", "Healthy");
}

fn hand_edits(team: &Team) {
    let lab = team.lab;
    let key = "resource.customizations.health.ci.acme.example_BuildCache";
    let patch = json!({"data": {key: "return {status = 'hunter2'}"}}).to_string();
    lab.kubectl(&[
        "--namespace=argocd",
        "patch",
        "configmap",
        "argocd-cm",
        "--patch",
        &patch,
    ]);
    let mut stray = lab.get("AutoscalingRunnerSet", BETA).unwrap();
    stray["metadata"] = json!({"name": "stray", "namespace": "arc-runners"});
    lab.apply(&stray.to_string());
    // The root made the first, in an older commit. The second is another team's. The third is
    // written by hand into the root's folder.
    let by_hand = "manifests/ci/argocd/mine.yaml";
    for (name, parent) in [
        ("leftover", "bootstrap"),
        ("theirs", "their-root"),
        ("mine", "bootstrap"),
    ] {
        let id = format!("{parent}:argoproj.io/Application:argocd/{name}");
        let annotations = json!({"argocd.argoproj.io/tracking-id": id, "argocd.argoproj.io/sync-options": "Prune=false"});
        let destination = json!({"name": "in-cluster"});
        let application = json!({
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Application",
            "metadata": {"name": name, "namespace": "argocd", "annotations": annotations},
            "spec": {"project": "default", "source": {"repoURL": REPO, "path": "none"}, "destination": destination},
        });
        lab.apply(&application.to_string());
        if name == "mine" {
            team.workspace.write(by_hand, &application.to_string());
        }
    }
    lab.wait_until("Application", "argocd/bootstrap", |root| {
        root["operation"].is_null()
            && root["status"]["operationState"]
                .to_string()
                .contains("PruneSkipped")
    });
    let ran = team.reach("doctor", &[]).exits(1);
    assert!(!ran.stdout.contains("theirs") && !ran.stdout.contains("hunter2"));
    assert!(
        !ran.stdout
            .contains("argocd/mine: the fleet does not declare it")
    );
    ran.says(&format!(
        "the key {key} differs from the fleet's; kubectl-patch set it"
    ))
    .says("AutoscalingRunnerSet arc-runners/stray: the fleet does not declare it")
    .says("Application argocd/leftover: the fleet does not declare it")
    .says("pruning is off, and Git no longer has Application argocd/leftover");
    team.workspace.write(by_hand, "");
    lab.delete("Application", "argocd/mine");
    lab.delete("Application", "argocd/leftover");
    lab.delete("AutoscalingRunnerSet", "arc-runners/stray");
    hand_over_settings(team);
}

fn broken_sources(team: &Team) {
    let (lab, repo) = (team.lab, &team.repo);
    let frontend = "manifests/ci/values/ci/arc-frontend-runners.yaml";
    repo.write(
        frontend,
        repo.read(frontend)
            .replace("minRunners: 0", "minRunners: 99"),
    );
    repo.remove("manifests/ci/values/ci/arc-beta-runners.yaml")
        .remove("manifests/ci/argocd");
    // No webhook tells Argo CD of this commit.
    repo.git(&["commit", "--all", "--message=Break the sources"]);
    team.reach("doctor", &["--refresh"])
        .exits(1)
        .says("arc-frontend-runners: its chart fails to render")
        .says("arc-beta-runners: the values file manifests/ci/values/ci/arc-beta-runners.yaml is not in the repository")
        .says("bootstrap: the path manifests/ci/argocd is not in the repository");
    repo.git(&["branch", "--move", "trunk"]);
    team.reach("doctor", &["--refresh"])
        .exits(1)
        .says("bootstrap: the revision `main` is not in the repository");
    repo.git(&["branch", "--move", "main"]);
    team.push("Mend the sources");
    lab.wait_until("Application", "argocd/bootstrap", |root| !has_error(root));
}

fn stuck_deletions(team: &Team) {
    let lab = team.lab;
    lab.pause(Controller::Arc);
    let held = |name: &str, key: &str, value: Value| {
        let metadata = json!({"name": name, "namespace": "argocd", key: value});
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}).to_string()
    };
    team.repo.write(
        "manifests/ci/argocd/held.yaml",
        held("held", "finalizers", json!(["example.com/hold"])),
    );
    let confirm = json!({"argocd.argoproj.io/sync-options": "Prune=confirm"});
    team.repo
        .write(
            "manifests/ci/argocd/guarded.yaml",
            held("guarded", "annotations", confirm),
        )
        .commit("Add two objects");
    lab.wait_for("ConfigMap", "argocd/guarded");
    lab.wait_synced("bootstrap");
    team.push("Remove them");
    // Git still has this one.
    lab.delete(
        "AutoscalingRunnerSet",
        "arc-frontend-runners/arc-frontend-runners",
    );
    lab.delete("Application", "argocd/arc-beta-runners");
    let says = |text: &str| {
        let mut report = String::new();
        lab.wait(text, || {
            std::thread::sleep(std::time::Duration::from_secs(3));
            report = team.reach("doctor", &[]).stdout;
            report.contains(text)
        });
        report
    };
    let report = says("stuck until someone confirms the pruning of ConfigMap argocd/guarded");
    let fix = report
        .lines()
        .find(|line| line.contains("deletion-approved"))
        .unwrap();
    lab.kubectl(&fix.split_whitespace().skip(1).collect::<Vec<_>>());
    let report =
        says("the deletion of ConfigMap argocd/held is stuck on the finalizer example.com/hold");
    let pool = "AutoscalingRunnerSet arc-runners/arc-beta-runners is stuck on the finalizer autoscalingrunnerset.actions.github.com";
    assert_eq!(report.matches(pool).count(), 1, "{report}");
    says(
        "arc-frontend-runners: the deletion of AutoscalingRunnerSet arc-frontend-runners/arc-frontend-runners is stuck",
    );
}
