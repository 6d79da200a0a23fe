use argosmith_lua::Fault;

use crate::{Report, Survey};

rule! {
    /// A health check returns something that Argo CD cannot use.
    ///
    /// It must return a table whose `status` is Healthy, Suspended, Progressing, Missing, Degraded
    /// or Unknown, and whose `message`, if any, is a string. Another status shows as Unknown. With
    /// no result, or a message that is a number, the health is silently empty.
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
    /// return { status = "Ready" }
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
    name = "health-result",
    level = Error,
    allowable = true,
    plain = true,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    let errors = |fault| survey.scripts.errors(fault);
    for one in errors(Fault::UnknownStatus).chain(errors(Fault::BadResult)) {
        let help =
            "return a `status` of Healthy, Suspended, Progressing, Missing, Degraded or Unknown";
        one.report(one.with("the health would be Unknown"), help, report);
    }
    for one in errors(Fault::EmptyResult) {
        let help = "on every path, return a table whose `status` and `message` are strings; `tostring()` makes one";
        one.report(
            one.with("Argo CD would silently show no health"),
            help,
            report,
        );
    }
}
