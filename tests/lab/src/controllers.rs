//! The controllers that the lab plays, since no pod runs.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::api::{Api, name_of, text};

/// A pod that has this text anywhere, such as in its image, never starts.
pub const NEVER_READY: &str = "never-ready";

/// A controller that the lab plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Controller {
    /// Reports every Deployment and StatefulSet as ready, and every Job as complete, unless its pod
    /// template holds [`NEVER_READY`].
    Workloads,
    /// Gives a new scale set its finalizer and a running status, once, so that a test can change the
    /// status. When a scale set is deleted, releases the chart's other objects and then the set.
    Arc,
}

/// A scale set that was deleted.
#[derive(Clone, Debug, PartialEq)]
pub struct Removal {
    /// `namespace/name`.
    pub name: String,
    /// Whether the Role and RoleBinding that ARC cleans up with were still untouched.
    pub had_permissions: bool,
}

#[derive(Default)]
struct State {
    paused: Vec<Controller>,
    removals: Vec<Removal>,
}

/// The playing thread, which ends soon after this is dropped.
pub(crate) struct Controllers(Arc<Mutex<State>>);

impl Controllers {
    pub(crate) fn start(api: Arc<Api>) -> Controllers {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = Arc::downgrade(&state);
        thread::spawn(move || {
            loop {
                thread::sleep(Duration::from_millis(700));
                let Some(state) = shared.upgrade() else {
                    return;
                };
                // Held throughout, so that nothing moves once `set_paused` has returned.
                let mut state = state.lock().unwrap();
                if !state.paused.contains(&Controller::Workloads) {
                    play_workloads(&api);
                }
                if !state.paused.contains(&Controller::Arc) {
                    play_arc(&api, &mut state.removals);
                }
            }
        });
        Controllers(state)
    }

    pub(crate) fn set_paused(&self, controller: Controller, paused: bool) {
        let list = &mut self.0.lock().unwrap().paused;
        list.retain(|other| *other != controller);
        list.extend(paused.then_some(controller));
    }

    pub(crate) fn removals(&self) -> Vec<Removal> {
        self.0.lock().unwrap().removals.clone()
    }
}

const CORE: &str = "/api/v1";
const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";

fn path(group: &str, plural: &str, object: &Value, name: &str) -> String {
    format!(
        "{group}/namespaces/{}/{plural}/{name}",
        text(&object["metadata"]["namespace"])
    )
}

/// Calls `play` with each object of a kind, and its path.
fn each(api: &Api, group: &str, plural: &str, mut play: impl FnMut(&Value, String)) {
    for object in api.items(&format!("{group}/{plural}"), "items") {
        play(
            &object,
            path(group, plural, &object, text(&object["metadata"]["name"])),
        );
    }
}

/// A patch that fails is made again in the next round.
fn patch(api: &Api, path: &str, patch: Value) -> bool {
    api.send("PATCH", path, Some(&patch)).is_ok()
}

fn starts(workload: &Value) -> bool {
    !workload["spec"]["template"]
        .to_string()
        .contains(NEVER_READY)
}

