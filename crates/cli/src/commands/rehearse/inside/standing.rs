//! Where one Application or set stands, by its status.

use argosmith_lab::{REFRESH, items, text};
use serde_json::Value;

use super::super::script::{Fault, FaultKind, Help, Key};
use super::is_deleted;

/// As the time of a failure, this makes Argo CD try again at once.
pub const LONG_AGO: &str = "2020-01-01T00:00:00Z";

#[derive(Clone, Debug, PartialEq)]
pub enum Standing {
    /// It is Synced, or holds back only what it is told not to prune.
    Done,
    /// It has been asked to look again, and has not yet.
    Asked,
    /// Argo CD is at work on it.
    Busy,
    /// It goes on only if a person acts.
    Needs(Help),
    /// It goes on only if something else changes.
    Stuck(Vec<Fault>),
}

/// One Application, with what its status cannot tell.
pub struct Observed<'a> {
    pub name: &'a str,
    pub object: &'a Value,
    /// Whether its last sync, if any, was in an earlier act.
    pub is_untried: bool,
    /// Its objects that are being deleted, each with the finalizers that nobody takes off.
    pub leaving: Vec<(Key, Vec<String>)>,
}

impl Observed<'_> {
    pub fn standing(&self) -> Standing {
        let held = self.leaving.iter().filter_map(|(key, finalizers)| {
            let kind = match finalizers.is_empty() {
                false => FaultKind::Hangs(finalizers.join(", ")),
                true => key.object_key().is_argo_cd().then_some(FaultKind::Waits)?,
            };
            Some(self.fault(kind, Some(key.clone()), self.waiting_message()))
        });
        let (held, object) = (Vec::from_iter(held), self.object);
        if is_deleted(object) {
            let needs_confirmation =
                resources(object).any(|it| it["requiresDeletionConfirmation"] == true);
            return match self.conditions(&["DeletionError"]) {
                _ if needs_confirmation && !is_confirmed(object) => Standing::Needs(Help::Confirm),
                errors if errors.is_empty() && held.is_empty() => Standing::Busy,
                errors => Standing::Stuck([held, errors].concat()),
            };
        }
        if is_asked(object) {
            Standing::Asked
        } else if !held.is_empty() {
            Standing::Stuck(held)
        } else if object["operation"].is_null() {
            self.at_rest()
        } else {
            self.syncing()
        }
    }

    fn operation(&self) -> &Value {
        &self.object["status"]["operationState"]
    }

    fn results(&self) -> impl Iterator<Item = &Value> {
        items(&self.operation()["syncResult"]["resources"]).iter()
    }

    fn waiting_message(&self) -> &str {
        let message = text(&self.operation()["message"]);
        Some(message)
            .filter(|it| it.starts_with("waiting for"))
            .unwrap_or_default()
    }

    fn fault(&self, kind: FaultKind, object: Option<Key>, said: &str) -> Fault {
        Fault {
            subject: self.name.into(),
            kind,
            object,
            said: said.into(),
        }
    }

    fn conditions(&self, types: &[&str]) -> Vec<Fault> {
        let all = items(&self.object["status"]["conditions"]).iter();
        let first = all.filter(|it| types.contains(&text(&it["type"]))).take(1);
        Vec::from_iter(first.map(|it| self.fault(FaultKind::Failed, None, text(&it["message"]))))
    }

    fn syncing(&self) -> Standing {
        if awaits_retry(self.object) {
            return Standing::Stuck(self.failures());
        }
        let message = self.waiting_message();
        if message.contains("pruning confirmation") && !is_confirmed(self.object) {
            return Standing::Needs(Help::Confirm);
        }
        // The message stays while the next wave is applied, so the objects' health decides.
        let unhealthy = |result: &Value| {
            let key = Key::of(result);
            let health = &resources(self.object).find(|it| Key::of(it) == key)?["health"];
            let said = format!("{}: {}", text(&health["status"]), text(&health["message"]));
            (!health.is_null() && health["status"] != "Healthy")
                .then(|| self.fault(FaultKind::Waits, Some(key), said.trim_end_matches(": ")))
        };
        let awaited = (self.results())
            .filter(|it| it["hookPhase"] == "Running" && it["hookType"].is_null())
            .filter(|_| message.contains("healthy state"));
        match Vec::from_iter(awaited.filter_map(unhealthy)) {
            waits if waits.is_empty() => Standing::Busy,
            waits => Standing::Stuck(waits),
        }
    }

    fn failures(&self) -> Vec<Fault> {
        let failed = self.results().filter_map(|result| {
            let kind = match text(&result["hookPhase"]) {
                _ if result["status"] == "SyncFailed" => FaultKind::Refused,
                "Failed" | "Error" => FaultKind::Failed,
                _ => return None,
            };
            Some(self.fault(kind, Some(Key::of(result)), text(&result["message"])))
        });
        let mut faults = Vec::from_iter(failed);
        if faults.is_empty() {
            let message = text(&self.operation()["message"]);
            let said = message
                .split(". Retrying attempt")
                .next()
                .unwrap_or(message);
            faults.push(self.fault(FaultKind::Failed, None, said));
        }
        faults
    }

    fn at_rest(&self) -> Standing {
        let errors = self.conditions(&["ComparisonError", "InvalidSpecError", "UnknownError"]);
        if !errors.is_empty() {
            return Standing::Stuck(errors);
        }
        // Argo CD compares again after each sync.
        if text(&self.object["status"]["reconciledAt"]) < text(&self.operation()["finishedAt"]) {
            return Standing::Busy;
        }
        let sync = text(&self.object["status"]["sync"]["status"]);
        if has_given_up(self.object) && !(self.is_untried && sync == "Synced") {
            return Standing::Stuck(self.failures());
        }
        let errors = self.conditions(&["SyncError"]);
        let differing = resources(self.object)
            .filter(|it| it["status"] == "OutOfSync" && it["requiresPruning"] != true)
            .map(|it| self.fault(FaultKind::Drifts, Some(Key::of(it)), ""));
        match (sync, Vec::from_iter(differing)) {
            ("Synced", _) => Standing::Done,
            _ if !errors.is_empty() => Standing::Stuck(errors),
            ("OutOfSync", _) if self.is_untried && !is_automated(self.object) => {
                Standing::Needs(Help::Sync)
            }
            ("OutOfSync", differing) if !differing.is_empty() => Standing::Stuck(differing),
            ("OutOfSync", _) if self.leaving.is_empty() => Standing::Done,
            _ => Standing::Busy,
        }
    }
}

