//! What merging would do to the clusters, from two versions of the repository.

mod acknowledged;
mod apps;
mod change;
mod comparer;
mod departures;
mod diff;
mod fate;
mod forbidden;
mod instances;
mod objects;
mod pools;
mod projects;
mod remains;
mod sets;
mod stranded;
mod terraform;
mod typed;
mod unreadable;
mod unrendered;
mod verdict;

pub use change::{Change, Impact, Subject};
pub use comparer::{Comparison, compare, destructions};
pub use diff::Difference;
pub use verdict::{VERDICTS, Verdict};
