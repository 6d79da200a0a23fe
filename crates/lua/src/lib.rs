//! Runs health checks as Argo CD does.
//!
//! Argo CD embeds gopher-lua. This crate embeds the reference Lua 5.1, gives it the same
//! libraries, and reads a script's result by the same rules. A script reaches neither the disk
//! nor the clock, and is stopped if it loops or eats memory.

mod error;
mod goto;
mod lint;
mod result;
mod sandbox;
mod tokens;

use argosmith_model::Value;
pub use error::{Fault, LuaError};
pub use lint::lint;
pub use result::{Assessment, STATUSES};

const MAX_BYTES: usize = 1 << 20;

/// Which standard libraries a script may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Libraries {
    /// Argo CD's default: the base functions, `table`, and `require("os")` for the time.
    Closed,
    /// What `useOpenLibs` gives: also `string`, `math`, `os` and `coroutine`.
    Open,
}

/// Checks that Argo CD can load a script, without running it.
pub fn parse(source: &str) -> Result<(), LuaError> {
    Script::new(source, Libraries::Closed).map(drop)
}

/// A health check that is known to parse.
#[derive(Clone, Debug)]
pub struct Script {
    source: String,
    libraries: Libraries,
}

impl Script {
    /// Parses a script.
    pub fn new(source: &str, libraries: Libraries) -> Result<Script, LuaError> {
        if source.len() > MAX_BYTES {
            let message = "it is larger than the limit of 1 MiB, which is all that argocd-cm holds";
            return Err(LuaError::new(Fault::Syntax, None, message));
        }
        let source = goto::lower(source)?;
        sandbox::compile(&source).map_err(|mut error| {
            // Text from a web page has these, and Lua's message shows half of one.
            let line = source
                .lines()
                .zip(1..)
                .find(|(_, line)| Some(*line) == error.line);
            if line.is_some_and(|(text, _)| text.contains('\u{a0}')) {
                error.message += "; the line has a no-break space, which is no space to Lua";
            }
            error
        })?;
        Ok(Script { source, libraries })
    }

    /// Runs the script on an object, in a fresh interpreter whose clock stands at `now`, in
    /// seconds since 1970.
    pub fn assess(&self, object: &Value, now: i64) -> Result<Assessment, LuaError> {
        if is_being_deleted(object) {
            return Ok(Assessment {
                status: "Progressing",
                message: "Pending deletion".to_owned(),
                line: None,
            });
        }
        sandbox::run(self.clone(), object.clone(), now)
    }
}

/// Argo CD runs no script on such an object, unless it is a hook that Argo CD still holds.
fn is_being_deleted(object: &Value) -> bool {
    let metadata = &object["metadata"];
    let mut finalizers = metadata["finalizers"].items().iter();
    !metadata["deletionTimestamp"].text().is_empty()
        && !finalizers.any(|name| *name == "argocd.argoproj.io/hook-finalizer")
}
