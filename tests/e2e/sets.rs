//! ApplicationSets, discovery and projects, against the real controllers.

#[path = "../sets/cases.rs"]
mod cases;
pub mod controller;
mod fleet;
#[path = "../sets/fleets.rs"]
mod fleets;
mod generators;
mod projects;
