//! What a snapshot deploys, by name and in the fleet's terms: pools, charts and its clusters' names.

mod app;
mod instance;
mod pool;
mod set;

pub use app::{App, is_generated};
pub use instance::{InstanceState, instances, rendered_instances};
pub use pool::Pool;
pub use set::{SetState, UnseenSet, unseen_sets};
