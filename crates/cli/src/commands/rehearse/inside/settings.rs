//! Where the rehearsal's Argo CD departs from the fleet's. The objects stay as Git has them: it
//! reads them through a lens.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_lab::{decoded, encoded, text};
use serde_json::{Map, Value, json};

use super::super::script::Script;
use super::qualified_name;

pub const EDITED: [&str; 4] = ["applications", "appprojects", "configmaps", "secrets"];

/// Kubernetes' kinds whose health only a controller or a pod that does not run here could report.
const UNREPORTED: [&str; 3] = [
    "apiregistration.k8s.io_APIService",
    "autoscaling_HorizontalPodAutoscaler",
    "policy_PodDisruptionBudget",
];
const HEALTHY: &str = r#"return { status = "Healthy", message = "Taken for healthy" }"#;

/// Argo CD looks at a CRD once, perhaps before it is established, and then not until it polls.
const CRD_HEALTH: &str = r#"
for _, condition in ipairs((obj.status or {}).conditions or {}) do
  if condition.type == "NamesAccepted" and condition.status == "False" then
    return { status = "Degraded", message = condition.message }
  end
end
return { status = "Healthy" }"#;

/// The keys of argocd-cmd-params-cm that decide what is synced, each with its variable.
#[rustfmt::skip]
const PARAMS: [(&str, &str); 12] = [
    ("application.namespaces", "APPLICATION_NAMESPACES"),
    ("applicationsetcontroller.enable.new.git.file.globbing", "APPLICATIONSET_CONTROLLER_ENABLE_NEW_GIT_FILE_GLOBBING"),
    ("applicationsetcontroller.enable.policy.override", "APPLICATIONSET_CONTROLLER_ENABLE_POLICY_OVERRIDE"),
    ("applicationsetcontroller.enable.progressive.syncs", "APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_SYNCS"),
    ("applicationsetcontroller.global.preserved.annotations", "APPLICATIONSET_CONTROLLER_GLOBAL_PRESERVED_ANNOTATIONS"),
    ("applicationsetcontroller.global.preserved.labels", "APPLICATIONSET_CONTROLLER_GLOBAL_PRESERVED_LABELS"),
    ("applicationsetcontroller.namespaces", "APPLICATIONSET_CONTROLLER_NAMESPACES"),
    ("applicationsetcontroller.policy", "APPLICATIONSET_CONTROLLER_POLICY"),
    ("controller.diff.server.side", "APPLICATION_CONTROLLER_SERVER_SIDE_DIFF"),
    ("reposerver.allow.oob.symlinks", "REPO_SERVER_ALLOW_OUT_OF_BOUNDS_SYMLINKS"),
    ("reposerver.include.hidden.directories", "REPO_SERVER_INCLUDE_HIDDEN_DIRECTORIES"),
    ("reposerver.max.combined.directory.manifests.size", "REPO_SERVER_MAX_COMBINED_DIRECTORY_MANIFESTS_SIZE"),
];

/// The variables of Argo CD's processes.
pub fn variables(script: &Script) -> Vec<(String, String)> {
    // The pause between waves lets what exists show that it has changed. From nothing, none can.
    let delay = (script.acts.len() == 1).then_some(("SYNC_WAVE_DELAY", "0"));
    let own = [
        // The verdict reads each object's health.
        ("APPLICATION_CONTROLLER_PERSIST_RESOURCE_HEALTH", "true"),
        ("REPO_ERROR_GRACE_PERIOD_SECONDS", "0"),
        // No provider is in reach.
        ("APPLICATIONSET_CONTROLLER_ENABLE_SCM_PROVIDERS", "false"),
    ];
    let set =
        (PARAMS.iter()).filter_map(|(key, name)| Some((*name, script.params.get(*key)?.as_str())));
    let named = |(name, value): (&str, &str)| (format!("ARGOCD_{name}"), value.into());
    set.chain(own).chain(delay).map(named).collect()
}

/// What Argo CD is shown.
pub struct View {
    namespace: String,
    rehearsed: BTreeSet<String>,
    /// As `group_Kind`.
    healthy: Vec<String>,
    has_conversions: bool,
    /// The `config` that leads to each address's stand-in.
    configs: BTreeMap<String, String>,
}

impl View {
    pub fn new(script: &Script, configs: BTreeMap<String, String>) -> View {
        // A set that cannot generate is Degraded, and would end its parent's sync.
        let sets = (!script.unseen_sets.is_empty()).then_some("argoproj.io_ApplicationSet");
        let built_in = UNREPORTED.into_iter().chain(sets).map(String::from);
        View {
            namespace: script.namespace.clone(),
            rehearsed: script.rehearsed.clone(),
            healthy: built_in.chain(script.custom_kinds.clone()).collect(),
            has_conversions: !script.converted.is_empty(),
            configs,
        }
    }

