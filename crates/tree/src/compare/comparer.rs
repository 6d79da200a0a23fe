//! The comparison of two versions of the repository.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_argocd::Renderer;
use argosmith_argocd::object::ObjectKey;
use argosmith_model::Value;

use super::acknowledged;
use super::change::{Change, Impact, Subject};
use super::fate::Versions;
use super::object_change::AppObjects;
use super::pools::Upgrades;
use super::remains::Remains;
use super::unreadable::{escaping_link, unreadable};
use crate::Snapshot;
use crate::state::{self, App, InstanceState, UnseenSet};

/// What merging would do.
#[derive(Debug, Default)]
pub struct Comparison {
    /// Worst first, then by cluster and name.
    pub changes: Vec<Change>,
    /// What else a reviewer should know. These are ours and hold no text of a user's.
    pub notes: Vec<String>,
    /// The acknowledgements in the config that match no destruction, and can be deleted.
    pub unused_acknowledgements: Vec<String>,
    /// The sets whose Applications the comparison cannot see, changed or not.
    pub unseen_sets: Vec<UnseenSet>,
    /// What happens to each object that is seen, by cluster and app.
    pub objects: Vec<AppObjects>,
    /// Whether Helm and Kustomize were asked for the objects.
    pub is_rendered: bool,
    /// The apps for which they were asked in vain.
    pub unrendered: Vec<Unrendered>,
}

/// An app that a tool has failed on, in either version.
#[derive(Clone, Debug)]
pub struct Unrendered {
    /// The app.
    pub subject: Subject,
    /// Whether it is the old version that fails.
    pub is_base: bool,
    /// What the tool said. It may quote a value, so it is for a log and not for a comment.
    pub cause: String,
}

/// What a comparison is told besides the two repositories.
#[derive(Clone, Copy)]
pub struct Rendered<'a> {
    /// Gives the objects of the old version's charts and kustomizations.
    pub before: &'a dyn Renderer,
    /// Gives those of the new version's.
    pub after: &'a dyn Renderer,
    /// The objects that an app's cluster has from outside the fleet.
    pub existing: &'a dyn Fn(&App) -> Vec<Value>,
}

impl Comparison {
    /// How many changes have this impact.
    pub fn count(&self, impact: Impact) -> usize {
        let has_it = |change: &&Change| change.verdict.impact == impact;
        self.changes.iter().filter(has_it).count()
    }

    /// How many of the updates are to objects that were not seen.
    pub fn not_rendered(&self) -> usize {
        self.changes
            .iter()
            .filter(|change| change.is_not_rendered)
            .count()
    }

    /// The destructions that the config does not acknowledge.
    pub fn denied(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.is_denied())
    }
}

/// An Application of one version, in an instance that both versions have.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub versions: Versions<'a>,
    pub app: &'a App,
}

impl<'a> Placed<'a> {
    /// Its new version, if the Application is changed in place and not deleted.
    pub fn heir(self) -> Option<&'a App> {
        let twin = self.versions.new.apps.get(&self.app.name);
        twin.filter(|twin| twin.via == self.app.via)
    }
}

/// A comparison under way. Each topic adds its methods in a file of its own.
pub(super) struct Comparer<'a> {
    pub changes: Vec<Change>,
    pub listed: Vec<AppObjects>,
    /// The least impact that is asked for.
    pub least: Impact,
    pub existing: &'a dyn Fn(&App) -> Vec<Value>,
    /// Old objects that are deleted for good, each with its app.
    pub lost: Vec<(&'a App, &'a ObjectKey, &'a Value)>,
    /// Old objects that change in place.
    pub edited: Vec<(&'a App, &'a ObjectKey, &'a Value)>,
    /// What the new version deploys.
    pub remains: Remains<'a>,
    /// Applications that only the old version has.
    pub gone: Vec<Placed<'a>>,
    /// Applications that only the new version has.
    pub fresh: Vec<&'a App>,
    /// Old Applications whose resources Argo CD will set out to delete.
    pub leaving: Vec<Placed<'a>>,
    /// Old Applications that stay, and lose some of their plain manifests.
    pub shedding: Vec<Placed<'a>>,
    /// Old pools that stop taking jobs as they did.
    pub silenced: Vec<&'a App>,
    pub upgrades: Upgrades<'a>,
}

/// Says what merging `after` over `before` would do to the clusters.
pub fn compare(before: &Snapshot, after: &Snapshot) -> Comparison {
    compare_from(Impact::Addition, before, after, None)
}

/// Like [`compare`], with the objects that tools have made.
pub fn compare_rendered(before: &Snapshot, after: &Snapshot, rendered: Rendered<'_>) -> Comparison {
    compare_from(Impact::Addition, before, after, Some(rendered))
}

/// Only the destructions, which spares reading every pool.
pub fn destructions(before: &Snapshot, after: &Snapshot) -> Comparison {
    compare_from(Impact::Destruction, before, after, None)
}

fn compare_from(
    least: Impact,
    before: &Snapshot,
    after: &Snapshot,
    rendered: Option<Rendered<'_>>,
) -> Comparison {
    let old = state::rendered_instances(before, rendered.map(|it| it.before));
    let new = state::rendered_instances(after, rendered.map(|it| it.after));
    let mut comparer = Comparer {
        listed: Vec::new(),
        least,
        existing: rendered.map_or(&|_| Vec::new(), |it| it.existing),
        lost: Vec::new(),
        edited: Vec::new(),
        changes: Vec::new(),
        remains: Remains::of(&new),
        gone: Vec::new(),
        fresh: Vec::new(),
        leaving: Vec::new(),
        shedding: Vec::new(),
        silenced: Vec::new(),
        upgrades: Upgrades::default(),
    };
    for (_, old, new) in aligned::<_, InstanceState>(&old, &new) {
        comparer.instance(old, new);
    }
    comparer.departures();
    comparer.stranded();
    comparer.arc_upgrades();
    if least < Impact::Destruction {
        comparer.arrivals();
        comparer.lost_labels();
        comparer.dependents();
    }

    let (mut changes, mut objects) = (comparer.changes, comparer.listed);
    objects.sort_by(|a, b| a.subject.cmp(&b.subject));
    changes.extend(unreadable((before, &old), after, "the base"));
    changes.extend(unreadable((after, &new), before, "this branch"));
    changes.extend(escaping_link(before, after));
    changes.retain(|change| change.verdict.impact >= least);
    changes.sort_by(|a, b| {
        let worst_first = b.verdict.impact.cmp(&a.verdict.impact);
        worst_first.then_with(|| (&a.subject, &a.summary).cmp(&(&b.subject, &b.summary)))
    });
    let mut comparison = Comparison {
        changes,
        objects,
        is_rendered: rendered.is_some(),
        unseen_sets: state::unseen_sets(&new),
        ..Comparison::default()
    };
    acknowledged::apply(&mut comparison, before, after);
    comparison
}

/// Each key of either map, with its value in both.
pub(super) fn aligned<'a, K: Ord, V>(
    old: &'a BTreeMap<K, V>,
    new: &'a BTreeMap<K, V>,
) -> impl Iterator<Item = (&'a K, Option<&'a V>, Option<&'a V>)> {
    let keys: BTreeSet<&K> = old.keys().chain(new.keys()).collect();
    keys.into_iter()
        .map(|key| (key, old.get(key), new.get(key)))
}
