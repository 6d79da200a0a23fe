//! The objects that an Application gains and loses, and the other files that it reads.

use std::collections::BTreeMap;
use std::sync::Arc;

use argosmith_argocd::hook::is_hook;
use argosmith_argocd::object::ObjectKey;
use argosmith_argocd::{Cluster, File};
use argosmith_model::Value;

use super::apps::stays_put;
use super::change::{Change, Subject};
use super::comparer::{Comparer, Placed, aligned};
use super::diff::Difference;
use super::kinds::{holds_secret, is_replaceable, is_untracked};
use super::object_change::{Action, AppObjects, ObjectChange};
use super::verdict::*;
use crate::state::App;

impl<'a> Comparer<'a> {
    /// Compares the objects of an app that stays in its place. Reports those that have a verdict,
    /// and returns the other differences.
    pub(super) fn objects(&mut self, placed: Placed<'a>, new: &'a App, subject: &Subject) -> Rest {
        let (old, mut rest) = (placed.app, Rest::default());
        // Once a tool renders them, or they come from elsewhere, objects are unknown and not gone.
        let now_unseen = new.inputs.unseen.len() > old.inputs.unseen.len()
            && changed_files(&old.inputs.manifests, &new.inputs.manifests)
                .iter()
                .any(Difference::is_removal);
        let content = |app: &'a App| (&app.inputs.manifests, &app.inputs.rendered);
        if content(old) == content(new) && old.namespace() == new.namespace() || now_unseen {
            return rest;
        }
        // A move to another namespace has one verdict for all that it leaves behind.
        let is_moving = old.namespace() != new.namespace() && !stays_put(old, new);
        self.shedding.extend((!is_moving).then_some(placed));
        let mut changes = Vec::new();
        let mut pairs = Vec::from_iter(aligned(old.objects(), new.objects()));
        pairs.retain(|(key, ..)| !key.is_argo_cd());
        let is_synced = pairs.iter().any(|(_, before, after)| before != after);
        for (key, before, after) in pairs {
            let verdicts = self.changes.len();
            // A sync prunes the object, and only then runs the hook that has taken its name.
            let after = after.filter(|it| !is_hook(it) || before.is_none_or(is_hook));
            let change = match (before, after) {
                (Some(before), Some(after)) if is_synced => {
                    self.updated(new, subject, key, before, after)
                }
                (Some(before), None) => Some(self.dropped(old, new, key, before, is_moving)),
                (None, Some(_)) => Some(ObjectChange::new(key, Action::Create)),
                _ => None,
            };
            let Some(change) = change else { continue };
            if self.changes.len() == verdicts && !is_moving {
                rest.add(&change);
            }
            changes.push(change);
        }
        self.list(old, subject.clone(), changes);
        rest
    }

    /// What becomes of an object that leaves an app which stays.
    fn dropped(
        &mut self,
        old: &'a App,
        new: &'a App,
        key: &'a ObjectKey,
        object: &'a Value,
        is_explained: bool,
    ) -> ObjectChange {
        // Argo CD does not prune a hook.
        let is_pruned = new.prunes(object) && !is_hook(object);
        let heir = (self.remains.owner(&old.cluster, key)).filter(|heir| heir.name != new.name);
        let change = |verdict, summary| Some(Change::new(verdict, Subject::of(old), summary));
        let (action, verdict) = match heir {
            Some(_) if is_untracked(object) => (Action::Move, None),
            None if is_pruned && is_untracked(object) => {
                let lost = self.goes_with(old, key, object).into_iter();
                let verdict = change(DEFINITION_DROPPED, format!("{key} is dropped"));
                let details = lost.map(|line| format!("pruning it {line}"));
                (Action::Leave, verdict.map(|it| it.with(details)))
            }
            // A cluster's Secret has verdicts of its own.
            Some(heir) if is_pruned && Cluster::from_secret(object).is_none() => (
                Action::Move,
                change(OBJECTS_HANDED_OVER, format!("{key} moves to {}", heir.name)),
            ),
            Some(_) => (Action::Move, None),
            None if is_pruned => {
                self.lost.push((old, key, object));
                let verdict = (!is_replaceable(object)).then(|| {
                    let details = [successor(old, new, key), vain_policy(object)];
                    let details = self
                        .goes_with(old, key, object)
                        .into_iter()
                        .chain(details.into_iter().flatten());
                    Change::new(
                        OBJECTS_DELETED,
                        Subject::of(old),
                        format!("{key} is deleted"),
                    )
                    .with(details)
                });
                (Action::Delete, verdict)
            }
            None if is_replaceable(object) || is_hook(object) => (Action::Leave, None),
            None => (
                Action::Leave,
                change(LEFT_RUNNING, format!("{key} leaves Git")),
            ),
        };
        self.changes.extend(verdict.filter(|_| !is_explained));
        ObjectChange::new(key, action)
    }

