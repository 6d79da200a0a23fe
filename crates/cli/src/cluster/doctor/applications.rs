//! Applications that fail, are stuck, are missing or should not be there.

use std::collections::HashSet;

use anyhow::Result;
use argosmith_model::Value;
use argosmith_plan::install::Installer;

use super::diagnosis::{Diagnosis, error, warning};
use super::{Installation, Kubectl, clock, conditions, name_of, pruning};

/// A deletion younger than this is simply under way.
const GRACE_SECONDS: i64 = 15;

/// The Applications that are the fleet's business: those that it declares, and their offspring.
pub fn ours<'a>(argocd: &Installation, live: &'a [Value]) -> (Vec<&'a Value>, Vec<&'a Value>) {
    let root = name_of(&argocd.root);
    let declared: HashSet<&str> = argocd
        .applications
        .iter()
        .map(|app| app.name.as_str())
        .collect();
    let sets: HashSet<&str> = argocd.sets.iter().map(String::as_str).collect();
    let open_sets: HashSet<&str> = argocd.open_sets.iter().map(String::as_str).collect();
    let (mut ours, mut strangers) = (Vec::new(), Vec::new());
    for application in live {
        let name = name_of(application);
        let owners = application["metadata"]["ownerReferences"].items();
        let owned_by = |sets: &HashSet<&str>| {
            owners
                .iter()
                .any(|owner| sets.contains(owner["name"].text()))
        };
        let parent = tracked_by(application).map(|parent| format!("{}/{parent}", argocd.namespace));
        let has_parent = parent
            .as_ref()
            .is_some_and(|parent| declared.contains(parent.as_str()));
        if name == root || declared.contains(name.as_str()) || owned_by(&open_sets) || has_parent {
            ours.push(application);
        } else if parent.as_ref() == Some(&root)
            || owned_by(&sets)
            // An Argo CD that is managed elsewhere serves other teams too.
            || !matches!(argocd.installer, Installer::External) && application["metadata"]["namespace"] == argocd.namespace.as_str()
        {
            strangers.push(application);
        }
    }
    (ours, strangers)
}

/// The Application that applied an object.
pub fn tracked_by(object: &Value) -> Option<&str> {
    let metadata = &object["metadata"];
    let id = metadata["annotations"]["argocd.argoproj.io/tracking-id"].as_str();
    id.or(metadata["labels"]["argocd.argoproj.io/instance"].as_str())?
        .split(':')
        .next()
}

pub fn examine(
    kubectl: &Kubectl,
    cluster: &str,
    argocd: &Installation,
    live: &[Value],
) -> Result<Vec<Diagnosis>> {
    let (ours, strangers) = ours(argocd, live);
    let mut found = Vec::new();
    let root_name = name_of(&argocd.root);
    let subject = format!("Application {root_name}");
    let apply_root = super::how_to_install(cluster, argocd, kubectl);
    match ours
        .iter()
        .find(|application| name_of(application) == root_name)
    {
        None => found.push(error(
            &subject,
            "the root Application does not exist, so nothing syncs",
            apply_root,
        )),
        Some(root) if root["status"]["sync"].is_null() => found.push(error(
            &subject,
            "Argo CD has never looked at it, so its application controller is not running",
            format!(
                "see why its pod is not ready: {}",
                kubectl.call(&[&format!("--namespace={}", argocd.namespace), "get", "pods"])
            ),
        )),
        Some(root) => {
            for field in ["repoURL", "targetRevision", "path"] {
                let [live, wanted] =
                    [root, &argocd.root].map(|root| root["spec"]["source"][field].text());
                if live != wanted {
                    found.push(error(
                        &subject,
                        format!("its {field} is not the fleet's `{wanted}`"),
                        &apply_root,
                    ));
                }
            }
        }
    }
    for application in &ours {
        found.extend(examine_one(kubectl, application)?);
    }
    // Otherwise the cause is named already, and what is missing only follows from it.
    if found.is_empty() {
        let present: HashSet<String> = ours
            .iter()
            .map(|application| name_of(application))
            .collect();
        for missing in argocd
            .applications
            .iter()
            .filter(|application| !present.contains(&application.name))
        {
            found.push(error(
                &format!("Application {}", missing.name),
                "the fleet declares it, but the cluster does not have it",
                "run `cargo xtask generate`, then commit and push manifests/",
            ));
        }
    }
    for stranger in strangers {
        let stuck = stuck_objects(kubectl, stranger)?;
        if stuck.is_empty() && stranger["metadata"]["deletionTimestamp"].is_null() {
            found.push(error(
                &format!("Application {}", name_of(stranger)),
                "the fleet does not declare it",
                format!(
                    "declare it, or push the commit that removes it. If it was made by hand, this deletes it and, \
                     if it has a finalizer, all that it runs:\n{}",
                    kubectl.on(stranger, "delete", &[])
                ),
            ));
        }
        found.extend(stuck);
    }
    Ok(found)
}

