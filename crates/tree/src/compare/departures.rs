//! Applications that come or go, and the pairs of them that are really one rename or move.

use std::collections::HashMap;

use argosmith_model::Value;

use super::apps::settings;
use super::change::{Change, Impact, Subject};
use super::comparer::{Comparer, Placed};
use super::fate::Fate;
use super::kinds::has_state;
use super::remains::Provider;
use super::verdict::*;
use crate::state::App;

impl<'a> Comparer<'a> {
    pub(super) fn departures(&mut self) {
        let mut deleted = Vec::new();
        for placed in std::mem::take(&mut self.gone) {
            let (app, fate) = (placed.app, placed.versions.fate(placed.app));
            self.objects_leave(app, fate == Fate::Deleted);
            let detail = match fate {
                Fate::Deleted => {
                    deleted.push(placed);
                    continue;
                }
                Fate::Released => "the Application is deleted without its resources".into(),
                Fate::Kept => format!("{} does not delete the Application", app.via),
            };
            self.changes.push(
                Change::new(LEFT_RUNNING, Subject::of(app), "removed from Git").with([detail]),
            );
        }
        if self.least < Impact::Destruction {
            self.fresh
                .clone()
                .into_iter()
                .for_each(|app| self.objects_arrive(app));
        }
        self.leaving.extend(&deleted);
        self.silenced
            .extend(deleted.iter().map(|placed| placed.app));

        let same_name = |app: &App| {
            let Subject { kind, name, .. } = Subject::of(app);
            format!("{kind} {name}")
        };
        let same_place = |app: &App| format!("{} {}", app.cluster, same_name(app));
        for likeness in [
            &same_place as &dyn Fn(&App) -> String,
            &same_name,
            &fingerprint,
            &same_objects,
        ] {
            for (old, new) in pair(&mut deleted, &mut self.fresh, likeness) {
                self.replacement(old, new);
            }
        }

        for Placed { app, .. } in deleted {
            let verdict = if app.pool().is_some() {
                POOL_REMOVED
            } else {
                APP_REMOVED
            };
            self.changes
                .push(Change::new(verdict, Subject::of(app), "removed").with(self.cascade(app)));
        }
    }

    /// Reports the new Applications that [`Self::departures`] has not paired with an old one.
    pub(super) fn arrivals(&mut self) {
        for app in std::mem::take(&mut self.fresh) {
            let summary = match (app.pool(), app.chart()) {
                (Some(pool), _) => match pool.max() {
                    Some(max) => format!("added, with {} to {max} runners", pool.min()),
                    None => format!("added, with {} or more runners", pool.min()),
                },
                (None, Some((chart, version))) => format!("added, from chart {chart} {version}"),
                (None, None) => "added".into(),
            };
            self.changes
                .push(Change::new(ADDED, Subject::of(app), summary));
        }
    }

    fn replacement(&mut self, old: &'a App, new: &'a App) {
        let (subject, name) = (Subject::of(old), Subject::of(new).name);
        let (verdict, summary) = if old.cluster != new.cluster {
            (CLUSTER_CHANGED, format!("moves to cluster {}", new.cluster))
        } else if subject.name != name {
            (RENAMED, format!("renamed to {name}"))
        } else {
            (
                RENAMED,
                format!("Application {} is replaced by {}", old.name, new.name),
            )
        };
        let details = [self.cascade(old), self.secrets_left(old, new)].concat();
        self.changes
            .push(Change::new(verdict, subject, summary).with(details));
    }

    /// What is deleted with an app.
    pub(super) fn cascade(&self, app: &'a App) -> Vec<String> {
        let mut lines = Vec::new();
        let namespace = app.namespace();
        if let Some(pool) = app.pool() {
            let runners = match pool.max() {
                _ if pool.is_drained() => "which is drained".into(),
                Some(max) if !pool.scheduled => format!("with up to {max} runners"),
                _ => "with all of its runners".into(),
            };
            lines.push(format!(
                "deletes AutoscalingRunnerSet {namespace}/{}, {runners}",
                pool.name
            ));
        } else if let Some(release) = app.release().filter(|_| !app.inputs.unseen.is_empty()) {
            lines.push(format!(
                "deletes the objects of release {release} in namespace {namespace}"
            ));
        } else {
            let line = |source| format!("deletes the objects of source {source}");
            lines.extend(app.inputs.unseen_names().into_iter().map(line));
        }
        if app.controller_version().is_some() && !self.remains.has_controller(&app.cluster) {
            lines.push(format!(
                "leaves {} without an ARC controller; the CRDs stay",
                app.cluster
            ));
        }
        // A long list is cut, so what cannot be had again comes first.
        let mut objects = Vec::from_iter(app.objects());
        objects.sort_by_key(|(_, object)| !has_state(object));
        for (key, object) in objects {
            if app.pool().is_some() && key.kind == "AutoscalingRunnerSet"
                || !app.cascades_to(object)
            {
                continue;
            }
            lines.push(match self.remains.owner(&app.cluster, key) {
                // An Application that moves keeps what is outside its namespace.
                Some(heir)
                    if heir.name == app.name
                        && heir.via == app.via
                        && key.namespace != namespace =>
                {
                    continue;
                }
                Some(heir) if heir.name != app.name => {
                    format!("deletes {key}, unless {} takes it over first", heir.name)
                }
                _ => format!("deletes {key}"),
            });
            lines.extend(self.goes_with(app, key, object));
        }
        lines
    }

