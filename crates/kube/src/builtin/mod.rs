//! Kubernetes' own kinds: their types in each version, and what the API server asks beyond those.

mod catalog;

pub use catalog::{Kind, OLDEST, definition, groups, has_group, is_retired, kinds, newest};
