use argosmith_lua::Fault;

use crate::{Report, Survey};

rule! {
    /// A script does something that the build does not let it do, so it cannot be tested.
    ///
    /// The build gives a script no files, processes, environment or random numbers, and takes
    /// `goto` only as a jump to the end of a `for` or `while` loop. Argo CD may permit more; with
    /// `allow`, the script ships untested from that point on.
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
    /// return dofile("/etc/shared.lua")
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
    name = "lua-untestable",
    level = Error,
    allowable = true,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    for one in survey.scripts.errors(Fault::Unsupported) {
        let help = match one.is_action {
            true => "correct the script",
            false => "do without it",
        };
        one.report(one.with("the check would ship untested"), help, report);
    }
}
