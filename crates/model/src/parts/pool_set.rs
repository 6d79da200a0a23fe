//! Which ApplicationSet delivers a pool.

use crate::{ChoiceInfo, Name, Origin, Seen, Setting, Shape, Value, VariantInfo};

/// An ApplicationSet, or none.
#[derive(Clone)]
#[non_exhaustive]
pub enum PoolSet {
    /// The set of that name.
    Named(Name),
    /// No set.
    Standalone,
}

/// Gives a pool an Application of its own, outside any ApplicationSet: `set = standalone`.
#[allow(non_upper_case_globals)]
pub const standalone: PoolSet = PoolSet::Standalone;

impl Setting for PoolSet {
    fn shape() -> Shape {
        const STANDALONE: ChoiceInfo = ChoiceInfo {
            name: "PoolSet",
            variants: &[VariantInfo {
                path: "standalone",
                text: "(standalone)",
                docs: " An Application of its own.",
            }],
        };
        Shape::Either(vec![Name::shape(), Shape::Choice(&STANDALONE)])
    }

    fn export(&self) -> Value {
        match self {
            PoolSet::Named(name) => name.export(),
            PoolSet::Standalone => "(standalone)".into(),
        }
    }

    fn visit(&self, origin: Origin, see: &mut dyn FnMut(Seen<'_>)) {
        if let PoolSet::Named(name) = self {
            name.visit(origin, see);
        }
    }
}

converts!(PoolSet: PoolSet => |set| set);
converts_text!(PoolSet, |name| PoolSet::Named(Name::new(name)));
