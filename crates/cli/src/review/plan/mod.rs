//! `plan`: what merging would do to the clusters, from two versions of the repository.

mod acknowledged;
mod apps;
mod change;
mod command;
mod compare;
mod departures;
mod diff;
mod fate;
mod forbidden;
mod instances;
mod objects;
mod pools;
mod projects;
mod remains;
mod render;
mod sets;
mod stranded;
mod terraform;
mod typed;
mod verdict;

pub use change::{Change, Impact, Subject};
pub use command::Flags;
pub(super) use command::run;
pub(super) use compare::destructions;
pub use compare::{Comparison, compare};
pub use diff::Difference;
pub use render::{COMMENT_LIMIT, human, json, markdown};
pub use verdict::{VERDICTS, Verdict};
