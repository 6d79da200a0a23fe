//! What ARC's charts make of our values, and whether the API server takes it.

use std::fs;
use std::path::{Path, PathBuf};

use argosmith::prelude::*;
use argosmith_lab::{Lab, Run};
use argosmith_tests::{awkward_strings, fleet, repository, standard};
use serde_json::{Value, json};

use super::documents;

/// Fetches a chart from the lab's own registry.
fn chart(lab: &Lab, name: &str, version: &str) -> PathBuf {
    let folder = lab.folder();
    let address = format!("oci://ghcr.io/actions/actions-runner-controller-charts/{name}");
    lab.command("helm")
        .args(["pull", &address, "--version", version, "--destination"])
        .arg(&folder)
        .run();
    folder.join(format!("{name}-{version}.tgz"))
}

fn render(lab: &Lab, chart: &Path, release: &str, namespace: &str, values: &str) -> String {
    let mut helm = lab.command("helm");
    helm.args(["template", release]).arg(chart);
    helm.args([
        "--namespace",
        namespace,
        "--kube-version",
        "1.34.0",
        "--values",
        "-",
    ])
    .run_with(values)
}

fn of_kind(objects: &str, kind: &str) -> Value {
    documents(objects)
        .into_iter()
        .find(|object| object["kind"] == kind)
        .unwrap()
}

fn pod(template: &Value, name: &str, namespace: &str) -> Value {
    let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": template["metadata"], "spec": template["spec"]});
    pod["metadata"]["name"] = json!(name);
    pod["metadata"]["namespace"] = json!(namespace);
    pod
}

/// The pod that the hook makes from the template in `config_map`, after its `createPod` and
/// `mergePodSpecWithOptions`: a template adds to the volumes and mounts, and replaces all else.
fn job_pod(config_map: &Value, has_work_claim: bool) -> Value {
    let metadata = &config_map["metadata"];
    let mut template = documents(config_map["data"]["template.yaml"].as_str().unwrap()).remove(0);
    let spec = &mut template["spec"];
    let prepend = |list: &mut Value, first: Value| {
        let rest = list.as_array().cloned().unwrap_or_default();
        *list = [vec![first], rest].concat().into();
    };
    let work = match has_work_claim {
        true => json!({"name": "work", "persistentVolumeClaim": {"claimName": "runner-work"}}),
        false => json!({"name": "work", "emptyDir": {}}),
    };
    prepend(&mut spec["volumes"], work);
    if !has_work_claim && spec["initContainers"].is_null() {
        let user = json!({"runAsUser": 1001, "runAsGroup": 1001});
        spec["initContainers"] =
            json!([{"name": "fs-init", "image": "runner", "securityContext": user}]);
    }
    let job = &mut spec["containers"][0];
    (job["name"], job["image"]) = (json!("job"), json!("node:24"));
    prepend(
        &mut job["volumeMounts"],
        json!({"name": "work", "mountPath": "/__w"}),
    );
    pod(
        &template,
        metadata["name"].as_str().unwrap(),
        metadata["namespace"].as_str().unwrap(),
    )
}

/// Applies what the example's pools share, but for the kinds of operators. Returns the mirror's pod.
fn apply_services(lab: &Lab, rendered: &Path) -> Value {
    for file in [
        "arc-monitoring/dashboard.yaml",
        "arc-registry-mirror/registry.yaml",
        "runners-arc-containers/quota.yaml",
        "runners-arc-runners/claims.yaml",
        "runners-arc-untrusted/quota.yaml",
    ] {
        lab.apply(&fs::read_to_string(rendered.join(file)).unwrap());
    }
    let mirror = lab.wait_for("Deployment", "arc-systems/arc-registry-mirror");
    pod(&mirror["spec"]["template"], "mirror", "arc-release")
}

