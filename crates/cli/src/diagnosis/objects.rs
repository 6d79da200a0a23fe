//! An Application's objects, and which of them are unwell.
//!
//! Argo CD keeps each object's health in its cache and not in the Application, so it is judged again.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use argosmith_argocd::Application;
use argosmith_argocd::object::ObjectKey;
use argosmith_model::Value;
use argosmith_plan::Finding;
use argosmith_plan::install::Site;
use argosmith_plan::settings::Check;

use super::{Quoting, clock, error};
use crate::lua::assess;
use crate::site::tracked_by;
use crate::tools::kubectl::Kubectl;

/// Conditions by which Kubernetes and most operators report a failure.
const FAILURES: [(&str, &str); 8] = [
    ("Progressing", "ProgressDeadlineExceeded"),
    ("Failed", "True"),
    ("Degraded", "True"),
    ("Stalled", "True"),
    ("ErrorOccurred", "True"),
    ("AbleToScale", "False"),
    ("Synced", "False"),
    ("Ready", "False"),
];

/// Whether the Application deploys to the cluster that it is on.
pub fn is_local(application: &Application) -> bool {
    let destination = application.destination();
    destination["server"] == argosmith_argocd::IN_CLUSTER_SERVER
        || destination["name"] == "in-cluster"
}

/// An entry of `status.resources`, or of the result of a sync.
pub fn describe(object: &Value) -> String {
    let [kind, group, namespace, name] =
        ["kind", "group", "namespace", "name"].map(|field| object[field].text().to_owned());
    ObjectKey {
        kind,
        group,
        namespace,
        name,
    }
    .to_string()
}

/// The objects that could be why an Application is unwell, as far as this cluster has them.
pub fn suspects(kubectl: &Kubectl, application: &Application) -> Vec<Value> {
    let status = &application.object["status"];
    let is_well = status["health"]["status"] == "Healthy"
        && application.object["metadata"]["deletionTimestamp"].is_null();
    let mut groups: BTreeMap<[String; 2], Vec<&str>> = BTreeMap::new();
    for entry in status["resources"]
        .items()
        .iter()
        .filter(|_| is_local(application))
    {
        if !is_well || entry["requiresPruning"] == true {
            let kind = ["kind", "version", "group"]
                .map(|part| entry[part].text())
                .join(".");
            let namespace = format!("--namespace={}", entry["namespace"].text());
            groups
                .entry([kind, namespace])
                .or_default()
                .push(entry["name"].text());
        }
    }
    let get = |([kind, namespace], names): (&[String; 2], &Vec<&str>)| {
        let arguments = [&[kind, namespace, "--show-managed-fields"], &names[..]].concat();
        // A kind that has left the cluster holds nothing up.
        kubectl.get(&arguments).unwrap_or_default()
    };
    groups.iter().flat_map(get).collect()
}

/// What the object says is wrong, if its check or else its own status shows that health.
pub fn complaint(checks: &[Check], object: &Value, health: &str) -> Option<String> {
    if let Some(check) = Check::select(checks, object) {
        let got = assess(check, object, clock::now()).ok()?;
        return (got.status == health).then_some(got.message);
    }
    let status = Some(&object["status"]).filter(|_| health == "Degraded")?;
    let failure = FAILURES.iter().find_map(|(kind, sign)| {
        let mut conditions = status["conditions"].items().iter();
        conditions
            .find(|it| it["type"] == *kind && (it["status"] == *sign || it["reason"] == *sign))
    });
    let has_failed = ["Failed", "Lost", "Degraded", "Error"].contains(&status["phase"].text());
    let failure = failure.or(has_failed.then_some(status))?;
    let said = failure["message"]
        .clone()
        .or(&failure["reason"])
        .or(&failure["phase"]);
    Some(said.text().to_owned())
}

/// One diagnosis for each of `objects` that has that health.
pub fn unwell(
    kubectl: &Kubectl,
    subject: &str,
    checks: &[Check],
    objects: &[Value],
    health: &str,
) -> Vec<Finding> {
    let diagnose = |object: &Value| {
        let said = complaint(checks, object, health)?;
        let cause = format!("{} is {health}", super::subject(object));
        let fix = format!(
            "look at its events and logs:\n{}",
            kubectl.on(object, "describe", &[])
        );
        Some(error(subject, cause, fix).quoting_from("its status", &said))
    };
    objects.iter().filter_map(diagnose).collect()
}

/// The fleet's failed workloads, on a cluster whose Applications are elsewhere.
pub fn examine_managed(kubectl: &Kubectl, site: &Site) -> Result<Vec<Finding>> {
    let deployers: HashSet<&str> = site.deployers.iter().map(String::as_str).collect();
    let kinds = "deployments.apps,statefulsets.apps,daemonsets.apps,jobs.batch";
    let mut found = Vec::new();
    for workload in kubectl.get(&[kinds, "--all-namespaces", "--show-managed-fields"])? {
        if let Some(application) = tracked_by(&workload).filter(|name| deployers.contains(name)) {
            let subject = format!("Application {application}");
            found.extend(unwell(
                kubectl,
                &subject,
                &site.checks,
                &[workload],
                "Degraded",
            ));
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_without_a_check_is_judged_by_its_status() {
        for (status, expected) in [
            (
                "{conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded, message: Late}]}",
                Some("Late"),
            ),
            (
                "{conditions: [{type: Ready, status: 'False', reason: NoIssuer}]}",
                Some("NoIssuer"),
            ),
            ("{phase: Lost}", Some("Lost")),
            (
                "{conditions: [{type: Progressing, status: 'False'}, {type: Ready, status: 'True'}]}",
                None,
            ),
            (
                "{conditions: [{type: Failed, status: 'False'}], phase: Bound}",
                None,
            ),
        ] {
            let object = &argosmith_yaml::read(&format!("status: {status}")).unwrap()[0];
            assert_eq!(complaint(&[], object, "Degraded").as_deref(), expected);
        }
    }
}
