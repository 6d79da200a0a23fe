//! `why` and `doctor` name what blocks a job. ARC's objects are as its controllers write them.

use argosmith_lab::{Controller, Lab, Run};
use argosmith_tests::Ran;
use serde_json::{Value, json};

use super::{BETA, Team};

const POOL: &str = "arc-beta-runners";
const API: &str = "actions.github.com/v1alpha1";
const RUNNER_SET: &str = "arc-runners/arc-beta-runners-7k2xq";
const RUNNER: &str = "arc-runners/arc-beta-runners-7k2xq-runner-4bn8d";
const LISTENER: &str = "arc-systems/arc-beta-runners-754b578d-listener";
const CONTROLLER: &str = "arc-systems/arc-gha-rs-controller";

fn name(qualified: &str) -> &str {
    qualified.split_once('/').unwrap().1
}

fn template() -> Value {
    let size = json!({"requests": {"cpu": "2", "memory": "8Gi"}});
    json!({
        "initContainers": [{"name": "dind", "image": "docker:dind", "restartPolicy": "Always"}],
        "containers": [{"name": "runner", "image": "acme/runner:1", "resources": size}],
        "volumes": [{"name": "cache-home", "persistentVolumeClaim": {"claimName": "build-cache"}}],
        "nodeSelector": {"pool": "ci"},
        "restartPolicy": "Never",
    })
}

fn github(more: Value) -> Value {
    let mut spec = json!({"githubConfigUrl": "https://github.com/acme", "githubConfigSecret": "arc-org-github-secret"});
    spec.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    spec
}

/// Creates an object anew, with the labels of its scale set.
fn put(lab: &Lab, [api, kind, qualified]: [&str; 3], spec: Value, status: Value) {
    if lab.get(kind, qualified).is_some() {
        lab.delete(kind, qualified);
        lab.wait_gone(kind, qualified);
    }
    let labels = json!({"actions.github.com/scale-set-name": POOL, "actions.github.com/scale-set-namespace": "arc-runners"});
    let metadata = json!({"name": name(qualified), "namespace": qualified.split('/').next(), "labels": labels});
    lab.apply(
        &json!({"apiVersion": api, "kind": kind, "metadata": metadata, "spec": spec}).to_string(),
    );
    if !status.is_null() {
        lab.patch_status(kind, qualified, status);
    }
}

fn runner(lab: &Lab, status: Value) {
    let spec = github(json!({"runnerScaleSetId": 7, "spec": template()}));
    put(lab, [API, "EphemeralRunner", RUNNER], spec, status);
}

fn pod(lab: &Lab, qualified: &str, status: Value) {
    put(lab, ["v1", "Pod", qualified], template(), status);
}

fn event(lab: &Lab, reason: &str, message: &str) {
    let uid = &lab.get("Pod", RUNNER).unwrap()["metadata"]["uid"];
    let event = json!({
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"name": uid, "namespace": "arc-runners"},
        "involvedObject": {"kind": "Pod", "name": name(RUNNER), "namespace": "arc-runners", "uid": uid},
        "reason": reason,
        "message": message,
    });
    lab.apply(&event.to_string());
}

