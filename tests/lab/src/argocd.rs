//! Waiting for Argo CD's Applications.

use std::fmt::Write;

use argosmith_lab::{REFRESH, name_of, text};
use serde_json::Value;

use crate::cluster::Cluster;

/// Applications are named without their namespace, `argocd`.
impl Cluster {
    /// Asks Argo CD to look at Git again, as a webhook would. Each commit does this.
    pub fn refresh(&self) {
        argosmith_lab::refresh(self.inner.api());
    }

    /// Waits until the Application is Synced with the last commit, and no sync is running.
    #[track_caller]
    pub fn wait_synced(&self, application: &str) -> Value {
        self.wait_until("Application", &format!("argocd/{application}"), is_synced)
    }

    /// Waits until the Application is Synced and Healthy.
    #[track_caller]
    pub fn wait_healthy(&self, application: &str) -> Value {
        self.wait_until(
            "Application",
            &format!("argocd/{application}"),
            |application| {
                is_synced(application) && application["status"]["health"]["status"] == "Healthy"
            },
        )
    }

    /// Waits until the Application's health is `health`, whatever its sync status.
    #[track_caller]
    pub fn wait_health(&self, application: &str, health: &str) -> Value {
        self.wait_until(
            "Application",
            &format!("argocd/{application}"),
            |application| application["status"]["health"]["status"] == health,
        )
    }
}

fn is_synced(application: &Value) -> bool {
    application["metadata"]["annotations"][REFRESH].is_null()
        && application["operation"].is_null()
        && application["status"]["sync"]["status"] == "Synced"
}

/// What a person would look at first.
pub(crate) fn summary(cluster: &Cluster) -> String {
    let mut summary = String::new();
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    for object in cluster
        .list("Application")
        .into_iter()
        .chain(cluster.list("ApplicationSet"))
    {
        let status = &object["status"];
        let (sync, health) = (
            text(&status["sync"]["status"]),
            text(&status["health"]["status"]),
        );
        let operation = &status["operationState"];
        let (phase, message) = (text(&operation["phase"]), text(&operation["message"]));
        writeln!(
            summary,
            "{} {}: {sync} {health}; {phase} {message}",
            text(&object["kind"]),
            name_of(&object)
        )
        .unwrap();
        for condition in list(&status["conditions"]) {
            writeln!(
                summary,
                "  {}: {}",
                text(&condition["type"]),
                text(&condition["message"])
            )
            .unwrap();
        }
        for resource in list(&status["resources"]) {
            if resource["status"] != "Synced" {
                let [kind, name, sync] = ["kind", "name", "status"].map(|key| text(&resource[key]));
                writeln!(summary, "  {kind} {name}: {sync}").unwrap();
            }
        }
    }
    summary
}
