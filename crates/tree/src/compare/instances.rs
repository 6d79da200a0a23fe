//! Changes to an Argo CD instance itself: its root, its install and its clusters.

use std::collections::HashSet;

use argosmith_argocd::{IN_CLUSTER_SERVER, Via};
use argosmith_model::object;

use super::apps::outline;
use super::change::{Change, Subject};
use super::comparer::{Comparer, Placed, aligned};
use super::diff::differences;
use super::fate::Versions;
use super::objects::changed_files;
use super::typed;
use super::verdict::*;
use crate::count;
use crate::state::{App, InstanceState};

impl<'a> Comparer<'a> {
    pub(super) fn instance(
        &mut self,
        old: Option<&'a InstanceState>,
        new: Option<&'a InstanceState>,
    ) {
        let below_root = |instance: &'a InstanceState| {
            instance
                .apps
                .values()
                .filter(|app| app.via != Via::Bootstrap)
        };
        match (old, new) {
            (Some(old), Some(new)) => {
                let versions = Versions { old, new };
                self.root(versions);
                self.install(versions);
                self.terraform(versions);
                self.servers(versions);
                self.sets(versions);
                self.projects(versions);
                self.apps(versions);
            }
            (None, Some(new)) => {
                self.changes
                    .push(Change::new(ARGOCD_ADDED, argo_cd(new), "added"));
                self.fresh.extend(below_root(new));
            }
            (Some(old), None) => {
                let left: Vec<&App> = below_root(old).collect();
                let pools = left.iter().filter(|app| app.pool().is_some()).count();
                let (pools, apps) = (count(pools, "pool"), count(left.len() - pools, "app"));
                let change = Change::new(ARGOCD_REMOVED, argo_cd(old), "removed");
                self.changes
                    .push(change.with([format!("leaves {pools} and {apps} running")]));
            }
            (None, None) => {}
        }
    }

    fn root(&mut self, versions: Versions<'a>) {
        let (old, new) = (versions.old.root(), versions.new.root());
        let subject = Subject::new("root", &old.name, &old.cluster);
        let (from, to) = (&versions.old.namespace, &versions.new.namespace);
        self.changes.extend(if old.name != new.name {
            Some(Change::new(
                ROOT_RENAMED,
                subject.clone(),
                format!("renamed to {}", new.name),
            ))
        } else if from != to {
            Some(Change::new(
                ROOT_RENAMED,
                subject.clone(),
                format!("namespace {from} → {to}"),
            ))
        } else {
            Change::of_fields(
                ROOT_CHANGED,
                subject.clone(),
                differences(typed::APPLICATION, &outline(old), &outline(new)),
            )
        });
        let fields = self
            .objects(Placed { versions, app: old }, new, &subject)
            .fields;
        self.changes
            .extend(Change::of_fields(UPDATED, subject, fields));
    }

    fn install(&mut self, Versions { old, new }: Versions<'a>) {
        if old.install == new.install {
            return;
        }
        // Where Argo CD manages itself, `install/` reaches the cluster through its Application.
        let inputs = new
            .apps
            .values()
            .flat_map(|app| app.inputs.values.iter().chain(&app.inputs.opaque));
        let synced: HashSet<&str> = inputs.map(|file| file.path.as_str()).collect();
        let manages_itself = new.install.iter().any(|file| synced.contains(&*file.path));
        let mut files = changed_files(&old.install, &new.install);
        files.retain(|file| !(manages_itself && file.name.contains("/install/")));
        self.changes
            .extend(Change::of_fields(INSTALL_CHANGED, argo_cd(new), files));
    }

    fn servers(&mut self, Versions { old, new }: Versions<'a>) {
        for known in old.clusters.all() {
            let cluster = &known.argocd;
            let named = object! { "name": &cluster.name };
            if old.registers(&named)
                && new.clusters.find(&named).is_some()
                && !new.registers(&named)
                && cluster.server != IN_CLUSTER_SERVER
            {
                let subject = Subject::new("cluster", &cluster.name, &new.name);
                let summary = "is left to another tool to register";
                self.changes
                    .push(Change::new(CLUSTER_UNREGISTERED, subject, summary));
            }
            let Some(now) = new.clusters.find(&named) else {
                continue;
            };
            let (from, to) = (&cluster.server, &now.argocd.server);
            if known.is_server_known && now.is_server_known && from != to {
                let subject = Subject::new("cluster", &cluster.name, &new.name);
                self.changes.push(Change::new(
                    SERVER_CHANGED,
                    subject,
                    format!("server {from} → {to}"),
                ));
            }
        }
    }

    fn apps(&mut self, versions: Versions<'a>) {
        let Versions {
            old: before,
            new: after,
        } = versions;
        for (_, old, new) in aligned(&before.apps, &after.apps) {
            match (old, new) {
                (Some(app), _) | (_, Some(app)) if app.via == Via::Bootstrap => {}
                (Some(app), Some(new)) => self.app(Placed { versions, app }, new),
                // An app that is missing only because a set cannot be expanded has not come or gone.
                (Some(app), None) if !after.may_hide(before, &app.via) => {
                    self.gone.push(Placed { versions, app })
                }
                (None, Some(app)) if !before.may_hide(after, &app.via) => self.fresh.push(app),
                _ => {}
            }
        }
    }
}

fn argo_cd(instance: &InstanceState) -> Subject {
    Subject::new("installation", "Argo CD", &instance.name)
}
