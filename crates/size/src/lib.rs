//! Replays a history of GitHub Actions jobs through a fleet's pools, and proposes their counts.
//!
//! It is a crate of its own so that a fleet's workspace can optimize it.

mod assign;
mod capacity;
mod counts;
mod fleet;
mod history;
mod periods;
mod pool;
mod records;
mod replay;
mod report;
mod search;
mod startup;
mod time;

pub use counts::Counts;
pub use fleet::size;
pub use history::{History, Slow, Tally};
pub use report::*;
pub use time::{HOURS, Millis};
