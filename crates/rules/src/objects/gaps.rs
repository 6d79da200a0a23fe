//! The needs that nothing meets, and which of them are surely mistakes.

use std::collections::HashSet;

use argosmith_argocd::references::{Effect, Reference};
use argosmith_model::nearest;

use super::inventory::{ANY, CRD, Contents};
use super::needs::Need;
use super::offers::{Maker, creates_namespace, is_built_in};
use crate::slip::is_slip;

/// A need that nothing meets.
pub(super) struct Gap {
    /// Its place in `needs`.
    pub need: usize,
    /// The nearest name that does exist.
    pub meant: Option<String>,
    /// Whether the fleet is plainly meant to provide it, so that it is not just made elsewhere.
    pub is_mistake: bool,
}

impl<'a> Contents<'a> {
    /// The needs that nothing can meet, as far as can be seen. Each Application's count once.
    pub(super) fn gaps(&self) -> &[Gap] {
        self.gaps.get_or_init(|| {
            let mut seen = HashSet::new();
            let is_unmet = |(_, need): &(usize, &Need<'a>)| {
                let Reference {
                    kind,
                    namespace,
                    name,
                    ..
                } = need.reference;
                let user = &self.held[need.user];
                self.offers_of(kind, namespace, name).next().is_none()
                    && !is_built_in(kind, namespace, name)
                    && !self.is_unseen(namespace)
                    && seen.insert((user.application.name().text(), kind, namespace, name))
                    && !self.is_written(user, kind, name)
                    && !self.is_operators(namespace, name)
                    && !self.is_vouched_for(need)
            };
            let unmet = self.needs.iter().enumerate().filter(is_unmet);
            unmet.map(|(place, need)| self.gap(place, need)).collect()
        })
    }

    /// What would go wrong for want of it, and what to do.
    pub(super) fn describe(&self, gap: &Gap) -> (String, String) {
        let need = &self.needs[gap.need];
        let (user, kind, name) = (&self.held[need.user], need.kind, need.name);
        let message = format!(
            "{user} needs {need}, which nothing on `{}` provides, so {}",
            self.name, need.effect
        );
        if let Some(meant) = gap.meant.as_ref().filter(|_| self.is_partial) {
            return (message, format!("did you mean `{meant}`?"));
        }
        let place = match need.namespace {
            "" => String::new(),
            namespace => format!("namespace = {namespace:?}, "),
        };
        let guess = (gap.meant.as_ref()).map(|meant| format!("did you mean `{meant}`? If not, "));
        let provide = match kind {
            "Secret" => "declare a `secret!` with this namespace in its `also_in`",
            _ => "deploy it",
        };
        let help = format!(
            "{}{provide}, or add `existing!(kind = {kind:?}, {place}name = {name:?})` to the cluster's `existing`",
            guess.unwrap_or_default()
        );
        (message, help)
    }

    /// An `external_secret!` says that its store exists. That stands unless the fleet is what brings
    /// the operator or the stores.
    fn is_vouched_for(&self, need: &Need<'_>) -> bool {
        let user = &self.held[need.user];
        let mut secrets = self.offers_of("Secret", user.namespace, user.name);
        need.kind.ends_with("SecretStore")
            && secrets.any(|offer| matches!(offer.by, Maker::Outside))
            && self.held.iter().all(|it| it.kind != need.kind)
            && self.definition(user.object).is_none()
    }

    fn gap(&self, place: usize, need: &Need<'_>) -> Gap {
        let others = (self.offers.keys()).filter(|(kind, namespace, _)| {
            *kind == need.kind && [need.namespace, ANY].contains(namespace)
        });
        let meant = nearest(
            need.name,
            others.map(|(_, _, name)| &**name).filter(|it| *it != ANY),
        );
        let is_used = |name: &str| {
            (self.needs.iter())
                .any(|it| (it.kind, it.namespace, it.name) == (need.kind, need.namespace, name))
        };
        let is_slip = meant.is_some_and(|meant| is_slip(need.name, meant) && !is_used(meant));
        Gap {
            need: place,
            is_mistake: is_slip || !self.is_partial && self.is_fleets_own(need),
            meant: meant.map(Into::into),
        }
    }

    /// Whether nobody but the fleet would make this object.
    fn is_fleets_own(&self, need: &Need<'_>) -> bool {
        let user = &self.held[need.user];
        let is_namesake = || {
            let rest = need.name.strip_prefix(user.name);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        };
        let makes_secrets = || {
            let mut neighbours = self.inside(need.namespace);
            neighbours.any(|it| matches!(it.kind, "ExternalSecret" | "SealedSecret"))
        };
        match need.kind {
            _ if need.effect == Effect::Useless => false,
            // `CreateNamespace=true` covers the destination, and no other.
            "Namespace" => {
                creates_namespace(user.application)
                    && (self.applications.iter()).all(|it| it.namespace() != need.name)
            }
            // The operator is the fleet's, so nobody can have made one of its resources before.
            kind if kind.ends_with("SecretStore") || kind.ends_with("Issuer") => self
                .held
                .iter()
                .any(|it| it.kind == CRD && it.object["spec"]["names"]["kind"] == kind),
            // Many teams make a Secret by hand, and name it after its app.
            "Secret" => is_namesake() && makes_secrets(),
            _ => !need.namespace.is_empty() && is_namesake(),
        }
    }
}
