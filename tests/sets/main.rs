//! ApplicationSets, discovery and the rules on final objects, with no other tool.

mod cases;
mod declared;
mod discovery;
mod expansion;
mod fleets;
mod matching;
mod objects;
mod once;
mod projects;
mod versions;
