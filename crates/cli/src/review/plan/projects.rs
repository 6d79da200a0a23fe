//! Changes to AppProjects.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::change::{Change, Subject};
use super::compare::{Comparer, Placed, aligned};
use super::diff::differences;
use super::fate::Versions;
use super::verdict::*;
use crate::review::state::{App, has_finalizer};

impl<'a> Comparer<'a> {
    pub(super) fn projects(&mut self, versions: Versions<'a>) {
        let Versions {
            old: before,
            new: after,
        } = versions;
        let members = LazyCell::new(|| by_project(after.apps.values()));
        let movers = LazyCell::new(|| {
            let stays = |app: &&'a App| {
                Placed {
                    versions,
                    app: *app,
                }
                .heir()
                .is_some()
            };
            by_project(before.apps.values().filter(stays))
        });
        for (name, old, new) in aligned(&before.projects, &after.projects) {
            let subject = Subject::new("project", name, &after.name);
            self.changes.extend(match (old, new) {
                (Some(old), Some(new)) => {
                    Change::of_fields(UPDATED, subject, differences(&old.object, &new.object))
                }
                (Some(old), None) if after.may_hide(before, &old.owner) => None,
                (Some(old), None) if !versions.deletes(&old.owner, &old.object) => {
                    Some(Change::new(LEFT_RUNNING, subject, "removed from Git"))
                }
                (Some(old), None) => {
                    // Its wave comes first, so the apps cannot move until it has gone.
                    let goes_first = has_finalizer(&old.object)
                        && after.parent(&old.owner).is_some_and(|parent| {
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
                (None, Some(new)) if before.may_hide(after, &new.owner) => None,
                (None, _) => Some(Change::new(ADDED, subject, "added")),
            });
        }
    }
}

fn by_project<'a>(apps: impl Iterator<Item = &'a App>) -> HashMap<&'a str, Vec<&'a App>> {
    let mut projects = HashMap::<_, Vec<_>>::new();
    for app in apps {
        projects.entry(app.project()).or_default().push(app);
    }
    projects
}
