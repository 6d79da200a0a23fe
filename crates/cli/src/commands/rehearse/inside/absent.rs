//! Plays all that is absent: installers, operators, nodes, and the Applications that are left out.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use argosmith_lab::{Cluster, items, play, text};
use serde_json::{Value, json};

use super::super::script::{Act, Key, domain};
use super::{Plane, is_deleted, write_settings};

const ARC: &str = "actions.github.com";
const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

#[derive(Default)]
pub struct Absent {
    /// The last act's root.
    bootstrap: String,
    /// The last act's objects, each with its cluster.
    given: Vec<(String, Value)>,
    /// Those that still wait for their namespace or their CRD.
    pending: Vec<(String, Value)>,
    /// The generation at which each cluster's CRDs had no conversion webhook.
    unconverted: HashMap<(String, String), Value>,
}

impl Absent {
    /// Does what a merge does, and what people and Terraform do around it.
    pub fn begin(&mut self, plane: &Plane<'_>, act: &Act) -> Result<()> {
        let is_first = self.bootstrap.is_empty();
        if !is_first && !act.is_self_managed {
            write_settings(plane.own().api(), &plane.script.namespace, act)?;
        }
        let identity = |(cluster, it): &(String, Value)| (cluster.clone(), key(it));
        let wanted = BTreeMap::from_iter(act.given.iter().map(|it| (identity(it), &it.1)));
        for old in self.given.iter().filter(|it| it.1["kind"] == "Secret") {
            let (api, new) = (plane.api(&old.0), wanted.get(&identity(old)).copied());
            if new != Some(&old.1)
                && let Some((api, (path, _))) = api.zip(plane.get(&old.0, &key(&old.1))?)
            {
                api.send(if new.is_some() { "PUT" } else { "DELETE" }, &path, new)?;
            }
        }
        (self.given, self.pending) = (act.given.clone(), act.given.clone());
        self.give(plane);
        plane.push(act)?;
        if self.bootstrap != act.bootstrap {
            let applied = plane.own().apply(&act.bootstrap);
            applied.context("cannot apply bootstrap.yaml")?;
            self.bootstrap = act.bootstrap.clone();
        }
        Ok(())
    }

    fn give(&mut self, plane: &Plane<'_>) {
        self.pending.retain(|(cluster, object)| {
            let (key, api) = (key(object), plane.api(cluster));
            let created = api.map(|api| {
                let collection = api.collection(&key.group, &key.kind, &key.namespace);
                collection.map_or(Ok(false), |it| api.create(&it, object))
            });
            // What the config only describes may be no valid object, and is then done without.
            matches!(created, Some(Ok(false)))
        });
    }

    /// One round.
    pub fn play(
        &mut self,
        plane: &Plane<'_>,
        applications: &BTreeMap<String, Value>,
    ) -> Result<()> {
        self.give(plane);
        for cluster in &plane.clusters {
            let api = cluster.api();
            play::workloads(api, &|_| true);
            play::infrastructure(api);
            play::aggregated_apis(api);
            if has_operator(plane, cluster.name(), ARC)? {
                play::arc(api, &mut Vec::new());
            }
            self.convert(plane, cluster);
        }
        let is_left_out = |(name, _): &(&String, _)| !plane.script.rehearsed.contains(*name);
        for (_, application) in applications.iter().filter(is_left_out) {
            let patch = match (is_deleted(application), &application["status"]["sync"]) {
                (true, _) => json!({"metadata": {"finalizers": null}}),
                (_, sync) if sync["status"] == "Synced" => continue,
                _ => {
                    json!({"status": {"sync": {"status": "Synced"}, "health": {"status": "Healthy"}}})
                }
            };
            plane.patch("applications", application, &patch);
        }
        Ok(())
    }

    /// No conversion webhook would answer, so the API server is left to change only `apiVersion`.
    fn convert(&mut self, plane: &Plane<'_>, cluster: &Cluster) {
        let (converted, api) = (&plane.script.converted, cluster.api());
        if converted.is_empty() {
            return;
        }
        let patch = json!({"spec": {"conversion": {"strategy": "None", "webhook": null}}});
        for crd in api.metadata(CRDS) {
            let name = text(&crd["metadata"]["name"]);
            let id = (cluster.name().into(), text(&crd["metadata"]["uid"]).into());
            if converted.contains(name)
                && self.unconverted.get(&id) != Some(&crd["metadata"]["generation"])
                && let Ok(Some(mut now)) =
                    api.send("PATCH", &format!("{CRDS}/{name}"), Some(&patch))
            {
                (self.unconverted).insert(id, now["metadata"]["generation"].take());
            }
        }
    }
}

fn key(object: &Value) -> Key {
    let group = text(&object["apiVersion"]).split_once('/');
    Key {
        kind: text(&object["kind"]).into(),
        group: group.map_or("", |(group, _)| group).into(),
        ..Key::of(&object["metadata"])
    }
}

/// Whether the operator of an API group or a finalizer would run on the cluster now.
fn has_operator(plane: &Plane<'_>, cluster: &str, name: &str) -> Result<bool> {
    let operators = plane.script.operators.iter();
    for operator in operators.filter(|it| it.cluster == cluster && it.domain == domain(name)) {
        let Some(workload) = &operator.workload else {
            return Ok(true);
        };
        if (plane.get(cluster, workload)?).is_some_and(|(_, it)| !is_deleted(&it)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether Kubernetes or Argo CD takes this finalizer off by itself.
pub fn is_looked_after(finalizer: &str) -> bool {
    matches!(finalizer, "foregroundDeletion" | "orphan")
        || finalizer.contains("argocd.argoproj.io")
        || finalizer.ends_with("apiextensions.k8s.io")
        || finalizer.starts_with("kubernetes.io/pv")
}

/// Takes from a deleted object the finalizers that an operator would. Gives those that nobody takes.
pub fn release(
    plane: &Plane<'_>,
    cluster: &str,
    (path, object): &(String, Value),
) -> Result<Vec<String>> {
    let all = items(&object["metadata"]["finalizers"]);
    let mut kept = Vec::new();
    for finalizer in all.iter().map(text) {
        // ARC takes its own only with the scale set, which is played.
        let is_played = is_looked_after(finalizer) || finalizer.contains(ARC);
        if is_played || !has_operator(plane, cluster, finalizer)? {
            kept.push(finalizer.to_owned());
        }
    }
    if let Some(api) = plane.api(cluster).filter(|_| kept.len() < all.len()) {
        let version = &object["metadata"]["resourceVersion"];
        let patch = json!({"metadata": {"resourceVersion": version, "finalizers": kept}});
        api.patch(path, &patch);
    }
    // A namespace names those of its contents: "…remaining: NAME in 1 resource instances, …".
    let conditions = items(&object["status"]["conditions"]).iter();
    let remaining = conditions
        .filter(|it| it["type"] == "NamespaceFinalizersRemaining" && it["status"] == "True")
        .filter_map(|it| text(&it["message"]).split_once(": "))
        .flat_map(|(_, list)| list.split(", ").filter_map(|it| it.split(' ').next()));
    for finalizer in remaining {
        if !has_operator(plane, cluster, finalizer)? {
            kept.push(finalizer.into());
        }
    }
    kept.retain(|it| !is_looked_after(it));
    Ok(kept)
}
