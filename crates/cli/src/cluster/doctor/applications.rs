//! Applications that fail, are stuck, are missing or should not be there.

use std::collections::HashSet;

use argosmith_model::Value;
use argosmith_plan::install::{Installer, Site};
use argosmith_plan::settings::Check;

use super::diagnosis::{Diagnosis, error, warning};
use super::objects::{self, describe};
use super::{Installation, Kubectl, conditions, deletions, failed_sync, name_of, pruning, root};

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
    site: &Site,
    argocd: &Installation,
    live: &[Value],
) -> Vec<Diagnosis> {
    let (ours, strangers) = ours(argocd, live);
    let root_name = name_of(&argocd.root);
    let live_root = ours.iter().find(|one| name_of(one) == root_name);
    let mut found = Vec::from_iter(root::examine(
        kubectl,
        &site.cluster,
        argocd,
        live_root.copied(),
    ));
    for application in &ours {
        found.extend(failed_sync::outlives_its_policy(kubectl, application));
        found.extend(examine_one(kubectl, &site.checks, application));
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
        let stuck = deletions::stuck(kubectl, stranger, &objects::suspects(kubectl, stranger));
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
    found
}

fn examine_one(kubectl: &Kubectl, checks: &[Check], application: &Value) -> Vec<Diagnosis> {
    let subject = &format!("Application {}", name_of(application));
    let status = &application["status"];
    let suspects = objects::suspects(kubectl, application);
    let stuck = deletions::stuck(kubectl, application, &suspects);
    if !stuck.is_empty() {
        return stuck;
    }
    let conditions = status["conditions"].items();
    let failure = failed_sync::examine(kubectl, application);
    let is_cause = |condition: &&Value| {
        let kind = condition["type"].text();
        kind.ends_with("Error") && (kind != "SyncError" || failure.is_none())
    };
    if let Some(condition) = conditions.iter().find(is_cause) {
        let message = condition["message"].text();
        let unexplained = || {
            let cause = format!("Argo CD reports a {}", condition["type"].text());
            error(
                subject,
                cause,
                "correct what the message names, then run doctor with --refresh",
            )
            .quoting(message)
        };
        return vec![
            conditions::explain(subject, application, message).unwrap_or_else(unexplained),
        ];
    }
    if let Some(failure) = failure {
        return vec![failure];
    }
    let operation = &status["operationState"];
    let message = operation["message"].text();
    let synced = status["sync"]["status"] == "Synced";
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
        let unwell = objects::unwell(kubectl, subject, checks, &suspects, health);
        if !unwell.is_empty() {
            return unwell;
        }
        let fix = match objects::is_local(application) {
            true => "look at its objects in Argo CD",
            false => "run doctor on its destination cluster, which has its objects",
        };
        error(subject, format!("it is {health}"), fix).quoting(status["health"]["message"].text())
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
        return Vec::new();
    };
    vec![diagnosis]
}
