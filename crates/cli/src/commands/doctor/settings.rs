//! Where the live argocd-cm differs from the fleet's. Values are not shown: a hand edit may hold a secret.

use argosmith_model::Value;
use argosmith_plan::Finding;
use argosmith_plan::install::{Installation, Installer};

use crate::diagnosis::error;
use crate::site::how_to_install;
use crate::tools::kubectl::Kubectl;

pub fn examine(
    kubectl: &Kubectl,
    cluster: &str,
    argocd: &Installation,
    live: Option<&Value>,
) -> Vec<Finding> {
    let subject = &format!("ConfigMap {}/argocd-cm", argocd.namespace);
    let external = matches!(argocd.installer, Installer::External);
    let Some(live) = live else {
        let fix = how_to_install(cluster, argocd, kubectl);
        return vec![error(
            subject,
            "it does not exist, so Argo CD is not installed in that namespace",
            fix,
        )];
    };
    let restore = if external {
        format!(
            "ask whoever manages Argo CD to copy it from manifests/{cluster}/install/argocd-cm.yaml"
        )
    } else if let Some(application) = &argocd.own_application {
        format!(
            "push manifests/ and let the Application {application} sync, or put the live value in the config"
        )
    } else {
        format!(
            "put the live value in the config, or {}",
            how_to_install(cluster, argocd, kubectl)
        )
    };
    let mut found = Vec::new();
    for (key, wanted) in argocd.settings.entries() {
        match live["data"].get(key) {
            None if wanted.text().is_empty() => {}
            None => found.push(error(
                subject,
                format!("the key {key} is missing"),
                &restore,
            )),
            Some(value) if value.text().trim_end() == wanted.text().trim_end() => {}
            Some(_) => found.push(error(
                subject,
                format!(
                    "the key {key} differs from the fleet's{}",
                    writer(live, key)
                ),
                &restore,
            )),
        }
    }
    for (key, _) in live["data"]
        .entries()
        .iter()
        .filter(|(key, _)| !external && argocd.settings.get(key).is_none())
    {
        let patch = format!(r#"--patch={{"data":{{"{key}":null}}}}"#);
        found.push(error(
            subject,
            format!("the key {key} is not in the fleet{}", writer(live, key)),
            format!(
                "add it to the config, or remove it:\n{}",
                kubectl.on(live, "patch", &["--type=merge", &patch])
            ),
        ));
    }
    found
}

/// The end of a sentence that says who set the key.
fn writer(live: &Value, key: &str) -> String {
    let field = format!("f:{key}");
    let managers = live["metadata"]["managedFields"].items();
    let last = managers
        .iter()
        .filter(|entry| entry["fieldsV1"]["f:data"].get(&field).is_some())
        .max_by_key(|entry| entry["time"].text());
    last.map_or(String::new(), |entry| {
        format!(
            "; {} set it at {}",
            entry["manager"].text(),
            entry["time"].text()
        )
    })
}
