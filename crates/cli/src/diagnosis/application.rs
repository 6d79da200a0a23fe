//! Why one Application fails or is stuck.

use argosmith_argocd::Application;
use argosmith_model::Value;
use argosmith_plan::Finding;
use argosmith_plan::settings::Check;

use super::objects::{self, describe};
use super::{Quoting, conditions, deletions, error, failed_sync, pruning, subject, warning};
use crate::tools::kubectl::Kubectl;

pub fn examine(kubectl: &Kubectl, checks: &[Check], application: &Application) -> Vec<Finding> {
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
