//! What comes of sending a changed object (`applyObject` in `gitops-engine/pkg/sync`).

use argosmith_argocd::hook::is_hook;
use argosmith_argocd::object::{ObjectKey, is_built_in_group, own_option};
use argosmith_kube::{Answer, Update};
use argosmith_model::Value;

use super::change::{Change, Impact, Subject};
use super::comparer::Comparer;
use super::kinds::{has_state, is_load_balancer, is_replaceable};
use super::object_change::{Action, ObjectChange};
use super::verdict::*;
use crate::state::App;

const RBAC: &str = "rbac.authorization.k8s.io";

impl<'a> Comparer<'a> {
    /// What a sync of `app` does to an object that both versions have, if anything.
    pub(super) fn updated(
        &mut self,
        app: &'a App,
        subject: &Subject,
        key: &'a ObjectKey,
        old: &'a Value,
        new: &'a Value,
    ) -> Option<ObjectChange> {
        // The live object's annotations count too, and only an object can ask for `Force`.
        let asks = |option| ([old, new].iter()).any(|it| own_option(option, it) == Some("true"));
        let has = |option| app.option(option, &Value::NULL) == Some("true");
        let (is_replaced, is_forced) = (has("Replace") || asks("Replace"), asks("Force"));
        let is_server_side = app.option("ServerSideApply", new) == Some("true") && !is_replaced;
        // These two are updated in place, since all that is in them would go.
        let is_spared = matches!(key.kind.as_str(), "CustomResourceDefinition" | "Namespace");
        let is_always_recreated = is_replaced && is_forced && !is_spared && !is_hook(new);
        if old == new && (!is_always_recreated || has("ApplyOutOfSyncOnly")) {
            return None;
        }
        let mut change = ObjectChange::between(key, old, new);
        // A hook is deleted before it runs again.
        if is_hook(old) {
            return Some(change);
        }
        let answer = match is_always_recreated || !is_forced && self.least == Impact::Destruction {
            true => Answer::default(),
            false => self.answer(app, key, (old, new), (is_replaced, is_server_side)),
        };
        change.is_unchecked = answer.is_incomplete;
        // `kubectl apply --force` deletes what it cannot change, and so does `kubectl auth reconcile`.
        let is_rebound = key.group == RBAC && !is_replaced;
        let gets_through = is_rebound || is_forced && !is_replaced && !is_server_side;
        let (verdict, summary, details) = match answer.refusals.first() {
            None if is_always_recreated => self.recreated(app, old, &mut change),
            None if is_load_balancer(old) && !is_load_balancer(new) => (
                Some(BALANCER_RELEASED),
                format!("{key} loses its load balancer"),
                Vec::new(),
            ),
            None => {
                self.edited.push((app, key, old));
                return Some(change);
            }
            Some(_) if gets_through => {
                let (verdict, summary, details) = self.recreated(app, old, &mut change);
                let verdict = verdict.or(is_rebound.then_some(RECREATED));
                let caveat = (is_rebound && is_server_side)
                    .then(|| "from Argo CD 3.4.5 on, server-side apply is refused instead".into());
                (
                    verdict,
                    summary,
                    [answer.refusals, details, Vec::from_iter(caveat)].concat(),
                )
            }
            Some(first) => {
                (change.action, change.restarts) = (Action::Refuse, false);
                let verdict = match key.kind.as_str() {
                    "CustomResourceDefinition" => DEFINITION_REFUSED,
                    "PersistentVolume" | "PersistentVolumeClaim" | "StatefulSet" => VOLUME_REFUSED,
                    "Cluster" if key.group == "postgresql.cnpg.io" => VOLUME_REFUSED,
                    _ => CHANGE_REFUSED,
                };
                (
                    Some(verdict),
                    format!("{key}: {first}"),
                    answer.refusals[1..].to_vec(),
                )
            }
        };
        if let Some(verdict) = verdict {
            let fields = change.fields.iter().map(ToString::to_string);
            let mut told = Change::new(verdict, subject.clone(), summary)
                .with(details)
                .with(fields);
            told.fields = change.fields.clone();
            self.changes.push(told);
        }
        Some(change)
    }

