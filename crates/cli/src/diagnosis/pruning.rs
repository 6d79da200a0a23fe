//! Whether Argo CD will ever remove what has left Git.

use argosmith_argocd::Application;
use argosmith_model::Value;

/// Whether the leftovers of `application` stay, by its policy or by their own `Prune=false`.
pub fn is_off(application: &Application) -> bool {
    let operation = &application.object["status"]["operationState"];
    let results = operation["syncResult"]["resources"].items();
    if results.iter().any(|one| one["status"] == "PruneSkipped") {
        return true;
    }
    if operation["phase"] != "Running" {
        return !application.is_automated() || !application.prunes(&Value::NULL);
    }
    // Self-heal tries again for ever, and each try starts by forgetting what the last one skipped.
    let tries = operation["operation"]["sync"]["autoHealAttemptsCount"].as_i64();
    results.is_empty() && tries > Some(1)
}

#[cfg(test)]
mod tests {
    use argosmith_argocd::Via;
    use argosmith_model::object;

    use super::*;

    #[test]
    fn a_sync_that_is_under_way_hides_no_skipped_pruning() {
        for (phase, tries, result, expected) in [
            ("Succeeded", 1, Some("PruneSkipped"), true),
            ("Running", 1, Some("PruneSkipped"), true),
            ("Running", 2, None, true),
            ("Running", 1, None, false),
            ("Running", 2, Some("Pruned"), false),
            ("Succeeded", 2, Some("Synced"), false),
        ] {
            let results = Value::list(result.map(|status| object! { "status": status }));
            let state = object! {
                "phase": phase,
                "operation": object! { "sync": object! { "autoHealAttemptsCount": tries } },
                "syncResult": object! { "resources": results },
            };
            let application = object! {
                "spec": object! { "syncPolicy": object! { "automated": object! { "prune": true } } },
                "status": object! { "operationState": state },
            };
            let live = Application::new(Default::default(), application.clone(), Via::Root);
            assert_eq!(is_off(&live), expected, "{application}");
        }
    }
}