fn play_workloads(api: &Api) {
    for plural in ["deployments", "statefulsets"] {
        each(api, "/apis/apps/v1", plural, |workload, path| {
            let (generation, replicas) = (
                &workload["metadata"]["generation"],
                &workload["spec"]["replicas"],
            );
            if workload["status"]["observedGeneration"] != *generation {
                let ready = if starts(workload) {
                    replicas
                } else {
                    &json!(0)
                };
                let mut status = json!({
                    "observedGeneration": generation,
                    "replicas": replicas,
                    "updatedReplicas": replicas,
                    "readyReplicas": ready,
                    "availableReplicas": ready,
                });
                if plural == "deployments" {
                    status["conditions"] = json!([
                        {"type": "Available", "status": "True"},
                        {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"},
                    ]);
                } else {
                    status["currentReplicas"] = replicas.clone();
                }
                patch(api, &(path + "/status"), json!({"status": status}));
            }
        });
    }
    each(api, "/apis/batch/v1", "jobs", |job, path| {
        let time = &job["metadata"]["creationTimestamp"];
        if !starts(job) {
            // Long ago, since it cannot be changed later.
            let status = json!({"startTime": "2020-01-01T00:00:00Z", "active": 1, "ready": 0});
            if job["status"]["startTime"].is_null() {
                patch(api, &(path + "/status"), json!({"status": status}));
            }
        } else if job["status"]["conditions"].is_null() {
            let conditions = ["SuccessCriteriaMet", "Complete"]
                .map(|name| json!({"type": name, "status": "True"}));
            let status = json!({"startTime": time, "completionTime": time, "succeeded": 1, "conditions": conditions});
            patch(api, &(path + "/status"), json!({"status": status}));
        }
    });
}

/// The annotations by which a scale set names the objects that hold ARC's finalizer. The first two
/// are the controller's own permissions.
const PROTECTED: [(&str, &str, &str); 7] = [
    ("manager-role-name", RBAC, "roles"),
    ("manager-role-binding", RBAC, "rolebindings"),
    ("kubernetes-mode-role-name", RBAC, "roles"),
    ("kubernetes-mode-role-binding-name", RBAC, "rolebindings"),
    (
        "kubernetes-mode-service-account-name",
        CORE,
        "serviceaccounts",
    ),
    (
        "no-permission-service-account-name",
        CORE,
        "serviceaccounts",
    ),
    ("github-secret-name", CORE, "secrets"),
];

fn play_arc(api: &Api, removals: &mut Vec<Removal>) {
    const FINALIZER: &str = "autoscalingrunnerset.actions.github.com/finalizer";
    each(
        api,
        "/apis/actions.github.com/v1alpha1",
        "autoscalingrunnersets",
        |set, own_path| {
            let deleted = !set["metadata"]["deletionTimestamp"].is_null();
            let held = finalizers(set).contains(&FINALIZER);
            if !deleted && !held {
                patch(
                    api,
                    &own_path,
                    set_finalizers(set, [finalizers(set), vec![FINALIZER]].concat()),
                );
            } else if !deleted && set["status"].is_null() {
                let runners = set["spec"]["minRunners"].as_u64().unwrap_or(0);
                let status = json!({"phase": "Running", "currentRunners": runners, "runningEphemeralRunners": runners});
                let version = &set["metadata"]["resourceVersion"];
                patch(
                    api,
                    &(own_path + "/status"),
                    json!({"metadata": {"resourceVersion": version}, "status": status}),
                );
            } else if deleted && held {
                let (mut had_permissions, mut released) = (true, true);
                for (index, (annotation, group, plural)) in PROTECTED.into_iter().enumerate() {
                    let name = &set["metadata"]["annotations"]
                        [format!("actions.github.com/cleanup-{annotation}")];
                    let Some(name) = name.as_str() else { continue };
                    let path = path(group, plural, set, name);
                    let Ok(object) = api.send("GET", &path, None) else {
                        return;
                    };
                    let stands = object
                        .as_ref()
                        .is_some_and(|object| object["metadata"]["deletionTimestamp"].is_null());
                    had_permissions &= stands || index >= 2;
                    if let Some(object) = object {
                        released &=
                            release(api, &path, &object, "actions.github.com/cleanup-protection");
                    }
                }
                if released && release(api, &own_path, set, FINALIZER) {
                    removals.push(Removal {
                        name: name_of(set),
                        had_permissions,
                    });
                }
            }
        },
    );
}

fn finalizers(object: &Value) -> Vec<&str> {
    object["metadata"]["finalizers"]
        .as_array()
        .into_iter()
        .flatten()
        .map(text)
        .collect()
}

fn set_finalizers(object: &Value, finalizers: Vec<&str>) -> Value {
    json!({"metadata": {"resourceVersion": object["metadata"]["resourceVersion"], "finalizers": finalizers}})
}

fn release(api: &Api, path: &str, object: &Value, finalizer: &str) -> bool {
    let mut rest = finalizers(object);
    rest.retain(|other| *other != finalizer);
    patch(api, path, set_finalizers(object, rest))
}