    /// The verdict, if it is worth one, the summary and the details of deleting and creating an object.
    fn recreated(
        &self,
        app: &'a App,
        old: &Value,
        change: &mut ObjectChange,
    ) -> (Option<&'static Verdict>, String, Vec<String>) {
        change.action = Action::Replace;
        let key = &change.key;
        let summary = format!("{key} is deleted and created again");
        match has_state(old) {
            true => (Some(DATA_RECREATED), summary, self.goes_with(app, key, old)),
            // That is what `Force` is for, and all that a Secret holds comes from Git.
            false if is_replaceable(old) && key.kind != "Service" || key.kind == "Secret" => {
                (None, summary, Vec::new())
            }
            false => (Some(RECREATED), summary, Vec::new()),
        }
    }

    fn answer(
        &self,
        app: &'a App,
        key: &ObjectKey,
        (old, new): (&Value, &Value),
        (is_replaced, is_server_side): (bool, bool),
    ) -> Answer {
        let (old, new) = (as_sent(app, key, old), as_sent(app, key, new));
        let is_custom = !is_built_in_group(&key.group);
        if old == new || is_custom && !differ_beyond_metadata(&old, &new) {
            return Answer::default();
        }
        let class = old["spec"]["storageClassName"].text();
        let definition = match key.kind.as_str() {
            _ if is_custom => self.find(app, CRD, &key.group, |it| defines(it, key)),
            "PersistentVolumeClaim" => self.find(app, "StorageClass", "StorageClass", |it| {
                it["metadata"]["name"] == class
            }),
            _ => None,
        };
        let update = Update {
            old: &old,
            new: &new,
            definition: definition.as_ref(),
            is_replaced,
            is_server_side,
        };
        update.answer()
    }

    /// An object of `kind` that the cluster of `app` will have, and whose text has `word`.
    fn find(
        &self,
        app: &App,
        kind: &str,
        word: &str,
        is_it: impl Fn(&Value) -> bool,
    ) -> Option<Value> {
        let existing = (self.existing)(app);
        let held = self
            .remains
            .on(&app.cluster)
            .iter()
            .flat_map(|it| it.objects_mentioning(word));
        held.chain(&existing)
            .find(|it| it["kind"] == kind && is_it(it))
            .cloned()
    }
}

pub(super) const CRD: &str = "CustomResourceDefinition";

/// Whether `definition` is the CRD of that object's kind.
pub(super) fn defines(definition: &Value, key: &ObjectKey) -> bool {
    let spec = &definition["spec"];
    spec["group"] == key.group.as_str() && spec["names"]["kind"] == key.kind.as_str()
}

pub(super) fn differ_beyond_metadata(old: &Value, new: &Value) -> bool {
    let mut keys = old
        .entries()
        .iter()
        .chain(new.entries())
        .map(|(key, _)| key.as_str());
    keys.any(|key| key != "metadata" && old[key] != new[key])
}

/// `object` without the fields for which a sync sends what the cluster has (`normalizeTargetResources`).
fn as_sent(app: &App, key: &ObjectKey, object: &Value) -> Value {
    let mut object = object.clone();
    if app.option("RespectIgnoreDifferences", &Value::NULL) != Some("true") {
        return object;
    }
    for ignored in app.object["spec"]["ignoreDifferences"].items() {
        let fits = |field: &str, own: &str| ignored[field].text() == own || ignored[field] == "*";
        let is_open = |field: &str, own: &str| ignored[field].text().is_empty() || fits(field, own);
        if !(fits("group", &key.group)
            && fits("kind", &key.kind)
            && is_open("name", &key.name)
            && is_open("namespace", &key.namespace))
        {
            continue;
        }
        for pointer in ignored["jsonPointers"].items() {
            let steps = pointer.text().split('/').skip(1);
            remove(
                &mut object,
                &Vec::from_iter(steps.map(|it| it.replace("~1", "/"))),
            );
        }
        // Of jq, only a plain path is understood. Anything else names no field here.
        for path in ignored["jqPathExpressions"].items() {
            let path = path.text().replace('?', "").replace("[]", ".*");
            remove(
                &mut object,
                &Vec::from_iter(path.split('.').skip(1).map(String::from)),
            );
        }
    }
    object
}

/// Takes out what `steps` lead to, where `*` is each item of a list.
fn remove(value: &mut Value, steps: &[String]) {
    match steps {
        [] => *value = Value::NULL,
        [step, rest @ ..] if value.is_list() => {
            let items = value.items_mut().iter_mut().enumerate();
            let chosen = items.filter(|(at, _)| step == "*" || *step == at.to_string());
            chosen.for_each(|(_, item)| remove(item, rest));
        }
        [step, rest @ ..] if value.get(step).is_some() => remove(value.entry(step), rest),
        _ => {}
    }
}
