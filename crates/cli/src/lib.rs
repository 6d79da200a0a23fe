//! The Argosmith command line. A fleet's `xtask` calls [`main`]; the rest is not a stable API.

#[doc(hidden)]
pub mod adopt;
mod check;
#[doc(hidden)]
pub mod cluster;
mod commands;
#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod generate;
#[doc(hidden)]
pub mod health;
#[doc(hidden)]
pub mod project;
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod review;
mod style;

#[doc(hidden)]
pub use argosmith_tree as tree;
pub use commands::main;
#[doc(hidden)]
pub use commands::{Cli, Outcome};
