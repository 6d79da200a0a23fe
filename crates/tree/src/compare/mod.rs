//! What merging would do to the clusters, from two versions of the repository.

mod acknowledged;
mod apps;
mod change;
mod comparer;
mod departures;
mod dependents;
mod diff;
mod fate;
mod forbidden;
mod instances;
mod kinds;
mod leads;
mod object_change;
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
mod updates;
mod verdict;

pub use change::{Change, Impact, Subject};
pub use comparer::{Comparison, Rendered, Unrendered, compare, compare_rendered, destructions};
pub use diff::Difference;
pub use leads::{Lead, leads};
pub use object_change::{Action, AppObjects, ObjectChange};
pub use verdict::{VERDICTS, Verdict};
