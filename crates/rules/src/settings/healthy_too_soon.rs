use argosmith_plan::settings::{Case, Check};

use super::scripts::locate;
use crate::{Report, Survey};

rule! {
    /// A health check that waits for a status calls an object Healthy that has none yet.
    ///
    /// Every object starts so. A sync wave would go ahead before the controller has even seen it. If that
    /// is meant, say so with a case that has no status.
    ///
    /// # Example
    /// ```rust
    /// health_check!(
    ///     group = "example.com",
    ///     kind = "Widget",
    ///     lua = "health/widget.lua",
    /// )
    /// ```
    /// ```lua config/health/widget.lua
    /// if obj.status == nil or obj.status.ready then return { status = "Healthy" } end
    /// return { status = "Progressing" }
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// health_check!(
    ///     group = "example.com",
    ///     kind = "Widget",
    ///     lua = "health/widget.lua",
    /// )
    /// ```
    /// ```lua config/health/widget.lua
    /// if obj.status ~= nil and obj.status.ready then return { status = "Healthy" } end
    /// return { status = "Progressing" }
    /// ```
    name = "healthy-too-soon",
    level = Warning,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    for (check, script) in survey.scripts.sound(survey.plan) {
        let is_meant =
            |case: &Case| case.object["status"].entries().is_empty() && case.status == "Healthy";
        let text = &check.script.text;
        if check.cases.iter().any(is_meant)
            || !text.contains("Progressing")
            || !text.contains("obj.status")
        {
            continue;
        }
        let got = script.assess(&check.all_cases()[0].object, Check::NOW);
        if let Some(got) = got.ok().filter(|got| got.status == "Healthy") {
            let text =
                "an object with no status is Healthy, so a wave would not wait for a new one"
                    .to_owned();
            let (origin, message) = locate(&check.script, check.script.origin, got.line, text);
            let help =
                "answer Progressing, or add a case with no status that expects `Health::Healthy`";
            report.add(&check.owner, origin, message, help);
        }
    }
}
