//! The `patch` field, whose targets depend on what has it.

use std::sync::LazyLock;

use argosmith_model::{Field, Kind, Owner, Patch};

use crate::{Noted, Plan};

/// What has a `patch` field.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Patched {
    App,
    ArgoCd,
    Cluster,
    Controller,
    Pool,
    Project,
    Set,
}

/// A patch for a target that is not there.
pub struct IdlePatch {
    /// What has the patch.
    pub patched: Patched,
    /// The field of `patch!` that is given.
    pub target: &'static str,
    /// The fields that would have an effect.
    pub targets: Vec<&'static str>,
}

impl Plan {
    /// The `patch` of something whose only targets are `targets`.
    pub(crate) fn patch(
        &mut self,
        owner: &Owner,
        patch: &Field<Patch>,
        patched: Patched,
        targets: &[&'static str],
    ) -> Patch {
        static NONE: LazyLock<Patch> = LazyLock::new(Patch::default);
        let Some(patch) = patch.get() else {
            return NONE.clone();
        };
        let all = Patch::info().fields.iter().map(|field| field.name);
        for target in all.filter(|name| !targets.contains(name)) {
            if let Some(origin) = patch.given_at(target) {
                let idle = IdlePatch {
                    patched,
                    target,
                    targets: targets.to_vec(),
                };
                self.idle_patches.push(Noted::new(owner, origin, idle));
            }
        }
        patch.clone()
    }
}