    /// The Secrets that an app needs and that do not follow it by themselves.
    pub(super) fn secrets_left(&self, old: &App, new: &App) -> Vec<String> {
        let place = |app: &App| match old.cluster == new.cluster {
            true => format!("namespace {}", app.namespace()),
            false => format!("namespace {} on {}", app.namespace(), app.cluster),
        };
        let (from, to) = (place(old), place(new));
        let line = |name: &String| {
            let secret = (new.cluster.clone(), new.namespace().into(), name.clone());
            let step = match self.remains.provider(&secret) {
                Some(Provider::ArgoCd(..)) => return None,
                Some(Provider::Terraform) => "apply Terraform to create it",
                Some(Provider::Person) | None => "someone must create it",
            };
            (from != to).then(|| format!("Secret {name} stays behind in {from}: {step} in {to}"))
        };
        old.secrets()
            .intersection(&new.secrets())
            .filter_map(line)
            .collect()
    }
}

/// Takes out each old and new app that are alike, where no third is like them.
fn pair<'a>(
    old: &mut Vec<Placed<'a>>,
    new: &mut Vec<&'a App>,
    likeness: &dyn Fn(&App) -> String,
) -> Vec<(&'a App, &'a App)> {
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    let old_keys: Vec<String> = old.iter().map(|placed| likeness(placed.app)).collect();
    let new_keys: Vec<String> = new.iter().map(|app| likeness(app)).collect();
    let mut alike: HashMap<&str, (usize, Vec<&App>)> = HashMap::new();
    old_keys
        .iter()
        .for_each(|key| alike.entry(key).or_default().0 += 1);
    for (key, app) in new_keys.iter().zip(new.iter()) {
        alike.entry(key).or_default().1.push(app);
    }
    let twin = |key: Option<&String>| match &alike[key?.as_str()] {
        (1, apps) if apps.len() == 1 => Some(apps[0]),
        _ => None,
    };

    let (mut pairs, mut keys) = (Vec::new(), old_keys.iter());
    old.retain(|placed| {
        twin(keys.next())
            .map(|twin| pairs.push((placed.app, twin)))
            .is_none()
    });
    let mut keys = new_keys.iter();
    new.retain(|_| twin(keys.next()).is_none());
    pairs
}

/// Which objects an app holds. One with none in sight is like no other.
fn same_objects(app: &App) -> String {
    match app.objects() {
        none if none.is_empty() => format!("{} {}", app.cluster, app.name),
        objects => format!("{} {:?}", app.cluster, objects.keys()),
    }
}

/// What an app deploys, with its name taken out.
fn fingerprint(app: &App) -> String {
    let (name, source) = (Subject::of(app).name, app.source());
    let place = Value::list([
        app.cluster.as_str(),
        source["repoURL"].text(),
        source["chart"].text(),
    ]);
    let parts = [
        Value::from(app.namespace()),
        source["path"].clone(),
        settings(app),
        Value::list(app.objects().values()),
    ];
    let parts = Value::list(parts).map_text(&|text| anonymous(text, &name));
    format!("{place}{parts}")
}

/// Only a whole word is taken out, or a pool named `r` would rub out half of its image.
fn anonymous(text: &str, name: &str) -> Option<String> {
    let is_edge = |neighbour: Option<char>| !neighbour.is_some_and(char::is_alphanumeric);
    let is_word = |(at, _): &(usize, &str)| {
        is_edge(text[..*at].chars().next_back()) && is_edge(text[at + name.len()..].chars().next())
    };
    let (at, _) = text.match_indices(name).find(is_word)?;
    Some(format!("{}*{}", &text[..at], &text[at + name.len()..]))
}
