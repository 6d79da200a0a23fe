//! The work tree and its commits as a [`Repository`](argosmith_argocd::Repository), and rendering.

mod clone;
mod files;
mod instances;
pub mod render;

pub use clone::{Base, GitClone};
pub use files::{committable, folder};
pub use instances::{is_among, of_one_argocd};
