//! One walk over the fields of every declaration.

use argosmith_model::{AnyDeclared, FieldInfo, Invalid, KindInfo, Origin, Seen};
use argosmith_plan::Plan;

/// What the walk has come across, each with its declaration and its place.
#[derive(Default)]
pub(crate) struct Fields<'a> {
    pub invalid: Vec<(&'a dyn AnyDeclared, Origin, Invalid)>,
    /// The references to a kind and a name that nothing declares.
    pub dangling: Vec<(&'a dyn AnyDeclared, Origin, &'static KindInfo, String)>,
    /// The required fields that are not set. A workload may yet get them where it is placed.
    pub unset: Vec<(
        &'a dyn AnyDeclared,
        Origin,
        &'static KindInfo,
        &'static FieldInfo,
    )>,
}

impl<'a> Fields<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let mut fields = Fields::default();
        for one in plan.fleet.declarations() {
            one.visit(&mut |seen| match seen {
                Seen::Invalid(origin, invalid) => fields.invalid.push((one, origin, invalid)),
                Seen::Reference(_, kind, name) if plan.fleet.find(kind, name).is_some() => {}
                Seen::Reference(origin, kind, name) => {
                    fields.dangling.push((one, origin, kind, name.into()))
                }
                Seen::Missing(origin, kind, field) => fields.unset.push((one, origin, kind, field)),
            });
        }
        fields
    }
}
