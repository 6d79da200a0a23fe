//! Runner pools and their Secrets, with no other tool.

mod command;
mod features;
mod jobs;
mod nodes;
mod patches;
mod pods;
mod schedules;
mod secrets;
mod size;
mod start;
mod workflows;

use argosmith::prelude::*;
use argosmith_model::Value;
use argosmith_tests::{Checked, ci};

/// The values of the pool `linux`.
fn values(checked: &Checked) -> Value {
    checked.yaml("ci/values/ci/linux.yaml")
}

/// The objects in a file under `manifests/ci/rendered/ci/`.
fn objects(checked: &Checked, file: &str) -> Vec<Value> {
    argosmith_yaml::read(&checked.tree()[&format!("ci/rendered/ci/{file}")]).unwrap()
}

/// The spec of the pod of the pool `linux`, which must draw no finding.
#[track_caller]
fn pod_of(pool: RunnerPool) -> Value {
    values(&argosmith_tests::fleet![pool].clean())["template"]["spec"].clone()
}

/// The template of its job's pod.
fn job_of(checked: &Checked) -> Value {
    yaml(objects(checked, "linux/job-pod.yaml")[0]["data"]["template.yaml"].text())
}

fn yaml(text: &str) -> Value {
    argosmith_yaml::read(text).unwrap().remove(0)
}

fn names(list: &Value) -> Vec<&str> {
    list.items()
        .iter()
        .map(|item| item["name"].text())
        .collect()
}

fn linux() -> RunnerPool {
    runner_pool!(name = "linux", ..argosmith_tests::standard())
}

fn on_arc(version: &str) -> Cluster {
    cluster!(arc = arc!(version = version), ..ci())
}

/// Fails unless the only finding is of `rule` and says `text`.
#[track_caller]
fn says(checked: Checked, rule: &str, text: &str) {
    let said = checked.only(rule).text();
    assert!(said.contains(text), "no {text:?} in: {said}");
}
