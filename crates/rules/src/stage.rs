//! What the build stage learns of a config's code.

use argosmith_model::{Origin, Owner};

/// The config's code, and how it ran.
#[derive(Default)]
pub struct Stage {
    /// The folder of its source files, from the one that holds `manifests/`.
    pub source: String,
    /// The files there that no `mod` line reaches.
    pub unreached: Vec<Unreached>,
    /// The functions that give a whole declaration, lack `#[declare]`, and are used by nothing.
    pub forgotten: Vec<Forgotten>,
    /// Each circle of `#[declare]` functions that call each other, by name and place.
    pub cycles: Vec<Vec<(&'static str, Origin)>>,
    /// Its panics.
    pub panics: Vec<Panic>,
}

/// A source file that is not compiled.
pub struct Unreached {
    /// From the folder that holds `manifests/`.
    pub path: String,
    /// The folder of the module that would name it.
    pub folder: String,
    /// The name that it would have there.
    pub module: String,
}

/// A function that may be meant to have `#[declare]`.
pub struct Forgotten {
    /// Its name.
    pub name: String,
    /// The macro whose result it returns.
    pub kind: &'static str,
    /// Its line.
    pub origin: Origin,
}

/// A panic in the user's code.
pub struct Panic {
    /// The declaration whose code it is.
    pub owner: Owner,
    /// The function that was running.
    pub origin: Origin,
    /// Its message, if that is text.
    pub said: Option<String>,
    /// What that function is.
    pub during: During,
}

/// What was running at a panic.
pub enum During {
    /// A `#[declare]` function. The panic was in this file and line, if that is known.
    Declaration(Option<(String, u32)>),
    /// The policy of this name, perhaps on one app.
    Policy(String, Option<String>),
}