fn unschedulable(message: &str) -> Value {
    json!({"phase": "Pending", "conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message}]})
}

fn container(list: &str, name: &str, state: Value, last: Value) -> Value {
    let status = json!({"name": name, "image": "acme/runner:1", "imageID": "", "ready": false, "restartCount": 0, "state": state, "lastState": last});
    json!({"phase": "Pending", list: [status]})
}

fn waiting(reason: &str, message: &str) -> Value {
    container(
        "containerStatuses",
        "runner",
        json!({"waiting": {"reason": reason, "message": message}}),
        json!({}),
    )
}

impl Team<'_> {
    fn why(&self) -> Ran {
        self.run(&["why", POOL, "--context", self.lab.name()])
    }

    /// Fails unless a job is blocked by `cause`, which leads to `field`.
    #[track_caller]
    fn blocked(&self, cause: &str, field: &str) -> Ran {
        let ran = self.why().exits(1).says(cause);
        ran.says(&format!("field: `{field}`")).says("help: ")
    }
}

#[test]
#[ignore = "needs Kubernetes: cargo xtask e2e"]
fn each_thing_that_blocks_a_job_is_named_with_its_field() {
    let lab = Lab::kubernetes();
    lab.pause(Controller::Arc);
    lab.pause(Controller::Workloads);
    lab.install_argocd_crds();
    for namespace in ["argocd", "arc-runners", "arc-systems"] {
        lab.namespace(namespace);
        lab.wait_for("ServiceAccount", &format!("{namespace}/default"));
    }
    let team = Team::new(&lab, "install-why").with_argocd("");
    let misspelt = team.run(&["why", "arc-beta-runner", "--context", lab.name()]);
    misspelt.exits(2).says("did you mean `arc-beta-runners`?");
    up_to_the_scale_set(&team);
    up_to_the_listener(&team);
    runners_without_pods(&team);
    pods_without_nodes(&team);
    pods_that_do_not_start(&team);
    running_runners(&team);
}

fn up_to_the_scale_set(team: &Team) {
    let lab = team.lab;
    team.blocked(
        "Application argocd/arc-beta-runners: the fleet declares it, but",
        "clusters",
    );
    let spec = json!({"project": "ci", "destination": {"name": "in-cluster"}});
    let application = "argocd/arc-beta-runners";
    put(
        lab,
        ["argoproj.io/v1alpha1", "Application", application],
        spec,
        Value::Null,
    );
    let report = |status: Value| lab.patch("Application", application, json!({"status": status}));
    let missing = "open manifests/ci/values/ci/arc-beta-runners.yaml: no such file or directory";
    report(
        json!({"sync": {"status": "Unknown"}, "conditions": [{"type": "ComparisonError", "message": missing}]}),
    );
    team.why().exits(1).says("Argo CD says: open manifests/");
    report(
        json!({"sync": {"status": "Synced"}, "health": {"status": "Healthy"}, "conditions": null}),
    );
    team.blocked("the cluster lacks ARC's CRDs", "arc");
    lab.install_arc_crds();
    team.blocked(
        "AutoscalingRunnerSet arc-runners/arc-beta-runners: the fleet declares it",
        "clusters",
    );

    let spec = github(json!({"maxRunners": 0, "template": {"spec": template()}}));
    put(
        lab,
        [API, "AutoscalingRunnerSet", BETA],
        spec,
        json!({"phase": "Outdated"}),
    );
    team.blocked("too old", "image")
        .says("at config/src/pools.rs:");
    lab.patch_status("AutoscalingRunnerSet", BETA, json!({"phase": "Pending"}));
    team.blocked("its maximum is zero", "runners");
    lab.patch(
        "AutoscalingRunnerSet",
        BETA,
        json!({"spec": {"maxRunners": 1}}),
    );

    let systems = "--namespace=arc-systems";
    lab.kubectl(&[
        systems,
        "create",
        "deployment",
        name(CONTROLLER),
        "--image=none",
    ]);
    lab.patch(
        "Deployment",
        CONTROLLER,
        json!({"metadata": {"labels": {"app.kubernetes.io/part-of": "gha-rs-controller"}}}),
    );
    team.blocked("ARC's controller is not running", "arc");
    lab.patch_status(
        "Deployment",
        CONTROLLER,
        json!({"replicas": 1, "readyReplicas": 1, "availableReplicas": 1}),
    );
    team.blocked(
        "Secret arc-runners/arc-org-github-secret: it does not exist",
        "credentials",
    );
    let token = "--from-literal=github_token=hunter2";
    lab.kubectl(&[
        "--namespace=arc-runners",
        "create",
        "secret",
        "generic",
        "arc-org-github-secret",
        token,
    ]);
    team.blocked("it has not registered with GitHub", "credentials");
    lab.patch(
        "AutoscalingRunnerSet",
        BETA,
        json!({"metadata": {"annotations": {"runner-scale-set-id": "7"}}}),
    );
    // These counts stay as they are, whatever becomes of the one runner.
    lab.patch_status(
        "AutoscalingRunnerSet",
        BETA,
        json!({"phase": "Running", "currentRunners": 1, "pendingEphemeralRunners": 1}),
    );
}

fn up_to_the_listener(team: &Team) {
    let lab = team.lab;
    team.blocked("it has no listener", "arc");
    let spec = json!({"autoscalingRunnerSetName": POOL, "autoscalingRunnerSetNamespace": "arc-runners", "ephemeralRunnerSetName": name(RUNNER_SET)});
    put(
        lab,
        [API, "AutoscalingListener", LISTENER],
        github(spec),
        Value::Null,
    );
    team.why()
        .exits(1)
        .says("which is gone")
        .says("delete autoscalinglistener");
    let spec = json!({"replicas": 1, "patchID": 1, "ephemeralRunnerSpec": github(json!({"runnerScaleSetId": 7, "spec": template()}))});
    put(
        lab,
        [API, "EphemeralRunnerSet", RUNNER_SET],
        spec,
        Value::Null,
    );
    team.blocked("it has no pod, so no job is fetched", "listener");
    pod(
        lab,
        LISTENER,
        unschedulable("0/1 nodes are available: 1 node(s) had untolerated taint {ci: }."),
    );
    team.blocked("its nodes have a taint", "listener");
    let ended = json!({"terminated": {"exitCode": 1, "reason": "Error"}});
    pod(
        lab,
        LISTENER,
        container("containerStatuses", "runner", ended, json!({})),
    );
    team.blocked("the listener has ended", "credentials");
    pod(lab, LISTENER, json!({"phase": "Running"}));
    team.blocked("it should have 1 runner, and has none", "arc");
}

/// The API server's own refusal of the runner's pod with one more field, as ARC quotes it.
fn refusal(lab: &Lab, key: &str, value: Value) -> Value {
    let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "refused", "namespace": "arc-runners"}, "spec": template()});
    pod["spec"][key] = value;
    let mut create = lab.command("kubectl");
    let said = create
        .args(["create", "--dry-run=server", "--filename=-"])
        .try_run_with(&pod.to_string());
    json!({"phase": "Failed", "reason": "InvalidPod", "message": format!("Failed to create the pod: {}", said.unwrap_err())})
}