/// Where a set stands.
pub fn of_set(name: &str, set: &Value) -> Standing {
    let conditions = items(&set["status"]["conditions"]);
    let is_error = |it: &&Value| it["type"] == "ErrorOccurred" && it["status"] == "True";
    match conditions.iter().find(is_error) {
        // Its Applications, or its parent, tell how that goes.
        _ if is_deleted(set) => Standing::Done,

        Some(error) => Standing::Stuck(vec![Fault {
            subject: name.into(),
            kind: FaultKind::Set,
            object: None,
            said: text(&error["message"]).into(),
        }]),
        None if conditions.is_empty() => Standing::Asked,
        None => Standing::Done,
    }
}

/// The annotation by which a person confirms a deletion.
pub const CONFIRMED: &str = "argocd.argoproj.io/deletion-approved";

fn is_confirmed(application: &Value) -> bool {
    !application["metadata"]["annotations"][CONFIRMED].is_null()
}

pub fn is_asked(application: &Value) -> bool {
    !application["metadata"]["annotations"][REFRESH].is_null()
}

pub fn is_automated(application: &Value) -> bool {
    let automated = &application["spec"]["syncPolicy"]["automated"];
    automated.is_object() && automated["enabled"] != false
}

/// Whether a try has failed, and the next has not been called for.
pub fn awaits_retry(application: &Value) -> bool {
    let operation = &application["status"]["operationState"];
    operation["phase"] == "Running" && !matches!(text(&operation["finishedAt"]), "" | LONG_AGO)
}

pub fn has_given_up(application: &Value) -> bool {
    let phase = text(&application["status"]["operationState"]["phase"]);
    application["operation"].is_null() && matches!(phase, "Failed" | "Error")
}

/// Its objects, without its hooks.
pub fn resources(application: &Value) -> impl Iterator<Item = &Value> {
    let all = items(&application["status"]["resources"]).iter();
    all.filter(|it| it["hook"] != true)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn kinds(is_syncing: bool, status: Value) -> Result<Vec<FaultKind>, Standing> {
        let spec = json!({"syncPolicy": {"automated": {}}});
        let object = json!({"spec": spec, "operation": is_syncing.then_some(1), "status": status});
        let observed = Observed {
            name: "web",
            object: &object,
            is_untried: false,
            leaving: Vec::new(),
        };
        match observed.standing() {
            Standing::Stuck(faults) => Ok(faults.into_iter().map(|it| it.kind).collect()),
            other => Err(other),
        }
    }

    #[test]
    fn a_failed_try_is_stuck_until_the_next_is_called_for() {
        let failed_at = |time: &str| {
            let result = json!({"resources": [{"kind": "Service", "status": "SyncFailed"}]});
            let state = json!({"phase": "Running", "finishedAt": time, "syncResult": result});
            kinds(true, json!({"operationState": state}))
        };
        assert_eq!(
            failed_at("2026-01-01T00:00:00Z"),
            Ok(vec![FaultKind::Refused])
        );
        assert_eq!(failed_at(LONG_AGO), Err(Standing::Busy));
    }

    #[test]
    fn a_sync_that_says_it_waits_for_what_is_healthy_is_busy() {
        let waiting = |health: &str| {
            let result = json!({"resources": [{"kind": "Job", "hookPhase": "Running"}]});
            let state = json!({"message": "waiting for healthy state of", "syncResult": result});
            let resources = json!([{"kind": "Job", "health": {"status": health}}]);
            kinds(
                true,
                json!({"operationState": state, "resources": resources}),
            )
        };
        assert_eq!(waiting("Suspended"), Ok(vec![FaultKind::Waits]));
        assert_eq!(waiting("Healthy"), Err(Standing::Busy));
    }

    #[test]
    fn what_is_only_not_pruned_does_not_drift() {
        let out_of_sync = |is_extra: bool| {
            let resources = json!([{"status": "OutOfSync", "requiresPruning": is_extra}]);
            kinds(
                false,
                json!({"sync": {"status": "OutOfSync"}, "resources": resources}),
            )
        };
        assert_eq!(out_of_sync(false), Ok(vec![FaultKind::Drifts]));
        assert_eq!(out_of_sync(true), Err(Standing::Done));
    }
}
