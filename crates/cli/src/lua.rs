//! Runs one of the fleet's health checks.

use argosmith_lua::{Assessment, Libraries, LuaError, Script};
use argosmith_model::Value;
use argosmith_plan::settings::Check;

/// What the check says of `object` at the time `now`.
pub fn assess(check: &Check, object: &Value, now: i64) -> Result<Assessment, LuaError> {
    let libraries = if check.open_libs {
        Libraries::Open
    } else {
        Libraries::Closed
    };
    Script::new(&check.script.text, libraries)?.assess(object, now)
}
