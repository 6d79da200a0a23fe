//! The Argosmith command line. A fleet's `xtask` calls [`main`]; the rest is not a stable API.

#[doc(hidden)]
pub mod commands;
mod diagnosis;
mod findings;
mod lua;
#[doc(hidden)]
pub mod manifests;
#[doc(hidden)]
pub mod manual;
#[doc(hidden)]
pub mod objects;
mod outcome;
mod plans;
#[doc(hidden)]
pub mod project;
#[doc(hidden)]
pub mod repository;
mod site;
mod style;
#[doc(hidden)]
pub mod tools;
mod workspace;

#[doc(hidden)]
pub use argosmith_tree as tree;
pub use commands::main;
#[doc(hidden)]
pub use outcome::Outcome;
