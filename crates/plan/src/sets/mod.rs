//! ApplicationSets of the user's own, and discovery.

mod destinations;
mod discovery;
mod entry;
mod generator;
mod set;
mod template;
mod text;

pub(crate) use discovery::discover;
pub use discovery::{Pattern, Searched};
pub use entry::{KEYS, Malformed};
pub use set::PlannedSet;
pub(crate) use set::lower;
pub(crate) use text::with_actions;

use crate::Noted;

/// Sets and discoveries, lowered.
#[derive(Default)]
pub struct Lowered {
    /// The user's own sets.
    pub sets: Vec<PlannedSet>,
    /// The folder of each discovery.
    pub searched: Vec<Searched>,
    /// What keeps files in those folders from being apps.
    pub malformed: Vec<Noted<Malformed>>,
}
