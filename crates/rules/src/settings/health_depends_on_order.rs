use argosmith_model::{Value, object};
use argosmith_plan::settings::Check;

use super::scripts::locate;
use crate::{Report, Survey};

rule! {
    /// A health check calls an object Healthy or Degraded, depending on the order of its conditions.
    ///
    /// Controllers promise no order, so a failed object may pass for healthy. Each case is tried with its
    /// conditions reversed, and so is `Ready` beside each other condition that the script names.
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
    /// for _, c in ipairs((obj.status or {}).conditions or {}) do
    ///   if c.type == "Synced" and c.status == "False" then return { status = "Degraded" } end
    ///   if c.type == "Ready" and c.status == "True" then return { status = "Healthy" } end
    /// end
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
    /// local status = "Progressing"
    /// for _, c in ipairs((obj.status or {}).conditions or {}) do
    ///   if c.type == "Synced" and c.status == "False" then return { status = "Degraded" } end
    ///   if c.type == "Ready" and c.status == "True" then status = "Healthy" end
    /// end
    /// return { status = status }
    /// ```
    name = "health-depends-on-order",
    level = Warning,
    plain = true,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    for (check, script) in survey.scripts.sound(survey.plan) {
        let cases = check.all_cases();
        let objects = cases.iter().map(|case| case.object.clone());
        for mut object in objects.chain(probes(check, &cases[0].object)) {
            if object["status"]["conditions"].items().len() < 2 {
                continue;
            }
            let one = script.assess(&object, Check::NOW);
            object
                .entry("status")
                .entry("conditions")
                .items_mut()
                .reverse();
            let (Ok(one), Ok(other)) = (one, script.assess(&object, Check::NOW)) else {
                continue;
            };
            let line = match (one.status, other.status) {
                ("Healthy", "Degraded") => one.line,
                ("Degraded", "Healthy") => other.line,
                _ => continue,
            };
            let shown =
                |it: &Value| format!("{}={}", it["type"].text(), it["status"].scalar_text());
            let conditions =
                Vec::from_iter(object["status"]["conditions"].items().iter().map(shown));
            let text = format!(
                "an object with {} is Healthy or Degraded, depending on which comes first",
                conditions.join(" and ")
            );
            let (origin, message) = locate(&check.script, check.script.origin, line, text);
            let help = report.advice(
                "look at every condition before you answer Healthy, or use `conditions!`",
                "look at every condition before you answer Healthy",
            );
            report.add(&check.owner, origin, message, help);
            break;
        }
    }
}

/// An object that is ready and has failed in another respect, for each type that the script tests.
fn probes<'a>(check: &'a Check, bare: &'a Value) -> impl Iterator<Item = Value> {
    let compared = check.script.text.split(".type == ").skip(1);
    let types = compared.filter_map(|rest| rest.split(['"', '\'']).nth(1));
    types.filter(|name| *name != "Ready").map(|name| {
        let condition = |name: &str, status: &str| object! { "type": name, "status": status, "reason": "", "message": "" };
        let conditions = [condition("Ready", "True"), condition(name, "False")];
        let mut object = bare.clone();
        object.set("status", object! { "conditions": conditions });
        object
    })
}
