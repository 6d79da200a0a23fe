//! Bounds the work of one rendering.
//!
//! Values share their parts, so a short loop can build one that is far too large or deep to print,
//! compare or drop. Only a function makes a value, so each call pays for what goes in and comes out.

use std::cell::Cell;

use argosmith_yaml::MAX_DEPTH;
use gotmpl::Value as Go;

use super::{Failure, Outcome};

/// In bytes of text. A node or a call counts as [`NODE`] bytes.
const BUDGET: usize = 16 << 20;
const NODE: usize = 32;

thread_local! {
    /// Template functions get only their arguments.
    static LEFT: Cell<usize> = const { Cell::new(BUDGET) };
}

/// Starts a rendering.
pub fn renew() {
    LEFT.set(BUDGET);
}

pub(super) fn spend(bytes: usize) -> Outcome<()> {
    LEFT.set(LEFT.get().checked_sub(bytes).ok_or(Failure::TooLarge)?);
    Ok(())
}

/// Runs a function, if the budget covers it.
pub(super) fn call(body: fn(&[Go]) -> Outcome, arguments: &[Go]) -> Outcome {
    arguments.iter().try_for_each(|value| pay(value, 0))?;
    let result = body(arguments)?;
    pay(&result, 0).map(|()| result)
}

fn pay(value: &Go, depth: usize) -> Outcome<()> {
    if depth > MAX_DEPTH {
        return Err(Failure::TooLarge);
    }
    spend(NODE + value.as_str().map_or(0, str::len))?;
    match value {
        Go::List(items) => items.iter().try_for_each(|item| pay(item, depth + 1)),
        Go::Map(map) => map
            .iter()
            .try_for_each(|(key, item)| spend(key.len()).and_then(|()| pay(item, depth + 1))),
        _ => Ok(()),
    }
}
