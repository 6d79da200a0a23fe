//! Syncs that fail, and those that no commit will end.

use argosmith_argocd::Application;
use argosmith_model::Value;
use argosmith_plan::Finding;

use super::{Quoting, conditions, error, objects, subject};
use crate::tools::kubectl::Kubectl;

/// Why the Application's sync fails, if it does.
pub fn examine(kubectl: &Kubectl, application: &Application) -> Option<Finding> {
    let subject = &subject(&application.object);
    let status = &application.object["status"];
    let operation = &status["operationState"];
    let has_failed = |phase: &Value| *phase == "Failed" || *phase == "Error";
    let is_retrying = operation["phase"] == "Running" && operation["retryCount"].as_i64() > Some(0);
    let gave_up = has_failed(&operation["phase"]) && status["sync"]["status"] != "Synced";
    if !is_retrying && !gave_up {
        return None;
    }
    let mut results = operation["syncResult"]["resources"].items().iter();
    let failed = results.find(|it| it["status"] == "SyncFailed" || has_failed(&it["hookPhase"]));
    // A try that is under way has forgotten why the last one failed, and may well succeed.
    if failed.is_none()
        && operation["finishedAt"].is_null()
        && conditions::is_waiting(operation["message"].text())
    {
        return None;
    }
    let message = failed.unwrap_or(operation)["message"].text();
    let mut diagnosis =
        conditions::explain(subject, &application.object, message).unwrap_or_else(|| {
            let place = failed.map_or(String::new(), |it| format!(" on {}", objects::describe(it)));
            error(
                subject,
                format!("its sync fails{place}"),
                "correct what the message names",
            )
            .quoting(message)
        });
    if !gave_up || !application.is_automated() {
        return Some(diagnosis);
    }
    let again = set_state(kubectl, application, "null");
    diagnosis.help += &format!(
        "\nArgo CD has given up on this revision. If the cure is not a commit, have it try again:\n{again}"
    );
    Some(diagnosis)
}

/// A sync keeps the `retry` that it began with, so a new policy does not end an endless one.
pub fn outlives_its_policy(kubectl: &Kubectl, application: &Application) -> Option<Finding> {
    let operation = &application.object["status"]["operationState"];
    let is_pinned = |retry: &Value| retry["limit"] == -1 && retry["refresh"] != true;
    let outlives = operation["phase"] == "Running"
        && operation["retryCount"].as_i64() > Some(0)
        && is_pinned(&operation["operation"]["retry"])
        && !is_pinned(&application.object["spec"]["syncPolicy"]["retry"]);
    let end = set_state(kubectl, application, r#"{"phase":"Terminating"}"#);
    outlives.then(|| {
        error(
            &subject(&application.object),
            "its sync began under an earlier policy, and retries one commit for ever",
            format!("end that sync, and the next commit is taken:\n{end}"),
        )
    })
}

fn set_state(kubectl: &Kubectl, application: &Application, state: &str) -> String {
    let patch = format!(r#"--patch={{"status":{{"operationState":{state}}}}}"#);
    kubectl
        .on(&application.object, "patch", &["--type=merge", &patch])
        .to_string()
}

#[cfg(test)]
mod tests {
    use argosmith_argocd::Via;

    use super::*;

    const REFUSED: &str =
        "syncResult: {resources: [{kind: Job, name: load, status: SyncFailed, message: invalid}]}";

    fn report(
        diagnose: fn(&Kubectl, &Application) -> Option<Finding>,
        retry: &str,
        state: &str,
    ) -> String {
        let text = format!(
            "{{kind: Application, metadata: {{name: web}}, spec: {{syncPolicy: {{automated: {{}}, retry: {retry}}}}}, \
             status: {{sync: {{status: OutOfSync}}, operationState: {{{state}}}}}}}"
        );
        let kubectl = Kubectl {
            context: "lab".into(),
        };
        let object = argosmith_yaml::read(&text).unwrap().remove(0);
        let found = diagnose(
            &kubectl,
            &Application::new(Default::default(), object, Via::Root),
        );
        found.map_or(String::new(), |diagnosis| diagnosis.text())
    }

    #[test]
    fn a_failure_names_its_object_and_one_that_is_final_how_to_try_again() {
        let of = |state: &str| report(examine, "{limit: 5}", state);
        let retrying = of(&format!("phase: Running, retryCount: 1, {REFUSED}"));
        assert!(retrying.contains("its sync fails on Job load") && !retrying.contains("kubectl"));
        assert!(of(&format!("phase: Failed, {REFUSED}")).contains(r#""operationState":null"#));
        assert_eq!(
            of("phase: Running, retryCount: 1, message: waiting for healthy state"),
            ""
        );
        assert_eq!(of("phase: Succeeded, retryCount: 1"), "");
    }

    #[test]
    fn only_an_endless_sync_under_an_earlier_policy_is_to_be_ended() {
        for (now, then, expected) in [
            ("{limit: -1, refresh: true}", "{limit: -1}", true),
            ("{limit: 5}", "{limit: -1}", true),
            ("{limit: -1}", "{limit: -1}", false),
            ("{limit: 5}", "{limit: -1, refresh: true}", false),
        ] {
            let state = format!("phase: Running, retryCount: 3, operation: {{retry: {then}}}");
            assert_eq!(
                report(outlives_its_policy, now, &state).contains("Terminating"),
                expected
            );
        }
    }
}
