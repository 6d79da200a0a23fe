//! Tests against the real tools. `cargo xtask e2e` installs those and runs them.

mod adopt;
mod apps;
mod core;
mod health;
mod install;
mod merges;
mod objects;
mod pools;
mod read;
mod rehearse;
mod revert;
mod review;
mod secrets;
mod sets;
