//! What a deletion needs in order to finish, and loses in the same merge.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use argosmith_argocd::object::has_finalizer;

use super::change::{Change, Subject};
use super::comparer::Comparer;
use super::fate::Fate;
use super::forbidden::{Extent, forbidden};
use super::remains::{Provider, providers};
use super::verdict::*;
use crate::state::App;

impl<'a> Comparer<'a> {
    pub(super) fn stranded(&mut self) {
        let mut found: BTreeMap<(Subject, &str), (&'static Verdict, BTreeSet<String>)> =
            BTreeMap::new();
        let mut old_versions = HashMap::new();
        let leaving = self
            .leaving
            .iter()
            .map(|placed| (placed, Extent::Everything));
        let shedding = self
            .shedding
            .iter()
            .map(|placed| (placed, Extent::Manifests));
        for (placed, extent) in leaving.chain(shedding) {
            let (app, old, new) = (placed.app, placed.versions.old, placed.versions.new);
            let mut strand = |verdict, subject, summary, what: String| {
                let (_, details) = found
                    .entry((subject, summary))
                    .or_insert((verdict, BTreeSet::new()));
                details.insert(format!(
                    "{} on {}: {what}",
                    Subject::of(app).name,
                    app.cluster
                ));
            };
            const REMOVED: &str = "removed together with what needs it";

            let (judge, lost) = forbidden(*placed, extent);
            let summary = match judge == app.project() {
                true => "narrowed while apps leave it",
                false => "forbids what its new apps leave behind",
            };
            for what in lost {
                let project = Subject::new("project", judge, &old.name);
                strand(PROJECT_NARROWED, project, summary, what);
            }
            if extent == Extent::Manifests {
                continue;
            }

            // An Application that stays follows its new project and destination.
            let is_deleted = placed.heir().is_none();
            if let Some(before) = old.projects.get(app.project())
                && is_deleted
                && !new.projects.contains_key(app.project())
                && !has_finalizer(&before.object)
                && placed.versions.deletes(&before.via, &before.object)
            {
                let project = Subject::new("project", app.project(), &old.name);
                strand(
                    PROJECT_REMOVED,
                    project,
                    REMOVED,
                    "hangs in deletion".into(),
                );
            }

            let destination = app.destination();
            if is_deleted && old.registers(destination) && new.clusters.find(destination).is_none()
            {
                let cluster = Subject::new("cluster", &app.cluster, &old.name);
                strand(
                    CLUSTER_REMOVED,
                    cluster,
                    REMOVED,
                    "may be left running".into(),
                );
            }

            let Some(pool) = app.pool() else { continue };
            let (controllers, secrets) = old_versions.entry(&old.name).or_insert_with(|| {
                let deleted = |app: &&App| {
                    app.controller_version().is_some() && placed.versions.fate(app) == Fate::Deleted
                };
                let controllers: BTreeSet<&str> = old
                    .apps
                    .values()
                    .filter(deleted)
                    .map(|app| &*app.cluster)
                    .collect();
                (controllers, providers(old))
            });
            if controllers.contains(&*app.cluster) && !self.remains.has_controller(&app.cluster) {
                let controller = Subject::new("installation", "ARC", &app.cluster);
                strand(
                    CONTROLLER_REMOVED,
                    controller,
                    REMOVED,
                    "may hang in deletion".into(),
                );
            }
            if let Some(name) = pool.credentials() {
                let secret = (app.cluster.clone(), app.namespace().into(), name.into());
                let when = match secrets.get(&secret) {
                    Some(Provider::ArgoCd(holder, object))
                        if placed.versions.deletes(&holder.as_parent(), object) =>
                    {
                        "may hang in deletion"
                    }
                    Some(Provider::Terraform) => {
                        "hangs in deletion if Terraform is applied before it has gone"
                    }
                    _ => continue,
                };
                if self.remains.provider(&secret).is_none() {
                    let subject = Subject::new(
                        "secret",
                        &format!("{}/{name}", app.namespace()),
                        &app.cluster,
                    );
                    strand(CREDENTIAL_REMOVED, subject, REMOVED, when.into());
                }
            }
        }
        for ((subject, summary), (verdict, details)) in found {
            self.changes
                .push(Change::new(verdict, subject, summary).with(details));
        }
    }
}
