//! Real workspaces, built by Cargo: what the compiler says of a fleet, and what `generate` does.

mod commands;
mod errors;
mod expect;
mod forgotten;
mod formatting;
mod fresh;
mod generate;
mod git;
mod never_lost;
mod render;
mod safety;
mod tools;