fn examine_one(kubectl: &Kubectl, application: &Value) -> Result<Vec<Diagnosis>> {
    let subject = &format!("Application {}", name_of(application));
    let status = &application["status"];
    let stuck = stuck_objects(kubectl, application)?;
    if !stuck.is_empty() {
        return Ok(stuck);
    }
    let explain = |message: &str, cause: &str| {
        conditions::explain(subject, application, message).unwrap_or_else(|| {
            error(
                subject,
                cause,
                "correct what the message names, then run doctor with --refresh",
            )
            .quoting(message)
        })
    };
    let conditions = status["conditions"].items();
    if let Some(condition) = conditions
        .iter()
        .find(|condition| condition["type"].text().ends_with("Error"))
    {
        return Ok(vec![explain(
            condition["message"].text(),
            &format!("Argo CD reports a {}", condition["type"].text()),
        )]);
    }
    let operation = &status["operationState"];
    let message = operation["message"].text();
    let synced = status["sync"]["status"] == "Synced";
    let retrying = operation["phase"] == "Running" && message.contains("Retrying attempt");
    if retrying || !synced && ["Failed", "Error"].contains(&operation["phase"].text()) {
        let results = operation["syncResult"]["resources"].items();
        let failed = results
            .iter()
            .find(|result| result["status"] == "SyncFailed");
        return Ok(vec![explain(
            failed.map_or(message, |result| result["message"].text()),
            "its sync fails",
        )]);
    }
    let running = operation["phase"] == "Running";
    let leftovers: Vec<_> = status["resources"]
        .items()
        .iter()
        .filter(|object| object["requiresPruning"] == true)
        .collect();
    let unwanted = || {
        leftovers
            .iter()
            .map(|object| describe(object))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let (health, sync) = (
        status["health"]["status"].text(),
        status["sync"]["status"].text(),
    );
    let automated = &application["spec"]["syncPolicy"]["automated"];
    let diagnosis = if running && message.to_lowercase().contains("pruning confirmation") {
        let approve =
            "argocd.argoproj.io/deletion-approved=".to_owned() + operation["startedAt"].text();
        error(
            subject,
            format!(
                "its sync is stuck until someone confirms the pruning of {}",
                unwanted()
            ),
            format!(
                "if that should be deleted:\n{}",
                kubectl.on(application, "annotate", &["--overwrite", &approve])
            ),
        )
    } else if !leftovers.is_empty() && pruning::is_off(application) {
        error(
            subject,
            format!(
                "it stays OutOfSync because pruning is off, and Git no longer has {}",
                unwanted()
            ),
            "delete that by hand, turn pruning on, or bring it back into the config",
        )
    } else if let Some(shared) = conditions
        .iter()
        .find(|condition| condition["type"] == "SharedResourceWarning")
    {
        error(
            subject,
            "another Application manages one of its objects",
            "keep the object in only one of them",
        )
        .quoting(shared["message"].text())
    } else if health == "Degraded" || health == "Unknown" {
        let sick = status["resources"]
            .items()
            .iter()
            .find(|object| object["health"]["status"] == health);
        let cause = sick.map_or(format!("it is {health}"), |object| {
            format!("{} is {health}", describe(object))
        });
        error(subject, cause, "look at the events and logs of its objects")
            .quoting(sick.unwrap_or(status)["health"]["message"].text())
    } else if running {
        warning(
            subject,
            "its sync has not finished",
            "wait; if this lasts, look at what it is waiting for",
        )
        .quoting(message)
    } else if !synced && (automated.is_null() || automated["enabled"] == false) {
        warning(
            subject,
            format!("it is {sync}, and syncs only by hand"),
            "sync it in Argo CD when you are ready",
        )
    } else if !synced || !["Healthy", "Suspended"].contains(&health) {
        warning(
            subject,
            format!("it is {sync} and {health}"),
            "wait; if this lasts, look at its objects in Argo CD",
        )
    } else {
        return Ok(Vec::new());
    };
    Ok(vec![diagnosis])
}

/// An entry of `status.resources`.
fn describe(object: &Value) -> String {
    match object["namespace"].as_str() {
        Some(namespace) => format!(
            "{} {namespace}/{}",
            object["kind"].text(),
            object["name"].text()
        ),
        None => format!("{} {}", object["kind"].text(), object["name"].text()),
    }
}

fn is_overdue(object: &Value) -> bool {
    clock::parse(object["metadata"]["deletionTimestamp"].text())
        .is_some_and(|since| clock::now() - since >= GRACE_SECONDS)
}

/// The Application's objects whose finalizers hold up its sync or its deletion.
fn stuck_objects(kubectl: &Kubectl, application: &Value) -> Result<Vec<Diagnosis>> {
    let subject = format!("Application {}", name_of(application));
    let deleting = is_overdue(application);
    let destination = &application["spec"]["destination"];
    let is_local = destination["server"] == "https://kubernetes.default.svc"
        || destination["name"] == "in-cluster";
    let mut found = Vec::new();
    for entry in application["status"]["resources"].items() {
        let leaving = deleting
            || entry["requiresPruning"] == true
            || entry["health"]["message"] == "Pending deletion";
        // A child Application is examined in its own right.
        if !is_local || !leaving || entry["kind"] == "Application" {
            continue;
        }
        let kind = format!(
            "{}.{}.{}",
            entry["kind"].text(),
            entry["version"].text(),
            entry["group"].text()
        );
        let namespace = format!("--namespace={}", entry["namespace"].text());
        // A kind that has left the cluster holds nothing up.
        let objects = kubectl
            .get(&[&kind, &namespace, entry["name"].text()])
            .unwrap_or_default();
        found.extend(
            objects
                .iter()
                .filter_map(|object| held(kubectl, &subject, object)),
        );
    }
    if deleting && found.is_empty() {
        let conditions = application["status"]["conditions"].items();
        let message = conditions
            .first()
            .map_or("", |condition| condition["message"].text());
        let fix = match is_local {
            true => {
                "check that Argo CD's application controller runs, and that the Application's project still exists"
            }
            false => {
                "run doctor on its destination cluster, and keep that cluster's Secret and the project until it is gone"
            }
        };
        found.push(
            error(
                &subject,
                "its deletion is stuck on Argo CD's finalizer",
                fix,
            )
            .quoting(message),
        );
    }
    Ok(found)
}

/// Why an object that should be gone is still there.
pub fn held(kubectl: &Kubectl, subject: &str, object: &Value) -> Option<Diagnosis> {
    let finalizers = object["metadata"]["finalizers"].items();
    let finalizer = finalizers
        .iter()
        .map(Value::text)
        .min_by_key(|name| *name == "foregroundDeletion")?;
    let owner = match finalizer.contains("actions.github.com") {
        true => {
            "ARC's controller removes it once the pool's jobs end: check that the controller runs and that the pool's Secret still exists"
        }
        false => "the controller that set it must remove it: check that it runs",
    };
    let release = kubectl.on(
        object,
        "patch",
        &[
            "--type=merge",
            r#"--patch={"metadata":{"finalizers":null}}"#,
        ],
    );
    is_overdue(object).then(|| {
        error(
            subject,
            format!(
                "the deletion of {} {} is stuck on the finalizer {finalizer}",
                object["kind"].text(),
                name_of(object)
            ),
            format!("{owner}. As a last resort, which skips the clean-up:\n{release}"),
        )
    })
}
