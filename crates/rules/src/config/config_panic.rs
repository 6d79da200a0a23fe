use std::collections::HashSet;

use crate::{During, Report, Stage};

rule! {
    /// A `#[declare]` function panicked.
    ///
    /// The fleet is then incomplete, and writing it would make Argo CD prune what is missing. No
    /// other rule runs until this is fixed. The message gives the file and line of the panic.
    ///
    /// # Example
    /// ```rust,staged
    /// let size = SIZES[3]; // SIZES has three items
    /// ```
    ///
    /// # Fix
    /// ```rust,staged
    /// let size = SIZES[2];
    /// ```
    name = "config-panic",
    level = Error,
    stage = check,
}

fn check(stage: &Stage, report: &mut Report<'_>) {
    // One broken helper fails each function that calls it.
    let mut seen = HashSet::new();
    for panic in &stage.panics {
        let said = panic.said.as_deref().unwrap_or("no message");
        let (message, help) = match &panic.during {
            During::Declaration(place) if !seen.insert((place, said)) => continue,
            During::Declaration(place) => {
                let place = place
                    .as_ref()
                    .map(|(file, line)| format!(" at {file}:{line}"));
                (
                    format!("the config panicked{}: {said}", place.unwrap_or_default()),
                    "fix that line; no fleet can be checked until then",
                )
            }
            During::Policy(name, app) => {
                let on = app
                    .as_ref()
                    .map(|app| format!(" on `{app}`"))
                    .unwrap_or_default();
                (
                    format!(
                        "the policy `{name}` panicked{on}, so the fleet is not checked against it: {said}"
                    ),
                    "a value may be absent: read it with `.text()` or `.unwrap_or(…)`, not `.unwrap()`",
                )
            }
        };
        report.add(&panic.owner, panic.origin, message, help);
    }
}
