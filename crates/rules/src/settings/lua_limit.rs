use argosmith_lua::Fault;

use crate::{Report, Survey};

rule! {
    /// A health check does not finish, or uses more than 64 MB.
    ///
    /// Argo CD stops a script after one second, on each refresh of each such object, and sets no
    /// limit on memory. The build stops one after ten million instructions or 0.9 seconds.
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
    /// while obj.status == nil do end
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
    /// return { status = obj.status and "Healthy" or "Progressing" }
    /// ```
    name = "lua-limit",
    level = Error,
    plain = true,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    for one in survey.scripts.errors(Fault::Limit) {
        let text = one.with("it would hold up Argo CD's controller on every refresh");
        one.report(text, "see that every loop ends", report);
    }
}
