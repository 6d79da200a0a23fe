use argosmith_lua::Fault;

use crate::{Report, Survey};

rule! {
    /// A script uses a Lua library that Argo CD keeps closed.
    ///
    /// Scripts get the base functions and `table`, and `require("os")` for the time. They get
    /// neither `string`, and so no method such as `s:match()`, nor `math`. A health check can open
    /// them with `open_libs = true`; a resource action cannot.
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
    /// return { status = "Healthy", message = obj.kind:lower() }
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// health_check!(
    ///     group = "example.com",
    ///     kind = "Widget",
    ///     lua = "widget.lua",
    ///     open_libs = true,
    /// )
    /// ```
    /// ```lua config/widget.lua
    /// return { status = "Healthy", message = obj.kind:lower() }
    /// ```
    name = "lua-closed-library",
    level = Error,
    allowable = true,
    plain = true,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    for one in survey.scripts.errors(Fault::ClosedLibrary) {
        let help = match one.is_action {
            true => "do without it: no setting opens the libraries for an action",
            false if report.is_plain => {
                "set `resource.customizations.useOpenLibs.<group>_<Kind>` to \"true\", or do without the library"
            }
            false => "add `open_libs = true` to the check, or do without the library",
        };
        one.report(one.with("the health would be Unknown"), help, report);
    }
}
