use argosmith_lua::Fault;

use crate::{Report, Survey};

rule! {
    /// A health check or a resource action is not valid Lua.
    ///
    /// Argo CD reads a script only when it meets an object of that kind, whose health is then
    /// Unknown.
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
    /// return { status = "Healthy"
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
    /// return { status = "Healthy" }
    /// ```
    name = "lua-syntax",
    level = Error,
    plain = true,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    for one in survey.scripts.errors(Fault::Syntax) {
        let text = one.with("the health of every such object would be Unknown");
        one.report(
            format!("this Lua does not parse: {text}"),
            "correct the script",
            report,
        );
    }
}
