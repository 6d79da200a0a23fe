//! What controllers and nodes would report, since no pod runs. Each function plays one round, and a
//! patch that fails is made again in the next.

use serde_json::{Value, json};

use crate::api::{Api, items, name_of, text};

/// A scale set that was deleted.
#[derive(Clone, Debug, PartialEq)]
pub struct Removal {
    /// `namespace/name`.
    pub name: String,
    /// Whether the Role and RoleBinding that ARC cleans up with were still untouched.
    pub had_permissions: bool,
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

/// Reports each workload as ready and each Job as complete, if `starts` says so of its pod template.
pub fn workloads(api: &Api, starts: &dyn Fn(&Value) -> bool) {
    for plural in ["deployments", "statefulsets", "replicasets", "daemonsets"] {
        each(api, "/apis/apps/v1", plural, |workload, path| {
            let generation = &workload["metadata"]["generation"];
            if workload["status"]["observedGeneration"] == *generation {
                return;
            }
            let all = workload["spec"]["replicas"].as_u64().unwrap_or(1);
            let ready = if starts(&workload["spec"]["template"]) {
                all
            } else {
                0
            };
            let mut status = match plural {
                "daemonsets" => json!({
                    "desiredNumberScheduled": all,
                    "currentNumberScheduled": all,
                    "updatedNumberScheduled": all,
                    "numberReady": ready,
                    "numberAvailable": ready,
                }),
                _ => json!({
                    "replicas": all,
                    "updatedReplicas": all,
                    "currentReplicas": all,
                    "readyReplicas": ready,
                    "availableReplicas": ready,
                }),
            };
            status["observedGeneration"] = generation.clone();
            if plural == "deployments" {
                status["conditions"] = json!([
                    {"type": "Available", "status": "True"},
                    {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"},
                ]);
            }
            report(api, &path, status);
        });
    }
    each(api, "/apis/batch/v1", "jobs", |job, path| {
        let time = &job["metadata"]["creationTimestamp"];
        if !starts(&job["spec"]["template"]) {
            // Long ago, since it cannot be changed later.
            let status = json!({"startTime": "2020-01-01T00:00:00Z", "active": 1, "ready": 0});
            if job["status"]["startTime"].is_null() {
                report(api, &path, status);
            }
        } else if job["status"]["conditions"].is_null() {
            let conditions = ["SuccessCriteriaMet", "Complete"]
                .map(|name| json!({"type": name, "status": "True"}));
            let status = json!({"startTime": time, "completionTime": time, "succeeded": 1, "conditions": conditions});
            report(api, &path, status);
        }
    });
}

/// Plays nodes, storage and load balancers: bare pods run or end, claims bind, addresses appear.
pub fn infrastructure(api: &Api) {
    each(api, CORE, "pods", |pod, path| {
        if pod["status"]["phase"] == "Pending" {
            let status = match text(&pod["spec"]["restartPolicy"]) {
                "Always" => {
                    json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]})
                }
                _ => json!({"phase": "Succeeded"}),
            };
            report(api, &path, status);
        }
    });
    each(api, CORE, "persistentvolumeclaims", |claim, path| {
        if claim["status"]["phase"] != "Bound" {
            let capacity = &claim["spec"]["resources"]["requests"];
            report(api, &path, json!({"phase": "Bound", "capacity": capacity}));
        }
    });
    for (group, plural) in [
        (CORE, "services"),
        ("/apis/networking.k8s.io/v1", "ingresses"),
    ] {
        each(api, group, plural, |object, path| {
            let is_balanced = plural == "ingresses" || object["spec"]["type"] == "LoadBalancer";
            if is_balanced && object["status"]["loadBalancer"]["ingress"].is_null() {
                let address = json!({"hostname": "rehearsal.invalid"});
                report(api, &path, json!({"loadBalancer": {"ingress": [address]}}));
            }
        });
    }
}

/// Ends the deletion of each empty namespace that waits only for an aggregated API to answer.
pub fn aggregated_apis(api: &Api) {
    for mut namespace in api.items("/api/v1/namespaces", "items") {
        let conditions = items(&namespace["status"]["conditions"]).iter();
        let holding = conditions
            .filter(|it| it["status"] == "True")
            .map(|it| text(&it["type"]));
        if holding.eq(["NamespaceDeletionDiscoveryFailure"]) {
            let path = format!(
                "{CORE}/namespaces/{}/finalize",
                text(&namespace["metadata"]["name"])
            );
            namespace["spec"] = json!({"finalizers": []});
            let _ = api.send("PUT", &path, Some(&namespace));
        }
    }
}

fn report(api: &Api, path: &str, status: Value) {
    api.patch(&format!("{path}/status"), &json!({"status": status}));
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

/// Plays ARC's controller. It gives a new scale set its finalizer and, once, a running status. When
/// one is deleted, it releases the chart's other objects and then the set, and adds to `removals`.
pub fn arc(api: &Api, removals: &mut Vec<Removal>) {
    const FINALIZER: &str = "autoscalingrunnerset.actions.github.com/finalizer";
    each(
        api,
        "/apis/actions.github.com/v1alpha1",
        "autoscalingrunnersets",
        |set, own_path| {
            let deleted = !set["metadata"]["deletionTimestamp"].is_null();
            let held = finalizers(set).contains(&FINALIZER);
            if !deleted && !held {
                api.patch(
                    &own_path,
                    &set_finalizers(set, [finalizers(set), vec![FINALIZER]].concat()),
                );
            } else if !deleted && set["status"].is_null() {
                let runners = set["spec"]["minRunners"].as_u64().unwrap_or(0);
                let status = json!({"phase": "Running", "currentRunners": runners, "runningEphemeralRunners": runners});
                let version = &set["metadata"]["resourceVersion"];
                api.patch(
                    &(own_path + "/status"),
                    &json!({"metadata": {"resourceVersion": version}, "status": status}),
                );
            } else if deleted && held {
                let (mut had_permissions, mut released) = (true, true);
                for (index, (annotation, group, plural)) in PROTECTED.into_iter().enumerate() {
                    let name = &set["metadata"]["annotations"]
                        [format!("actions.github.com/cleanup-{annotation}")];
                    let Some(name) = name.as_str() else { continue };
                    let path = path(group, plural, set, name);
                    let Ok(object) = api.get(&path) else {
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
    items(&object["metadata"]["finalizers"])
        .iter()
        .map(text)
        .collect()
}

fn set_finalizers(object: &Value, finalizers: Vec<&str>) -> Value {
    json!({"metadata": {"resourceVersion": object["metadata"]["resourceVersion"], "finalizers": finalizers}})
}

fn release(api: &Api, path: &str, object: &Value, finalizer: &str) -> bool {
    let mut rest = finalizers(object);
    rest.retain(|other| *other != finalizer);
    api.patch(path, &set_finalizers(object, rest))
}
