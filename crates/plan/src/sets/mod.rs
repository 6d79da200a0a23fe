//! ApplicationSets of the user's own, and discovery.

mod destinations;
mod discovery;
mod entry;
mod generator;
mod set;
mod template;
mod text;

pub(crate) use discovery::discover;
pub(crate) use set::lower;
pub(crate) use text::with_actions;
