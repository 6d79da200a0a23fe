//! Whether what an object needs is there in time, on a cluster's first sync.

use argosmith_argocd::hook::{Phase, Step};
use argosmith_argocd::object::sync_wave;
use argosmith_argocd::references::Effect;
use argosmith_argocd::{Application, Via};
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
    /// In an app that the root creates only once the object's own is healthy.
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

/// The timing of what `maker` applies at `step`.
pub(super) fn timing(user: &Held<'_>, maker: &Application, step: Step) -> Timing {
    let own = user.application;
    if std::ptr::eq(own, maker) {
        return match step > user.step {
            true => Timing::LaterStep(step),
            false => Timing::InTime,
        };
    }
    if !are_ordered(own, maker) || sync_wave(&maker.object) < sync_wave(&own.object) {
        return Timing::InTime;
    }
    let is_waited_for = own.object["metadata"]["annotations"][IGNORE_HEALTH] != "true";
    match is_waited_for && sync_wave(&maker.object) > sync_wave(&own.object) {
        true => Timing::LaterApp,
        false => Timing::Unordered,
    }
}

/// Whether one Application syncs both, so that their waves mean something.
pub(super) fn are_ordered(one: &Application, other: &Application) -> bool {
    one.via == other.via
        && one.instance.name == other.instance.name
        && matches!(one.via, Via::Root | Via::App(_))
}

impl<'a> Contents<'a> {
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
        let Need {
            kind,
            namespace,
            name,
            ..
        } = *need;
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
            let timing = timing(user, application, if is_moved { user.step } else { step });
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
            timing(user, one, user.step) == Timing::InTime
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