fn runners_without_pods(team: &Team) {
    let lab = team.lab;
    runner(lab, Value::Null);
    team.why()
        .exits(0)
        .says("warning")
        .says("GitHub has not registered it");
    for (key, value, cause, field) in [
        (
            "serviceAccountName",
            "ci",
            "its service account does not exist",
            "service_account",
        ),
        (
            "priorityClassName",
            "ci",
            "its PriorityClass does not exist",
            "priority_class",
        ),
        (
            "runtimeClassName",
            "kata",
            "its RuntimeClass does not exist",
            "runtime_class",
        ),
        (
            "dnsPolicy",
            "Odd",
            "the API server refuses its pod",
            "patch",
        ),
    ] {
        runner(lab, refusal(lab, key, json!(value)));
        team.blocked(cause, field);
    }
    let enforce = |level: Value| {
        lab.patch(
            "Namespace",
            "arc-runners",
            json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": level}}}),
        )
    };
    enforce(json!("baseline"));
    lab.wait("the level", || lab.validate(&json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p", "namespace": "arc-runners"}, "spec": {"hostPID": true, "containers": template()["containers"]}}).to_string()).is_err());
    runner(lab, refusal(lab, "hostPID", json!(true)));
    enforce(Value::Null);
    team.blocked("Pod Security level refuses its pod", "pod_security")
        .says("delete ephemeralrunners");
    team.reach("doctor", &[])
        .exits(1)
        .says(&format!("error: EphemeralRunner {RUNNER}: it has failed"));

    let failures = json!({"a": "2026-01-01T00:00:00Z", "b": "2026-01-01T00:00:05Z"});
    runner(lab, json!({"runnerId": 3, "failures": failures}));
    team.blocked("its pod has failed 2 times", "image");
    runner(lab, json!({"runnerId": 3}));
    let (quota, hard) = ("arc-runners/team", json!({"requests.cpu": "32"}));
    put(
        lab,
        ["v1", "ResourceQuota", quota],
        json!({"hard": hard}),
        json!({"hard": hard, "used": {"requests.cpu": "31"}}),
    );
    team.blocked(
        "ResourceQuota arc-runners/team has no room for its pod: 31 of `requests.cpu`",
        "runners",
    );
    lab.delete("ResourceQuota", quota);
}

fn pods_without_nodes(team: &Team) {
    let lab = team.lab;
    lab.apply(r#"{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "one"}}"#);
    let node = |patch: Value| lab.patch("Node", "one", patch);
    let has = |cpu: &str| {
        lab.patch_status(
            "Node",
            "one",
            json!({"allocatable": {"cpu": cpu, "memory": "64Gi"}}),
        )
    };
    pod(
        lab,
        RUNNER,
        unschedulable(
            "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) had untolerated taint {system: }.",
        ),
    );
    team.blocked("none has the label `pool=ci`", "node_selector");
    node(json!({"metadata": {"labels": {"pool": "ci"}}}));
    // A new node has the taint `not-ready`.
    team.blocked("its nodes are unwell or cordoned", "node_selector");
    node(
        json!({"spec": {"taints": [{"key": "dedicated", "value": "ci", "effect": "NoSchedule"}]}}),
    );
    team.blocked(r#"add "dedicated=ci:NoSchedule""#, "tolerations");
    node(json!({"spec": {"taints": null}}));
    has("1900m");
    team.blocked(
        "it requests 2 of cpu, and its largest node has 1900m",
        "cpu",
    );
    has("8");
    event(
        lab,
        "NotTriggerScaleUp",
        "pod didn't trigger scale-up: 1 max node group size reached",
    );
    team.blocked("too little cpu left", "cpu")
        .says("max node group size reached");
    team.reach("doctor", &[])
        .exits(1)
        .says(&format!("error: Pod {RUNNER}: no node takes it"));
    event(
        lab,
        "Nominated",
        "Pod should schedule on: nodeclaim/ci-x7k2p",
    );
    team.why()
        .exits(0)
        .says("it waits for a node that is being added");
    pod(
        lab,
        RUNNER,
        unschedulable(r#"0/1 nodes are available: persistentvolumeclaim "build-cache" not found."#),
    );
    team.blocked("its claim is missing", "caches");
}

fn pods_that_do_not_start(team: &Team) {
    let lab = team.lab;
    let looping = json!({"waiting": {"reason": "CrashLoopBackOff"}});
    let killed = json!({"terminated": {"exitCode": 137, "reason": "OOMKilled"}});
    let exited = json!({"terminated": {"exitCode": 1, "reason": "Error"}});
    let not_numeric = "container has runAsNonRoot and image has non-numeric user (runner)";
    for (status, cause, field) in [
        (
            waiting("ErrImagePull", "manifest unknown"),
            "`acme/runner:1` cannot be pulled",
            "image",
        ),
        (
            waiting("CreateContainerConfigError", not_numeric),
            "may not run as root",
            "pod_security_context",
        ),
        (
            waiting("CreateContainerConfigError", r#"secret "npm" not found"#),
            "needs a Secret",
            "env",
        ),
        (
            container("initContainerStatuses", "dind", looping, exited),
            "`dind` has exited with 1",
            "docker",
        ),
        (
            container("containerStatuses", "runner", killed, json!({})),
            "too much memory",
            "memory_limit",
        ),
    ] {
        pod(lab, RUNNER, status);
        team.blocked(cause, field);
    }
    pod(
        lab,
        RUNNER,
        waiting("ImagePullBackOff", "Back-off pulling image"),
    );
    event(
        lab,
        "Failed",
        "Failed to pull image: https://ci:hunter2@registry.acme.example/v2: 401 Unauthorized",
    );
    assert!(
        !team
            .blocked("cannot be pulled", "pull_secrets")
            .stdout
            .contains("hunter2")
    );
    pod(lab, RUNNER, waiting("ContainerCreating", ""));
    team.why().exits(0).says("it is still starting");
    event(
        lab,
        "FailedAttachVolume",
        r#"Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) other"#,
    );
    team.blocked("another node has its claim", "caches");
}

fn running_runners(team: &Team) {
    let lab = team.lab;
    pod(lab, RUNNER, json!({"phase": "Running"}));
    runner(
        lab,
        json!({"phase": "Running", "ready": true, "runnerId": 3}),
    );
    let versions = || {
        [
            "AutoscalingRunnerSet",
            "EphemeralRunner",
            "Pod",
            "Secret",
            "Application",
        ]
        .map(|kind| lab.list(kind))
    };
    let before = versions();
    team.why()
        .exits(0)
        .says("ok: Runners: 0 busy, 1 idle")
        .says("nothing that was seen on ci blocks a job");
    assert!(versions() == before, "why wrote to the cluster");
    let doctor = team.reach("doctor", &[]).stdout;
    assert!(
        !doctor.contains("AutoscalingRunnerSet arc-runners/") && !doctor.contains(name(RUNNER)),
        "{doctor}"
    );

    lab.patch_status("EphemeralRunner", RUNNER, json!({"jobRequestId": 11}));
    team.blocked("it is at its maximum, with 1 runner busy", "runners");
    let job = format!("{RUNNER}-workflow");
    pod(
        lab,
        &job,
        json!({"phase": "Failed", "reason": "OutOfcpu", "message": "Node didn't have enough resource: cpu"}),
    );
    lab.patch(
        "Pod",
        &job,
        json!({"metadata": {"labels": {"runner-pod": name(RUNNER)}}}),
    );
    team.blocked("it must share its runner's node", "kubernetes");
}
