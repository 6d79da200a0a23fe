//! The settings that each Argo CD is installed with, after patches.

use argosmith_argocd::Settings;
use argosmith_model::Value;

use crate::{Content, Plan};

/// The chart's values have the last word, since a patch changes only them.
pub(crate) fn finish(plan: &mut Plan) {
    let all = &mut plan.deployment.settings;
    for file in &plan.outputs {
        let (Some((instance, path)), Content::Yaml(documents)) =
            (file.path.split_once('/'), &file.content)
        else {
            continue;
        };
        for document in documents.iter().filter(|_| path.starts_with("install/")) {
            let Settings {
                settings,
                params,
                notifications,
            } = all.entry(instance.into()).or_default();
            let given = &document["notifications"];
            if path == "install/values.yaml" && given["cm"]["create"] != false {
                let entries = ["notifiers", "triggers"]
                    .iter()
                    .flat_map(|key| given[*key].entries());
                *notifications = Value::map(entries.cloned()).non_empty();
            }
            for (data, name, key) in [
                (settings, "argocd-cm", "cm"),
                (params, "argocd-cmd-params-cm", "params"),
            ] {
                if path == "install/values.yaml" {
                    *data = document["configs"][key].clone();
                } else if path == format!("install/{name}.yaml") && data.is_null() {
                    *data = document["data"].clone();
                }
            }
        }
    }
}