    pub fn edit(&self, plural: &str, object: &mut Value) {
        let name = qualified_name(&self.namespace, object);
        let labels = &object["metadata"]["labels"];
        let secret_type = text(&labels["argocd.argoproj.io/secret-type"]).to_owned();
        match (plural, &*secret_type) {
            ("applications", _) if !self.rehearsed.contains(&name) => {
                let annotations = &mut object["metadata"]["annotations"];
                annotations["argocd.argoproj.io/skip-reconcile"] = "true".into();
            }
            // The answer must not depend on the hour.
            ("appprojects", _) => drop(entries(object, "spec").remove("syncWindows")),
            ("configmaps", _) if name == "argocd-cm" => self.settings(entries(object, "data")),
            ("secrets", "cluster") => {
                let server = decoded(&object["data"]["server"]);
                let config = self.configs.get(server.trim_end_matches('/'));
                let config = encoded(config.map_or("{}", String::as_str));
                let data = entries(object, "data");
                data.insert("config".into(), config.into());
                data.remove("shard");
            }
            // Nothing here asks for a login, or is behind a proxy.
            ("secrets", "repository" | "repo-creds") => {
                const KEPT: [&str; 5] = ["enableOCI", "name", "project", "type", "url"];
                entries(object, "data").retain(|key, _| KEPT.contains(&key.as_str()));
            }
            _ => {}
        }
    }

    fn settings(&self, data: &mut Map<String, Value>) {
        for kind in &self.healthy {
            let key = format!("resource.customizations.health.{kind}");
            data.insert(key, HEALTHY.into());
        }
        let crds = "resource.customizations.health.apiextensions.k8s.io_CustomResourceDefinition";
        data.insert(crds.into(), CRD_HEALTH.into());
        if self.has_conversions {
            ignore_conversions(data);
        }
        for (key, value) in data.iter_mut() {
            if key.starts_with("kustomize.path.") {
                *value = "kustomize".into();
            } else if key.starts_with("kustomize.buildOptions") {
                // As in `check --render`, no program of the repository's runs.
                let is_safe = |it: &&str| !it.contains("-exec") && !it.contains("-plugins");
                let options = text(value).split_whitespace().filter(is_safe);
                *value = Vec::from_iter(options).join(" ").into();
            }
        }
        // Whoever reaches a kept lab's web page must have its own password.
        data.retain(|key, _| !["dex.config", "oidc.config", "url"].contains(&key.as_str()));
        data.insert("users.anonymous.enabled".into(), "false".into());
        data.insert("admin.enabled".into(), "true".into());
    }
}

/// Conversion webhooks are taken off the CRDs, which Argo CD is not to undo.
fn ignore_conversions(data: &mut Map<String, Value>) {
    const KEY: &str =
        "resource.customizations.ignoreDifferences.apiextensions.k8s.io_CustomResourceDefinition";
    let own = argosmith_yaml::read(data.get(KEY).map_or("", text)).unwrap_or_default();
    let mut ignored = own.into_iter().next().unwrap_or_default();
    let pointers = ignored.entry("jsonPointers").items_mut();
    pointers.push("/spec/conversion".into());
    data.insert(KEY.into(), ignored.to_string().into());
}

fn entries<'a>(object: &'a mut Value, key: &str) -> &'a mut Map<String, Value> {
    let part = &mut object[key];
    if !part.is_object() {
        *part = json!({});
    }
    part.as_object_mut().expect("it has just been made a map")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(plural: &str, mut object: Value) -> Value {
        let script = Script {
            namespace: "argocd".into(),
            custom_kinds: ["keda.sh_ScaledObject".into()].into(),
            converted: ["scaledobjects.keda.sh".into()].into(),
            ..Script::default()
        };
        let configs = [("https://prod.example".into(), "stand-in".into())];
        object["metadata"]["namespace"] = "argocd".into();
        View::new(&script, configs.into()).edit(plural, &mut object);
        object
    }

    #[test]
    fn no_cluster_keeps_its_own_way_to_sign_in() {
        for (server, config) in [("https://prod.example/", "stand-in"), ("https://x", "{}")] {
            let labels = json!({"argocd.argoproj.io/secret-type": "cluster"});
            let data = json!({"server": encoded(server), "config": encoded("execProviderConfig")});
            let secret = json!({"metadata": {"name": "c", "labels": labels}, "data": data});
            assert_eq!(decoded(&shown("secrets", secret)["data"]["config"]), config);
        }
    }

    #[test]
    fn the_settings_let_nobody_in_and_run_no_plugin() {
        let ignored = "resource.customizations.ignoreDifferences.\
                       apiextensions.k8s.io_CustomResourceDefinition";
        let data = json!({
            "users.anonymous.enabled": "true",
            "kustomize.buildOptions": "--enable-alpha-plugins --enable-helm --enable-exec",
            ignored: "jsonPointers: [/spec/names]",
        });
        let settings = json!({"metadata": {"name": "argocd-cm"}, "data": data});
        let data = &shown("configmaps", settings)["data"];
        assert_eq!(data["users.anonymous.enabled"], "false");
        assert_eq!(data["kustomize.buildOptions"], "--enable-helm");
        assert_eq!(
            data["resource.customizations.health.keda.sh_ScaledObject"],
            HEALTHY
        );
        assert!(text(&data[ignored]).contains(r#"["/spec/names","/spec/conversion"]"#));
    }
}
