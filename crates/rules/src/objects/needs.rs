//! What the objects of a cluster need, and which of that nothing provides.

use std::collections::HashSet;
use std::fmt;

use argosmith_argocd::object::argocd_kind;
use argosmith_argocd::references::{Effect, references};
use argosmith_model::{Origin, Value, nearest};

use super::inventory::{ANY, CRD, Contents, Held};
use super::offers::{Maker, is_built_in};

/// A reference from one object to another.
#[derive(Clone, Copy)]
pub(super) struct Need<'a> {
    /// The place in `held` of the object that has it.
    pub user: usize,
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    pub origin: Origin,
    /// The key of a Secret or a ConfigMap, or the port of a Service; null for the whole.
    pub part: &'a Value,
    pub effect: Effect,
}

/// A need that nothing meets.
pub(super) struct Gap {
    /// Its place in `needs`.
    pub need: usize,
    /// The nearest name that does exist.
    pub meant: Option<String>,
    /// Whether that is all but the same, and nothing refers to it.
    pub is_slip: bool,
}

impl fmt::Display for Need<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} `{}`", self.kind, self.name)?;
        match self.namespace {
            "" => Ok(()),
            namespace => write!(f, " in `{namespace}`"),
        }
    }
}

impl<'a> Contents<'a> {
    pub(super) fn add_needs(&mut self) {
        let mut needs = Vec::new();
        for (user, held) in self.held.iter().enumerate() {
            let Held {
                object,
                application,
                ..
            } = *held;
            let mut add = |kind, namespace, name: &'a str, origin: Origin, part, effect| {
                let origin = origin.or(object.origin);
                needs.extend((!name.is_empty()).then_some(Need {
                    user,
                    kind,
                    namespace,
                    name,
                    origin,
                    part,
                    effect,
                }));
            };
            if !held.namespace.is_empty() {
                let own = Some(&object["metadata"]["namespace"]).filter(|it| !it.text().is_empty());
                let name = own.unwrap_or(&application.destination()["namespace"]);
                add(
                    "Namespace",
                    "",
                    name.text(),
                    name.origin,
                    &Value::NULL,
                    Effect::Refused,
                );
            }
            for it in references(object, held.namespace) {
                add(
                    it.kind,
                    it.namespace,
                    it.name,
                    it.origin,
                    it.part,
                    it.effect,
                );
            }
            // Argo CD cannot run without its own kinds.
            if let Some(crd) = self
                .definition(held.object)
                .filter(|_| argocd_kind(held.object).is_none())
            {
                let name = crd["metadata"]["name"].text();
                add(
                    CRD,
                    "",
                    name,
                    object["kind"].origin,
                    &Value::NULL,
                    Effect::Refused,
                );
            }
        }
        self.needs = needs;
    }

    /// The needs that nothing can meet, as far as can be seen. Each Application's count once.
    pub(super) fn gaps(&self) -> &[Gap] {
        self.gaps.get_or_init(|| {
            let mut seen = HashSet::new();
            let is_unmet = |(_, need): &(usize, &Need<'a>)| {
                let Need {
                    kind,
                    namespace,
                    name,
                    ..
                } = **need;
                let user = &self.held[need.user];
                !self.is_unseen(namespace)
                    && self.offers_of(kind, namespace, name).next().is_none()
                    && !is_built_in(kind, namespace, name)
                    && seen.insert((user.application.name().text(), kind, namespace, name))
                    && !self.is_written(user, kind, name)
                    && !self.is_operators(namespace, name)
                    && !self.is_vouched_for(need)
            };
            let unmet = self.needs.iter().enumerate().filter(is_unmet);
            unmet.map(|(place, need)| self.gap(place, need)).collect()
        })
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
        Gap {
            need: place,
            is_slip: meant.is_some_and(|meant| is_slip(need.name, meant) && !is_used(meant)),
            meant: meant.map(Into::into),
        }
    }
}

/// Whether one letter of a long word was lost, added or swapped. `db-1` and `db-2` are two things,
/// and so are `db-ro` and `db-rw`.
fn is_slip(written: &str, meant: &str) -> bool {
    let words = |name| Vec::from_iter(str::split(name, ['-', '.']));
    let (written, meant) = (words(written), words(meant));
    let mut differing = written
        .iter()
        .zip(&meant)
        .filter(|(one, other)| one != other);
    let (Some((one, other)), None) = (differing.next(), differing.next()) else {
        return false;
    };
    let letters = |word: &str| {
        let mut letters = Vec::from_iter(word.chars());
        letters.sort_unstable();
        letters
    };
    let (short, long) = if one.len() < other.len() {
        (one, other)
    } else {
        (other, one)
    };
    let lacks_one = (long.char_indices()).any(|(at, c)| {
        c.is_alphabetic() && **short == [&long[..at], &long[at + c.len_utf8()..]].concat()
    });
    let is_swap = letters(one) == letters(other) && !one.contains(|c: char| c.is_ascii_digit());
    written.len() == meant.len() && long.len() >= 5 && (lacks_one || is_swap)
}