/// The quota admits twice the maximum of a pool with a runtime class, and no more.
fn fill_quota(lab: &Lab, runner: &Value) {
    let quota = "arc-untrusted/runners";
    let hard = lab.wait_for("ResourceQuota", quota)["spec"]["hard"].take();
    // No controller counts here, so admission starts from this.
    let used = json!({"pods": "0", "requests.cpu": "0", "requests.memory": "0"});
    lab.patch_status("ResourceQuota", quota, json!({"hard": hard, "used": used}));
    let create = |index: usize| {
        let mut pod = runner.clone();
        pod["metadata"]["name"] = json!(format!("runner-{index}"));
        // Like a job's service, it names no request.
        let mut service = pod["spec"]["containers"][0].clone();
        (service["name"], service["resources"]) = (json!("service"), json!({}));
        pod["spec"]["containers"]
            .as_array_mut()
            .unwrap()
            .push(service);
        lab.command("kubectl")
            .args(["create", "--filename=-"])
            .try_run_with(&pod.to_string())
    };
    (0..20).for_each(|index| drop(create(index).unwrap()));
    assert!(create(20).unwrap_err().contains("exceeded quota"));
}

#[test]
#[ignore = "needs Kubernetes and Helm: cargo xtask e2e"]
fn the_api_server_accepts_every_pool_of_the_example() {
    let lab = Lab::kubernetes();
    lab.install_arc_crds();
    let example = repository().join("examples/runners");
    let read = |path: String| fs::read_to_string(example.join(path)).unwrap();
    for (namespace, level) in [
        ("arc-runners", "privileged"),
        ("arc-gpu", "baseline"),
        ("arc-containers", "restricted"),
        ("arc-untrusted", "restricted"),
        ("arc-release", "restricted"),
    ] {
        let metadata =
            json!({"name": namespace, "labels": {"pod-security.kubernetes.io/enforce": level}});
        lab.apply(
            &json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}).to_string(),
        );
    }
    lab.namespace("arc-systems");
    lab.kubectl(&["create", "priorityclass", "ci-builds", "--value=1"]);
    lab.apply(r#"{"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "gvisor"}, "handler": "runsc"}"#);
    let charts =
        ["0.11.0", "0.14.2"].map(|version| (version, chart(&lab, "gha-runner-scale-set", version)));
    let mut rendered = Vec::new();
    let mut pods = vec![apply_services(
        &lab,
        &example.join("manifests/east/rendered/east"),
    )];
    for (cluster, version) in [
        ("east", "0.14.2"),
        ("west", "0.14.2"),
        ("factory", "0.11.0"),
    ] {
        let controller = chart(&lab, "gha-runner-scale-set-controller", version);
        let values = read(format!(
            "manifests/{cluster}/values/{cluster}/arc-controller.yaml"
        ));
        let controller = render(&lab, &controller, "arc", "arc-systems", &values);
        lab.validate(&controller).unwrap();
        let account =
            &of_kind(&controller, "Deployment")["spec"]["template"]["spec"]["serviceAccountName"];

        let set = documents(&read(format!(
            "manifests/{cluster}/argocd/applicationsets/github-runners.yaml"
        )))
        .remove(0);
        for element in set["spec"]["generators"][0]["list"]["elements"]
            .as_array()
            .unwrap()
        {
            let [name, namespace] = ["pool", "namespace"].map(|key| element[key].as_str().unwrap());
            let file = documents(&read(format!(
                "manifests/{cluster}/values/{cluster}/{name}.yaml"
            )))
            .remove(0);
            let values = file.get("pool").unwrap_or(&file);
            assert_eq!(values["controllerServiceAccount"]["name"], *account);
            let needs_newer = values["scaleSetLabels"].is_array()
                || values["containerMode"]["type"] == "kubernetes-novolume";
            for (version, chart) in charts.iter().skip(needs_newer.into()) {
                let objects = render(&lab, chart, name, namespace, &values.to_string());
                lab.apply(&objects);
                let spec = &of_kind(&objects, "AutoscalingRunnerSet")["spec"];
                assert_eq!(spec["maxRunners"], values["maxRunners"]);
                pods.push(pod(
                    &spec["template"],
                    &format!("{name}-{cluster}-{version}"),
                    namespace,
                ));
                rendered.push(*version);
            }
            let extras = fs::read_dir(
                example.join(format!("manifests/{cluster}/rendered/{cluster}/{name}")),
            );
            for path in extras
                .into_iter()
                .flatten()
                .map(|entry| entry.unwrap().path())
            {
                let objects = fs::read_to_string(&path).unwrap();
                lab.apply(&objects);
                pods.extend(path.ends_with("job-pod.yaml").then(|| {
                    job_pod(
                        &documents(&objects)[0],
                        values["containerMode"]["type"] == "kubernetes",
                    )
                }));
            }
        }
    }
    let count = |version| rendered.iter().filter(|one| **one == version).count();
    assert_eq!((count("0.14.2"), count("0.11.0"), pods.len()), (13, 10, 27));
    // The job of a schedule must start under the strictest level.
    let cron_job = lab
        .get("CronJob", "arc-runners/acme-linux-schedule-1")
        .unwrap();
    let mut job = pod(
        &cron_job["spec"]["jobTemplate"]["spec"]["template"],
        "schedule",
        "arc-release",
    );
    job["spec"]["serviceAccountName"] = json!("release");
    job["spec"]["serviceAccount"] = json!("release");
    pods.push(job);
    lab.validate(&json!({"apiVersion": "v1", "kind": "List", "items": pods}).to_string())
        .unwrap();

    let is_untrusted = |pod: &&Value| pod["metadata"]["namespace"] == "arc-untrusted";
    fill_quota(&lab, pods.iter().find(is_untrusted).unwrap());

    let mut actionlint = lab.command("actionlint");
    actionlint
        .args(["-shellcheck=", "-config-file"])
        .arg(example.join("manifests/actionlint.yaml"));
    actionlint
        .args(
            ["string", "list", "matrix", "outside"]
                .map(|name| example.join(format!("workflows/{name}.yml"))),
        )
        .run();
}

