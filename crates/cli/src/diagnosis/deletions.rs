//! Deletions that a finalizer holds up.

use argosmith_argocd::Application;
use argosmith_model::Value;
use argosmith_plan::Finding;

use super::{Quoting, clock, error, objects};
use crate::tools::kubectl::Kubectl;

/// A deletion younger than this is simply under way.
const GRACE_SECONDS: i64 = 15;

fn is_overdue(object: &Value) -> bool {
    clock::parse(object["metadata"]["deletionTimestamp"].text())
        .is_some_and(|since| clock::now() - since >= GRACE_SECONDS)
}

/// Those of an Application's `objects` whose finalizers hold up its sync or its deletion.
pub fn stuck(kubectl: &Kubectl, application: &Application, objects: &[Value]) -> Vec<Finding> {
    let subject = super::subject(&application.object);
    let deleting = is_overdue(&application.object);
    let mut found: Vec<_> = (objects.iter())
        // A child Application is examined in its own right.
        .filter(|object| object["kind"] != "Application")
        .filter_map(|object| held(kubectl, &subject, object))
        .collect();
    if deleting && found.is_empty() {
        let conditions = application.object["status"]["conditions"].items();
        let message = conditions
            .first()
            .map_or("", |condition| condition["message"].text());
        let fix = match objects::is_local(application) {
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
    found
}

/// Why an object that should be gone is still there.
pub fn held(kubectl: &Kubectl, subject: &str, object: &Value) -> Option<Finding> {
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
                "the deletion of {} is stuck on the finalizer {finalizer}",
                super::subject(object)
            ),
            format!("{owner}. As a last resort, which skips the clean-up:\n{release}"),
        )
    })
}
