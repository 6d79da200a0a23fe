//! Whether what an object needs is there in time, on a cluster's first sync.

use std::cmp::Ordering;

use argosmith_argocd::hook::{Phase, Step};
use argosmith_argocd::object::sync_wave;
use argosmith_argocd::references::{Effect, Reference};
use argosmith_argocd::{Application, Set, Via};
use argosmith_plan::apps::IGNORE_HEALTH;

use super::inventory::{CRD, Contents, Held};
use super::needs::Need;
use super::offers::{Maker, creates_namespace, is_built_in};

/// When something is made, as an object that needs it sees that. Better ones come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Timing {
    /// Earlier, in the same step, or at a time that cannot be told.
    InTime,
    /// In another app, for which nothing waits.
    Unordered,
    /// In an app that the root creates, or a rollout syncs, only once the object's own is healthy.
    LaterApp,
    /// In a later step of the object's own app.
    LaterStep(Step),
}

/// Something that is not sure to be in time.
pub(super) struct Late<'a> {
    pub timing: Timing,
    /// The Application that makes it.
    pub application: &'a Application,
    /// Whether only `CreateNamespace=true` does, which is no proof that it is not there before.
    pub is_by_option: bool,
}

impl<'a> Contents<'a> {
    /// Whether one Application syncs both, so that their waves mean something.
    pub(super) fn are_ordered(&self, one: &Application, other: &Application) -> bool {
        one.via == other.via && one.instance.name == other.instance.name && self.has_waves(&one.via)
    }

    /// In plain YAML, what is at the root is applied by a person.
    fn has_waves(&self, parent: &Via) -> bool {
        matches!(parent, Via::App(_)) || *parent == Via::Root && !self.is_partial
    }

    fn set_of(&self, application: &Application) -> Option<&'a Set> {
        self.sets.iter().find(|set| {
            set.template.via == application.via
                && set.template.instance.name == application.instance.name
        })
    }

    /// What creates an Application or its set, and in which wave.
    pub(super) fn place<'s>(&'s self, application: &'s Application) -> (&'s Via, i64) {
        match self.set_of(application) {
            Some(set) => (&set.via, sync_wave(&set.object)),
            None => (&application.via, sync_wave(&application.object)),
        }
    }

    /// The turns of two Applications, in words.
    pub(super) fn turns(&self, both: [&Application; 2]) -> [String; 2] {
        let set = self.set_of(both[0]).filter(|_| both[0].via == both[1].via);
        both.map(|one| match set.and_then(|set| set.step_of(one)) {
            Some(step) => format!("step {step}"),
            None => format!("wave {}", self.place(one).1),
        })
    }

    /// The timing of what `maker` applies at `step`.
    pub(super) fn timing(&self, user: &Held<'_>, maker: &Application, step: Step) -> Timing {
        let own = user.application;
        if std::ptr::eq(own, maker) {
            return match step > user.step {
                true => Timing::LaterStep(step),
                false => Timing::InTime,
            };
        }
        if own.instance.name != maker.instance.name {
            return Timing::InTime;
        }
        let (order, is_waited_for) = match self.set_of(own) {
            Some(set) if own.via == maker.via => match (set.step_of(maker), set.step_of(own)) {
                (Some(makers), Some(own)) => (makers.cmp(&own), true),
                _ => (Ordering::Equal, false),
            },
            set => {
                let ((parent, wave), (makers_parent, makers)) =
                    (self.place(own), self.place(maker));
                if parent != makers_parent || !self.has_waves(parent) {
                    return Timing::InTime;
                }
                // A set is healthy whatever its Applications are.
                let is_ignored = own.object["metadata"]["annotations"][IGNORE_HEALTH] == "true";
                (
                    makers.cmp(&wave),
                    set.is_none() && !is_ignored && !self.may_not_wait,
                )
            }
        };
        match order {
            Ordering::Less => Timing::InTime,
            Ordering::Greater if is_waited_for => Timing::LaterApp,
            _ => Timing::Unordered,
        }
    }

    /// Whether a sync cannot get past the object that has this need until it is met.
    pub(super) fn holds_up(&self, need: &Need<'_>) -> bool {
        let user = &self.held[need.user];
        user.step.phase <= Phase::PostSync
            && match need.effect {
                Effect::Refused | Effect::Unhealthy => true,
                Effect::NoPods => user.replicas() > 0,
                Effect::NoTraffic | Effect::Useless => false,
            }
    }

    /// The earliest maker of `need`, unless one is in time for `user`.
    pub(super) fn late<'s>(&'s self, user: &Held<'_>, need: &Need<'s>) -> Option<Late<'s>> {
        let Reference {
            kind,
            namespace,
            name,
            ..
        } = need.reference;
        // A sync moves its own namespaces and CRDs ahead of what needs them (`adjustDeps`).
        let is_moved = kind == "Namespace" || kind == CRD;
        // This spares each of many apps in one namespace a look at all the others.
        let own = user.application;
        if kind == "Namespace" && name == own.namespace() && creates_namespace(own) {
            return None;
        }
        let mut earliest: Option<Late<'_>> = None;
        for offer in self.offers_of(kind, namespace, name) {
            let (application, step) = match offer.by {
                Maker::Object(place) => (self.held[place].application, self.held[place].step),
                Maker::Option(application) => (application, user.step),
                // A `secret!` is listed there too, whoever provides it.
                Maker::Outside if kind == "Secret" => continue,
                Maker::Outside => return None,
            };
            let timing = self.timing(user, application, if is_moved { user.step } else { step });
            if timing == Timing::InTime {
                return None;
            }
            if earliest.as_ref().is_none_or(|late| timing < late.timing) {
                let is_by_option = matches!(offer.by, Maker::Option(_));
                earliest = Some(Late {
                    timing,
                    application,
                    is_by_option,
                });
            }
        }
        // Several apps may well bring one namespace or one CRD.
        let may_bring = |one: &&Application| {
            self.timing(user, one, user.step) == Timing::InTime
                && one
                    .sources
                    .iter()
                    .any(|source| source.unseen().is_some() && !source.is_contained())
        };
        earliest.filter(|_| {
            !(is_built_in(kind, namespace, name)
                || is_moved && self.applications.iter().any(may_bring))
        })
    }
}

/// How to make `own` wait for `maker`.
pub(super) fn advice(own: &Application, maker: &Application) -> String {
    let other = maker.name().text();
    match (&own.via, &maker.via) {
        (Via::Set(set), _) if own.via == maker.via => format!(
            "put `{other}` in an earlier step of a `RollingSync` of `{set}`, or take it out of the set and give it an earlier wave"
        ),
        (Via::Set(set), _) | (_, Via::Set(set)) => {
            format!(
                "give `{other}` an earlier wave: for the Applications of `{set}`, that of the set counts"
            )
        }
        _ => format!("put the app of `{other}` in this app's `after`"),
    }
}
