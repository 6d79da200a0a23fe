//! The blocks and texts that refer to no declaration.

pub(crate) mod existing;
pub(crate) mod git;
pub(crate) mod identity;
pub(crate) mod network;
pub(crate) mod placement;
pub(crate) mod plugin;
pub(crate) mod pool_set;
pub(crate) mod provider;
pub(crate) mod rbac;
pub(crate) mod resources;
pub(crate) mod schedule;
pub(crate) mod setting_texts;
pub(crate) mod source;
pub(crate) mod sync;
