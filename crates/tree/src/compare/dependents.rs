//! What goes with an object that is deleted, and what is left without it.

use argosmith_argocd::Selector;
use argosmith_argocd::object::{ObjectKey, group};
use argosmith_argocd::references::references;
use argosmith_model::{Value, object};

use super::change::{Change, Subject};
use super::comparer::Comparer;
use super::kinds::{deletes_claims, is_load_balancer};
use super::remains::secret_made_by;
use super::updates::{CRD, defines};
use super::verdict::{IN_USE, POOL_UNGUARDED};
use crate::state::{App, Pool};

impl<'a> Comparer<'a> {
    /// What is lost with an object of `owner`, a line each.
    pub(super) fn goes_with(&self, owner: &'a App, key: &ObjectKey, object: &Value) -> Vec<String> {
        let neighbours = self.remains.on(&owner.cluster).iter();
        let line = match key.kind.as_str() {
            "Namespace" => {
                let tenants = neighbours.filter(|app| app.namespace() == key.name);
                let line = |app: &&App| {
                    format!("deletes what {} runs in namespace {}", app.name, key.name)
                };
                return tenants.map(line).collect();
            }
            CRD => {
                let (api, kind) = (
                    object["spec"]["group"].text(),
                    object["spec"]["names"]["kind"].text(),
                );
                let mut lines = vec![format!("deletes every {kind} on the cluster")];
                for app in neighbours {
                    let keys = app.objects_mentioning(api).map(|it| app.key(it));
                    let held = keys.filter(|it| defines(object, it));
                    lines.extend(held.map(|it| format!("deletes {it} of {}", app.name)));
                }
                return lines;
            }
            "PersistentVolumeClaim" => {
                "deletes its volume, unless that has the reclaim policy Retain"
            }
            "StatefulSet" if deletes_claims(object) => "deletes its claims",
            _ if is_load_balancer(object) => "deletes its load balancer, whose address is lost",
            _ => return Vec::new(),
        };
        vec![line.into()]
    }

    /// Reports each deleted object that the new version still uses, and each pool that loses a guard.
    pub(super) fn dependents(&mut self) {
        let lost = std::mem::take(&mut self.lost);
        for (owner, key, object) in &lost {
            let users = self.users(owner, key, object);
            if !users.is_empty() {
                let summary = format!("{key} goes while it is in use");
                (self.changes).push(Change::new(IN_USE, Subject::of(owner), summary).with(users));
            }
        }
        let changed = lost.into_iter().chain(std::mem::take(&mut self.edited));
        for (owner, key, policy) in
            changed.filter(|(_, key, _)| key.kind.ends_with("NetworkPolicy"))
        {
            self.unguarded(owner, key, policy);
        }
    }

    fn users(&self, owner: &'a App, key: &ObjectKey, object: &Value) -> Vec<String> {
        let (kind, name) = used_as(key, object);
        let secret = (owner.cluster.clone(), key.namespace.clone(), name.into());
        if kind == "Secret" && self.remains.provider(&secret).is_some() {
            return Vec::new();
        }
        let names_it = |user: &Value, namespace: &str| {
            let mut all = references(user, namespace).into_iter();
            all.any(|it| (it.kind, it.namespace, it.name) == (kind, &key.namespace, name))
        };
        let mut lines = Vec::new();
        for app in self.remains.on(&owner.cluster) {
            for user in app.objects_mentioning(name) {
                let user_key = app.key(user);
                if names_it(user, &user_key.namespace) {
                    lines.push(format!("{user_key} of {} uses it", app.name));
                }
            }
            if app.namespace() != key.namespace && !key.namespace.is_empty() {
                continue;
            }
            let uses = |pool: &&Pool| {
                let pod = |template: &str| object! { "kind": "Pod", "spec": &pool.values[template]["spec"] };
                kind == "Secret" && pool.secrets().contains(name)
                    || ["template", "listenerTemplate"]
                        .iter()
                        .any(|it| names_it(&pod(it), app.namespace()))
            };
            lines.extend(
                app.pool()
                    .filter(uses)
                    .map(|pool| format!("the pool {} uses it", pool.name)),
            );
        }
        lines
    }

    fn unguarded(&mut self, owner: &'a App, key: &ObjectKey, policy: &Value) {
        let neighbours = self.remains.on(&owner.cluster);
        // It may stay with other rules, or go on under another name.
        let heirs = Vec::from_iter(neighbours.iter().flat_map(|app| {
            app.objects_mentioning(&key.kind).filter(|it| {
                let other = app.key(it);
                other == *key || other.namespace == key.namespace && it["spec"] == policy["spec"]
            })
        }));
        for app in neighbours
            .iter()
            .filter(|app| app.namespace() == key.namespace)
        {
            let is_exposed = |pool: &&Pool| {
                selects(policy, app, pool) && !heirs.iter().any(|it| selects(it, app, pool))
            };
            if app.pool().filter(is_exposed).is_some() {
                let summary = format!("{key} no longer guards it");
                self.changes
                    .push(Change::new(POOL_UNGUARDED, Subject::of(app), summary));
            }
        }
    }
}

/// The kind and the name by which others refer to an object, or to the Secret that goes with it.
pub(super) fn used_as<'a>(key: &'a ObjectKey, object: &'a Value) -> (&'a str, &'a str) {
    let policy = |name: &str| object["spec"]["target"][name].text();
    match secret_made_by(key, object) {
        Some(name) if matches!(policy("creationPolicy"), "" | "Owner") => ("Secret", name),
        _ => (&key.kind, &key.name),
    }
}

/// Whether a policy in a pool's namespace selects its runners (`newEphemeralRunnerPod` in ARC).
fn selects(policy: &Value, app: &App, pool: &Pool) -> bool {
    let mut labels = object! {
        "actions-ephemeral-runner": "True",
        "actions.github.com/scale-set-name": &pool.name,
        "actions.github.com/scale-set-namespace": app.namespace(),
        "app.kubernetes.io/component": "runner",
        "app.kubernetes.io/instance": &pool.name,
        "app.kubernetes.io/name": &pool.name,
        "app.kubernetes.io/part-of": "gha-runner-scale-set",
    };
    for own in [
        &pool.values["labels"],
        &pool.values["template"]["metadata"]["labels"],
    ] {
        own.entries()
            .iter()
            .for_each(|(key, value)| labels.set(key, value));
    }
    let field = if group(policy) == "cilium.io" {
        "endpointSelector"
    } else {
        "podSelector"
    };
    Selector::new(&policy["spec"][field]).is_ok_and(|it| it.matches(&labels))
}
