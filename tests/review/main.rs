//! `plan`, `graph`, `explain`, levels and policies.

mod acknowledgements;
mod commands;
mod explain;
mod faults;
mod formats;
mod generators;
mod git;
mod graph;
mod instances;
mod merges;
mod objects;
mod policies;
mod pools;
mod projects;
mod reading;
mod secrets;
mod sources;
mod support;
mod terraform;
mod unseen;
