//! Changes to ApplicationSets. A set's Applications speak for it, unless they cannot be seen.

use std::collections::HashSet;

use argosmith_argocd::object::has_finalizer;
use argosmith_argocd::{Via, sources};
use argosmith_model::Value;

use super::change::{Change, Subject};
use super::comparer::{Comparer, Placed, aligned};
use super::diff::{Difference, differences};
use super::fate::Versions;
use super::objects::changed_files;
use super::typed;
use super::verdict::*;
use crate::state::SetState;

impl<'a> Comparer<'a> {
    pub(super) fn sets(&mut self, versions: Versions<'a>) {
        let Versions {
            old: before,
            new: after,
        } = versions;
        for (name, old, new) in aligned(&before.sets, &after.sets) {
            let subject = Subject::new("set", name, &after.name);
            let Some(unseen) = new
                .into_iter()
                .chain(old)
                .find_map(|set| set.unseen.as_ref())
            else {
                if let (Some(old), Some(new)) = (old, new) {
                    let fields = differences(typed::OBJECT, &policy(old), &policy(new));
                    self.changes
                        .extend(Change::of_fields(UPDATED, subject, fields));
                }
                continue;
            };
            let change = match (old, new) {
                (Some(old), Some(new)) => unseen_change(subject, old, new),
                (Some(old), None) if after.may_hide(before, &old.via) => None,
                (Some(old), None) => {
                    let deletes = versions.deletes(&Via::Set(name.as_str().into()), &Value::NULL);
                    let verdict = if deletes && cascades(old) {
                        SET_REMOVED
                    } else {
                        LEFT_RUNNING
                    };
                    Some(Change::new(verdict, subject, "removed"))
                }
                (None, Some(new)) if before.may_hide(after, &new.via) => None,
                (None, _) => Some(Change::new(SET_UNKNOWN, subject, "added")),
            };
            let Some(change) = change else { continue };
            if [SET_REMOVED, SET_MAY_DELETE].contains(&change.verdict) {
                let unseen = old
                    .filter(|old| cascades(old))
                    .and_then(|old| old.unseen.as_ref());
                let stand_ins = unseen.into_iter().flat_map(|unseen| &unseen.stand_ins);
                self.leaving
                    .extend(stand_ins.map(|app| Placed { versions, app }));
            }
            let blind = format!("cannot see its Applications: {}", unseen.cause);
            self.changes.push(change.with([blind]));
        }
    }
}

/// Whether the set's Applications take what they run with them.
fn cascades(set: &SetState) -> bool {
    set.object["spec"]["syncPolicy"]["preserveResourcesOnDeletion"] != true
        || has_finalizer(set.template())
}

/// The change to a set, or to what it reads, where one version or both cannot be expanded.
fn unseen_change(subject: Subject, old: &SetState, new: &SetState) -> Option<Change> {
    let mut fields = differences(typed::OBJECT, &old.object, &new.object);
    let mut may_delete = identity(old) != identity(new)
        || !only_grows(
            &old.object["spec"]["generators"],
            &new.object["spec"]["generators"],
        );
    for ((kind, name), before, after) in aligned(&old.selected, &new.selected) {
        if before != after {
            may_delete |= before.is_some();
            let name = format!("{kind} {name}");
            fields.push(Difference::opaque(name, before.is_some(), after.is_some()));
        }
    }
    if let (Some(old), Some(new)) = (&old.unseen, &new.unseen) {
        let files = changed_files(&old.files, &new.files);
        may_delete |= files.iter().any(Difference::is_removal);
        fields.extend(files);
    }
    let verdict = if may_delete {
        SET_MAY_DELETE
    } else {
        SET_UNKNOWN
    };
    Change::of_fields(verdict, subject, fields)
}

/// The parts of a template that decide what its Applications are called and where they deploy.
fn identity(set: &SetState) -> Vec<&Value> {
    let (spec, template) = (&set.object["spec"], set.template());
    let mut parts = vec![
        &spec["goTemplate"],
        &spec["templatePatch"],
        &template["metadata"]["name"],
        &template["spec"]["destination"],
    ];
    for source in sources(template) {
        parts.extend([
            &source["chart"],
            &source["path"],
            &source["helm"]["releaseName"],
        ]);
    }
    parts
}

/// Whether the generators `new` give all that `old` gave.
fn only_grows(old: &Value, new: &Value) -> bool {
    if old.is_list() {
        let mut pairs = old.items().iter().zip(new.items());
        return old.items().len() <= new.items().len()
            && pairs.all(|(old, new)| only_grows(old, new));
    }
    if !old.is_map() || !new.is_map() {
        return old == new;
    }
    old.entries().iter().chain(new.entries()).all(|(key, _)| {
        let (old, new) = (&old[key.as_str()], &new[key.as_str()]);
        match key.as_str() {
            "requeueAfterSeconds" => true,
            "elements" => {
                let kept: HashSet<String> = new.items().iter().map(Value::to_string).collect();
                old.items()
                    .iter()
                    .all(|element| kept.contains(&element.to_string()))
            }
            "generators" | "list" | "matrix" | "git" | "pullRequest" | "scmProvider" | "plugin" => {
                only_grows(old, new)
            }
            _ => old == new,
        }
    })
}

/// A set without the parts that show as changes to its Applications.
fn policy(set: &SetState) -> Value {
    let mut object = set.object.clone();
    for key in [
        "generators",
        "template",
        "templatePatch",
        "goTemplate",
        "goTemplateOptions",
    ] {
        object.entry("spec").remove(key);
    }
    object
}
