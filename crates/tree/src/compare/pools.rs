//! Changes to a pool that ARC cannot make in place, and what they mean for `runs-on`.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_model::Value;

use super::change::{Change, Subject};
use super::comparer::{Comparer, Placed};
use super::diff::show;
use super::verdict::*;
use crate::state::{App, Pool};

/// The pools that change version, before and after, by cluster, old version and new version.
pub(super) type Upgrades<'a> = BTreeMap<(&'a str, String, String), Vec<(&'a Pool, &'a Pool)>>;

impl<'a> Comparer<'a> {
    /// Reports what ARC cannot do in place, and returns the settings that this explains.
    pub(super) fn pool(
        &mut self,
        placed: Placed<'a>,
        new_app: &'a App,
        subject: &Subject,
    ) -> Vec<&'static str> {
        let (Some(old), Some(new)) = (placed.app.pool(), new_app.pool()) else {
            return Vec::new();
        };
        let change = |verdict, summary: String| Change::new(verdict, subject.clone(), summary);
        if old.name != new.name || old.scope() != new.scope() || new.is_drained() {
            self.silenced.push(placed.app);
        }
        if old.name != new.name {
            self.leaving.push(placed);
            let renamed = change(RENAMED, format!("renamed to {}", new.name));
            self.changes.push(renamed.with(self.cascade(placed.app)));
            return vec!["runnerScaleSetName", "release"];
        }
        // A pool that is created afresh takes every setting as it is written.
        if (&placed.app.cluster, placed.app.namespace()) != (&new_app.cluster, new_app.namespace())
        {
            return Vec::new();
        }

        let mut explained = Vec::new();
        if old.scope() != new.scope() {
            self.changes.push(change(
                SCOPE_CHANGED,
                format!("scope {} → {}", old.scope(), new.scope()),
            ));
            explained.push("githubConfigUrl");
        }
        let mode = (old.mode() != new.mode())
            .then(|| format!("container mode {} → {}", old.mode(), new.mode()));
        explained.extend(mode.is_some().then_some("containerMode"));
        match old
            .chart_account()
            .filter(|account| Some(account) != new.chart_account().as_ref())
        {
            Some(account) => {
                let summary = mode.unwrap_or_else(|| "takes a service account of its own".into());
                let stuck = format!(
                    "ServiceAccount {}/{account} hangs in deletion",
                    placed.app.namespace()
                );
                self.changes
                    .push(change(POOL_REPLACED, summary).with([stuck]));
            }
            None => self
                .changes
                .extend(mode.map(|summary| change(RUNNERS_REPLACED, summary))),
        }
        if old.extra_labels() != new.extra_labels() {
            let [from, to] =
                [old, new].map(|pool| show(&Value::list(pool.extra_labels()).non_empty()));
            self.changes
                .push(change(LABELS_EDITED, format!("labels {from} → {to}")));
            explained.push("scaleSetLabels");
        }
        let group = old.values["runnerGroup"].text();
        if !group.is_empty()
            && !group.eq_ignore_ascii_case("default")
            && new.values["runnerGroup"].text().is_empty()
        {
            self.changes.push(change(
                GROUP_CLEARED,
                format!("runner group {group} → none"),
            ));
            explained.push("runnerGroup");
        }
        explained
    }

    /// Notes a new ARC version, which is reported once for its cluster.
    pub(super) fn arc_version(&mut self, old: &'a App, new: &'a App) -> Option<&'static str> {
        let version = |app: &App| {
            app.controller_version()
                .or_else(|| Some(app.pool()?.version.clone()))
        };
        let (from, to) = (version(old)?, version(new)?);
        (from != to).then(|| {
            let pools = self.upgrades.entry((&new.cluster, from, to)).or_default();
            pools.extend(old.pool().zip(new.pool()));
            "chart version"
        })
    }

    pub(super) fn arc_upgrades(&mut self) {
        for ((cluster, from, to), pools) in std::mem::take(&mut self.upgrades) {
            let busy = |(old, new): &(&Pool, &Pool)| match (old.is_drained(), new.is_drained()) {
                (true, true) => None,
                (true, false) => Some(format!(
                    "deletes pool {}, which this change undrains too early",
                    old.name
                )),
                (false, true) => Some(format!(
                    "deletes pool {}, which is drained only in this change",
                    old.name
                )),
                (false, false) => Some(format!("deletes pool {}, which is not drained", old.name)),
            };
            let tolerated = is_tolerated(&from, &to);
            let (verdict, details) = match pools.iter().filter_map(busy).collect::<Vec<_>>() {
                _ if tolerated || pools.is_empty() => (UPDATED, Vec::new()),
                busy if busy.is_empty() => (ARC_UPGRADED_DRAINED, busy),
                busy => (ARC_UPGRADED, busy),
            };
            let subject = Subject::new("installation", "ARC", cluster);
            self.changes.push(
                Change::new(verdict, subject, format!("version {from} → {to}")).with(details),
            );
        }
    }

    pub(super) fn lost_labels(&mut self) {
        let mut reported = BTreeSet::new();
        for app in std::mem::take(&mut self.silenced) {
            let Some(pool) = app.pool().filter(|pool| !pool.is_drained()) else {
                continue;
            };
            let scope = pool.scope();
            for label in pool.labels() {
                if !self.remains.serves(&scope, label) && reported.insert((scope.clone(), label)) {
                    let subject = Subject::new("label", label, &app.cluster);
                    let summary = format!("no pool in {scope} takes this runs-on any more");
                    self.changes.push(Change::new(LABEL_LOST, subject, summary));
                }
            }
        }
    }
}

/// Whether a controller of one version leaves scale sets of the other alone. Before 0.12 it
/// tolerates no difference at all.
fn is_tolerated(from: &str, to: &str) -> bool {
    let [from, to] = [from, to].map(|version| {
        let mut numbers = version.split('.').map(|number| number.parse::<u32>().ok());
        (numbers.next().flatten(), numbers.next().flatten())
    });
    from == to && from >= (Some(0), Some(12))
}
