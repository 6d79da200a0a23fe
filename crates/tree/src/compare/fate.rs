//! What Argo CD does with an Application or a set that leaves its owner.

use argosmith_argocd::Via;
use argosmith_argocd::object::has_finalizer;
use argosmith_model::Value;

use crate::state::{App, InstanceState};

/// One instance, before and after the merge.
#[derive(Clone, Copy)]
pub(super) struct Versions<'a> {
    pub old: &'a InstanceState,
    pub new: &'a InstanceState,
}

/// What becomes of an Application that its owner no longer lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    /// Its owner does not delete it.
    Kept,
    /// It is deleted, and what it runs stays.
    Released,
    /// It is deleted with what it runs.
    Deleted,
}

impl Versions<'_> {
    pub fn fate(self, app: &App) -> Fate {
        if !self.deletes(&app.via, &app.object) {
            Fate::Kept
        } else if app.cascades_to(&Value::NULL) {
            Fate::Deleted
        } else {
            Fate::Released
        }
    }

    /// Whether `owner` deletes `object`. An owner that stays acts on its new policy, and one that
    /// goes too acts on the policy that is live.
    pub fn deletes(self, owner: &Via, object: &Value) -> bool {
        if let Via::Set(name) = owner {
            return match (
                self.old.sets.get(name.as_str()),
                self.new.sets.get(name.as_str()),
            ) {
                (_, Some(set)) => may_delete(&set.object),
                // Kubernetes collects a deleted set's Applications, unless a finalizer gives the
                // controller the time to disown them.
                (Some(set), None) => {
                    self.deletes(&set.via, &set.object)
                        && (may_delete(&set.object) || !has_finalizer(&set.object))
                }
                (None, None) => false,
            };
        }
        match (self.old.parent(owner), self.new.parent(owner)) {
            (_, Some(parent)) => parent.prunes(object),
            (Some(parent), None) => {
                self.deletes(&parent.via, &parent.object) && parent.cascades_to(object)
            }
            (None, None) => false,
        }
    }
}

fn may_delete(set: &Value) -> bool {
    let policy = set["spec"]["syncPolicy"]["applicationsSync"].text();
    !["create-only", "create-update"].contains(&policy)
}
