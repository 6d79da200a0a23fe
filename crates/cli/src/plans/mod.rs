//! Prints a plan: for a terminal, a pull request or a tool.

mod entries;
mod human;
mod json;
mod markdown;
mod objects;

pub use self::human::{human, without_config};
pub use self::json::json;
pub use self::markdown::{COMMENT_LIMIT, markdown};
pub use self::objects::unrendered;
