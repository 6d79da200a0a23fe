//! Changes to AppProjects.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};

use argosmith_argocd::object::has_finalizer;
use argosmith_model::Value;

use super::change::{Change, Subject};
use super::comparer::{Comparer, Placed, aligned};
use super::diff::{Difference, differences};
use super::fate::Versions;
use super::typed;
use super::verdict::*;
use crate::state::App;

impl<'a> Comparer<'a> {
    pub(super) fn projects(&mut self, versions: Versions<'a>) {
        let Versions {
            old: before,
            new: after,
        } = versions;
        let members = LazyCell::new(|| by_project(after.apps.values()));
        let movers = LazyCell::new(|| {
            let stays = |app: &&'a App| Placed { versions, app }.heir().is_some();
            by_project(before.apps.values().filter(stays))
        });
        for (name, old, new) in aligned(&before.projects, &after.projects) {
            let subject = Subject::new("project", name, &after.name);
            self.changes.extend(match (old, new) {
                (Some(old), Some(new)) => Change::of_fields(
                    UPDATED,
                    subject,
                    project_differences(&old.object, &new.object),
                ),
                (Some(old), None) if after.may_hide(before, &old.via) => None,
                (Some(old), None) if !versions.deletes(&old.via, &old.object) => {
                    Some(Change::new(LEFT_RUNNING, subject, "removed from Git"))
                }
                (Some(old), None) => {
                    // Its wave comes first, so the apps cannot move until it has gone.
                    let goes_first = has_finalizer(&old.object)
                        && after.parent(&old.via).is_some_and(|parent| {
                            parent.option("PruneLast", &old.object) != Some("true")
                        });
                    let users = match members.get(name.as_str()) {
                        Some(apps) => Some((apps, "still names it")),
                        None => movers
                            .get(name.as_str())
                            .filter(|_| goes_first)
                            .map(|apps| (apps, "leaves it only in a later wave")),
                    };
                    Some(match users {
                        Some((apps, how)) => {
                            Change::new(PROJECT_IN_USE, subject, "removed while in use")
                                .with(apps.iter().map(|app| format!("{} {how}", app.name)))
                        }
                        None => Change::new(UNUSED_REMOVED, subject, "removed"),
                    })
                }
                (None, Some(new)) if before.may_hide(after, &new.via) => None,
                (None, _) => Some(Change::new(ADDED, subject, "added")),
            });
        }
    }
}

/// Destinations are told by what they permit, since their places in the list mean nothing.
fn project_differences(old: &Value, new: &Value) -> Vec<Difference> {
    let [(old, before), (new, after)] = [old, new].map(|project| {
        let mut project = project.clone();
        let list = project
            .entry("spec")
            .remove("destinations")
            .unwrap_or_default();
        let named = |item: &Value| {
            let cluster = Value::list([&item["name"], &item["server"]]);
            let cluster = Vec::from_iter(cluster.items().iter().map(Value::text)).join(" at ");
            (
                format!(
                    "destination {cluster} (namespace {})",
                    item["namespace"].text()
                ),
                (),
            )
        };
        (project, BTreeMap::from_iter(list.items().iter().map(named)))
    });
    let destinations = aligned(&before, &after)
        .filter(|(_, before, after)| before != after)
        .map(|(name, before, after)| {
            Difference::opaque(name.clone(), before.is_some(), after.is_some())
        });
    destinations
        .chain(differences(typed::OBJECT, &old, &new))
        .collect()
}

fn by_project<'a>(apps: impl Iterator<Item = &'a App>) -> HashMap<&'a str, Vec<&'a App>> {
    let mut projects = HashMap::<_, Vec<_>>::new();
    for app in apps {
        projects.entry(app.project()).or_default().push(app);
    }
    projects
}
