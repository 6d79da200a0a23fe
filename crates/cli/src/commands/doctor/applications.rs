//! Applications that fail, are stuck, are missing or should not be there.

use std::collections::{BTreeSet, HashSet};

use argosmith_argocd::object::{ObjectKey, has_finalizer};
use argosmith_argocd::{Application, Via};
use argosmith_model::Value;
use argosmith_plan::Finding;
use argosmith_plan::install::{Installer, Site};
use argosmith_plan::settings::Check;

use super::diagnosis::{Quoting, error, subject, warning};
use super::objects::{self, describe};
use super::{conditions, deletions, failed_sync, pruning, root};
use crate::site::ArgoCd;
use crate::tools::kubectl::Kubectl;

/// The live Applications that the fleet accounts for, and the strangers among them.
pub fn ours<'a>(
    argocd: &ArgoCd,
    live: &'a [Application],
) -> (Vec<&'a Application>, Vec<&'a Application>) {
    let expected = argocd.applications.iter();
    let parents: BTreeSet<Via> = expected.clone().map(Application::as_parent).collect();
    let expected = expected.chain([&argocd.root]);
    let expected: HashSet<String> = expected.map(Application::qualified_name).collect();
    // An Argo CD that is managed elsewhere serves other teams too.
    let is_shared = matches!(argocd.installation.installer, Installer::External);
    let (mut ours, mut strangers) = (Vec::new(), Vec::new());
    for application in live {
        let set = (argocd.sets.iter()).find(|set| set.template.via == application.via);
        let parent = argocd.parent_of(&application.object);
        let namespace = &application.object["metadata"]["namespace"];
        if expected.contains(&application.qualified_name())
            || set.is_some_and(|set| set.unseen().is_some())
            || parent.as_ref().is_some_and(|it| parents.contains(it))
        {
            ours.push(application);
        } else if parent == Some(Via::Root)
            || set.is_some()
            || !is_shared && *namespace == argocd.installation.namespace.as_str()
        {
            strangers.push(application);
        }
    }
    (ours, strangers)
}

pub fn examine(
    kubectl: &Kubectl,
    site: &Site,
    argocd: &ArgoCd,
    live: &[Application],
) -> Vec<Finding> {
    let (ours, strangers) = ours(argocd, live);
    let root_name = argocd.root.qualified_name();
    let live_root = ours.iter().find(|one| one.qualified_name() == root_name);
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
        let present: HashSet<String> = ours.iter().map(|one| one.qualified_name()).collect();
        let is_missing = |one: &&Application| !present.contains(&one.qualified_name());
        for missing in argocd.applications.iter().filter(is_missing) {
            found.push(error(
                &ObjectKey::of(&missing.object, &argocd.installation.namespace).to_string(),
                "the fleet declares it, but the cluster does not have it",
                "run `cargo xtask generate`, then commit and push manifests/",
            ));
        }
    }
    for stranger in strangers {
        let stuck = deletions::stuck(kubectl, stranger, &objects::suspects(kubectl, stranger));
        if stuck.is_empty() && stranger.object["metadata"]["deletionTimestamp"].is_null() {
            found.push(error(
                &subject(&stranger.object),
                "the fleet does not declare it",
                format!(
                    "declare it, or push the commit that removes it. If it was made by hand, this deletes it{}:\n{}",
                    if has_finalizer(&stranger.object) { " and all that it runs" } else { "" },
                    kubectl.on(&stranger.object, "delete", &[])
                ),
            ));
        }
        found.extend(stuck);
    }
    found
}

fn examine_one(kubectl: &Kubectl, checks: &[Check], application: &Application) -> Vec<Finding> {
    let subject = &subject(&application.object);
    let status = &application.object["status"];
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
            conditions::explain(subject, &application.object, message).unwrap_or_else(unexplained),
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
    let diagnosis = if running && conditions::awaits_confirmation(message) {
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
                kubectl.on(&application.object, "annotate", &["--overwrite", &approve])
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
    } else if !synced && !application.is_automated() {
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
