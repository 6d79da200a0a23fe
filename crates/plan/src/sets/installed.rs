//! The settings that each Argo CD is installed with, after patches.

use std::collections::BTreeMap;

use argosmith_model::{Str, Value};

use crate::{Content, Plan};

/// The ConfigMaps that decide how Argo CD treats Applications and sets.
#[derive(Default)]
pub struct Installed {
    /// The data of argocd-cm.
    pub settings: Value,
    /// The data of argocd-cmd-params-cm.
    pub params: Value,
}

/// The chart's values have the last word, since a patch changes only them.
pub(super) fn of(plan: &Plan) -> BTreeMap<Str, Installed> {
    let mut all: BTreeMap<Str, Installed> = BTreeMap::new();
    for file in &plan.outputs {
        let (Some((instance, path)), Content::Yaml(documents)) =
            (file.path.split_once('/'), &file.content)
        else {
            continue;
        };
        for document in documents.iter().filter(|_| path.starts_with("install/")) {
            let Installed { settings, params } = all.entry(instance.into()).or_default();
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
    all
}