#[test]
#[ignore = "needs Kubernetes and Helm: cargo xtask e2e"]
fn any_string_arrives_intact_or_is_refused() {
    let lab = Lab::kubernetes();
    let chart = chart(&lab, "gha-runner-scale-set", "0.14.2");
    let spec = |pool: RunnerPool| {
        let tree = fleet![runner_pool!(name = "linux", ..pool)].check().tree();
        of_kind(
            &render(
                &lab,
                &chart,
                "linux",
                "arc",
                &tree["ci/values/ci/linux.yaml"],
            ),
            "AutoscalingRunnerSet",
        )["spec"]
            .clone()
    };
    let accepted = |with: &dyn Fn(&str) -> RunnerPool| {
        let passes = |text: &String| {
            fleet![runner_pool!(name = "linux", ..with(text))]
                .check()
                .findings
                .is_empty()
        };
        awkward_strings(100)
            .into_iter()
            .filter(passes)
            .collect::<Vec<_>>()
    };
    let mut changed = Vec::new();
    // Each mode prints the runner's container with a template of its own.
    for mode in [
        standard(),
        runner_pool!(docker = docker!(), ..standard()),
        runner_pool!(
            kubernetes = kubernetes!(require_job_container = true),
            ..standard()
        ),
    ] {
        let texts = accepted(&|text| runner_pool!(env = [("A", text)], ..mode.clone()));
        assert!(texts.len() > 100);
        let env: Vec<_> = texts
            .iter()
            .enumerate()
            .map(|(index, text)| (format!("V{index}"), text))
            .collect();
        let spec = spec(runner_pool!(env = env, ..mode));
        let arrived = spec["template"]["spec"]["containers"][0]["env"]
            .as_array()
            .unwrap()
            .iter()
            .map(|variable| variable["value"].clone());
        changed.extend(
            texts
                .into_iter()
                .zip(arrived)
                .filter(|(text, arrived)| arrived != text)
                .map(|pair| format!("env {pair:?}")),
        );
    }
    let labels = accepted(&|text| runner_pool!(labels = [text], ..standard()));
    let arrived = spec(runner_pool!(labels = &labels, ..standard()))["runnerScaleSetLabels"]
        .as_array()
        .unwrap()
        .clone();
    changed.extend(
        labels
            .into_iter()
            .zip(arrived)
            .filter(|(text, arrived)| arrived != text)
            .map(|pair| format!("label {pair:?}")),
    );
    let groups = accepted(&|text| runner_pool!(runner_group = text, ..standard()));
    assert!(!groups.is_empty());
    for group in groups {
        let arrived = &spec(runner_pool!(runner_group = &group, ..standard()))["runnerGroup"];
        changed.extend((*arrived != group).then(|| format!("group {group:?} {arrived}")));
    }
    assert!(changed.is_empty(), "{changed:#?}");
}
