//! The work tree and its commits as a [`Repository`](argosmith_argocd::Repository), and rendering.

mod clone;
mod files;
pub mod render;

pub use clone::{Base, GitClone};
pub use files::{committable, folder};
