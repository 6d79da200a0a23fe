//! What the objects of a cluster need of each other.

use std::fmt;
use std::ops::Deref;

use argosmith_argocd::object::argocd_kind;
use argosmith_argocd::references::{Effect, Reference, references};
use argosmith_model::{Origin, Value};

use super::inventory::{CRD, Contents, Held};

/// A reference from one object to another.
#[derive(Clone, Copy)]
pub(super) struct Need<'a> {
    /// The place in `held` of the object that has it.
    pub user: usize,
    pub reference: Reference<'a>,
}

impl<'a> Deref for Need<'a> {
    type Target = Reference<'a>;

    fn deref(&self) -> &Reference<'a> {
        &self.reference
    }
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
            let mut add = |mut reference: Reference<'a>| {
                reference.origin = reference.origin.or(object.origin);
                needs.extend((!reference.name.is_empty()).then_some(Need { user, reference }));
            };
            let required = |kind, name, origin: Origin| Reference {
                kind,
                namespace: "",
                name,
                origin,
                part: &Value::NULL,
                effect: Effect::Refused,
            };
            if !held.namespace.is_empty() {
                let own = Some(&object["metadata"]["namespace"]).filter(|it| !it.text().is_empty());
                let name = own.unwrap_or(&application.destination()["namespace"]);
                add(required("Namespace", name.text(), name.origin));
            }
            for reference in references(object, held.namespace) {
                add(reference);
            }
            // Argo CD cannot run without its own kinds.
            if let Some(crd) = self
                .definition(held.object)
                .filter(|_| argocd_kind(held.object).is_none())
            {
                let name = crd["metadata"]["name"].text();
                add(required(CRD, name, object["kind"].origin));
            }
        }
        self.needs = needs;
    }
}
