//! What the objects of a cluster need of each other.

use std::fmt;

use argosmith_argocd::object::argocd_kind;
use argosmith_argocd::references::{Effect, references};
use argosmith_model::{Origin, Value};

use super::inventory::{CRD, Contents, Held};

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
}