    /// Notes what becomes of each object of an Application that goes.
    pub(super) fn objects_leave(&mut self, app: &'a App, is_deleted: bool) {
        let mut changes = Vec::new();
        for (key, object) in app.objects().iter().filter(|(key, _)| !key.is_argo_cd()) {
            let action = match self.remains.owner(&app.cluster, key) {
                _ if !is_deleted || !app.cascades_to(object) => Action::Leave,
                Some(_) => Action::Move,
                None => Action::Delete,
            };
            self.lost
                .extend((action == Action::Delete).then_some((app, key, object)));
            changes.push(ObjectChange::new(key, action));
        }
        self.list(app, Subject::of(app), changes);
    }

    /// Notes the objects of a new Application.
    pub(super) fn objects_arrive(&mut self, app: &'a App) {
        let keys = app.objects().keys().filter(|key| !key.is_argo_cd());
        let changes = keys.map(|key| ObjectChange::new(key, Action::Create));
        self.list(app, Subject::of(app), changes.collect());
    }

    fn list(&mut self, app: &App, subject: Subject, mut changes: Vec<ObjectChange>) {
        changes.sort_by_key(|it| (it.action, !it.restarts, it.fields.is_empty()));
        self.listed
            .extend((!changes.is_empty()).then(|| AppObjects {
                subject,
                argocd: app.instance.name.to_string(),
                application: app.name.clone(),
                changes,
            }));
    }
}

/// The changes to an app's objects that have no verdict of their own.
#[derive(Default)]
pub(super) struct Rest {
    /// Each difference, named with its object.
    pub fields: Vec<Difference>,
    /// A line for each workload that restarts.
    pub restarts: Vec<String>,
    /// A line for each image that changes.
    pub images: Vec<String>,
    /// Whether some object differs in nothing that is worth a line.
    pub has_noise: bool,
}

impl Rest {
    fn add(&mut self, change: &ObjectChange) {
        let key = &change.key;
        let whole = |existed, exists| Difference::opaque(key.to_string(), existed, exists);
        let named = |field: &Difference| Difference {
            name: format!("{key} {}", field.name),
            ..field.clone()
        };
        match change.action {
            Action::Create => self.fields.push(whole(false, true)),
            Action::Delete | Action::Leave | Action::Move => self.fields.push(whole(true, false)),
            _ if change.fields.is_empty() => self.has_noise = true,
            _ if holds_secret(key) => self.fields.push(whole(true, true)),
            _ => self.fields.extend(change.fields.iter().map(named)),
        }
        self.restarts
            .extend(change.restarts.then(|| format!("restarts {key}")));
        for line in change.images.iter().map(Difference::to_string) {
            if !self.images.contains(&line) {
                self.images.push(line);
            }
        }
    }
}

/// The object that seems to be `key` under a new name: the only one of its kind that comes, as it is
/// the only one that goes.
fn successor(old: &App, new: &App, key: &ObjectKey) -> Option<String> {
    let only_in = |one: &App, other: &App| {
        let alike = one
            .objects()
            .keys()
            .filter(|it| (&it.kind, &it.group) == (&key.kind, &key.group));
        Vec::from_iter(
            alike
                .filter(|it| !other.objects().contains_key(it))
                .cloned(),
        )
    };
    match (&only_in(old, new)[..], &only_in(new, old)[..]) {
        ([_], [heir]) => Some(format!("{heir} is a new object, and takes nothing over")),
        _ => None,
    }
}

fn vain_policy(object: &Value) -> Option<String> {
    (object["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep").then(|| {
        "helm.sh/resource-policy keeps it when its Application is deleted, and not when it is pruned".into()
    })
}

/// The files that differ, by path alone.
pub(super) fn changed_files(old: &[Arc<File>], new: &[Arc<File>]) -> Vec<Difference> {
    fn by_path(files: &[Arc<File>]) -> BTreeMap<&str, &File> {
        files.iter().map(|file| (&*file.name, &**file)).collect()
    }
    aligned(&by_path(old), &by_path(new))
        .filter(|(_, old, new)| old != new)
        .map(|(path, old, new)| Difference::opaque(path.to_string(), old.is_some(), new.is_some()))
        .collect()
}
