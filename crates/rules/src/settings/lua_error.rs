use argosmith_lua::Fault;

use crate::{Report, Survey};

rule! {
    /// A health check raises an error, most often by indexing a field that is not there.
    ///
    /// Every object starts without a `status`, and its health is Unknown for as long as the script
    /// fails. Each check is run on such an object, on one with an empty `status`, and on its cases.
    /// The first two take their `spec` and `metadata` from the first case, so give a case if the
    /// script relies on a field that the CRD requires.
    ///
    /// # Example
    /// ```rust
    /// health_check!(
    ///     group = "example.com",
    ///     kind = "Widget",
    ///     lua = "widget.lua",
    /// )
    /// ```
    /// ```lua config/widget.lua
    /// return { status = obj.status.ready and "Healthy" or "Progressing" }
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// health_check!(
    ///     group = "example.com",
    ///     kind = "Widget",
    ///     lua = "widget.lua",
    /// )
    /// ```
    /// ```lua config/widget.lua
    /// local status = obj.status or {}
    /// return { status = status.ready and "Healthy" or "Progressing" }
    /// ```
    name = "lua-error",
    level = Error,
    allowable = true,
    plain = true,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    for one in survey.scripts.errors(Fault::Runtime) {
        let help = match one.error.message.contains("nil") {
            true if report.is_plain => {
                "guard what may be missing, as in `local status = obj.status or {}`"
            }
            true => {
                "guard what may be missing, as in `local status = obj.status or {}`; if the field is always there, give a first case that has it"
            }
            false => "correct the script",
        };
        one.report(one.with("its health would be Unknown"), help, report);
    }
}
