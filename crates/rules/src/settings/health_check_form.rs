use std::collections::BTreeSet;

use argosmith_model::settings::{HealthCheck, ShippedCheck};
use argosmith_model::{Kind, Origin, Owner, Value};
use argosmith_plan::Plan;
use argosmith_plan::settings::Selector;

use crate::Report;

rule! {
    /// A health check has no script, has two, or contradicts itself.
    ///
    /// Give exactly one of `lua`, `phases`, `conditions` and `shipped`, and list each phase or
    /// condition once.
    ///
    /// # Example
    /// ```rust
    /// health_check!(
    ///     group = "example.com",
    ///     kind = "Widget",
    ///     phases = phases!(healthy = ["Ready"], degraded = ["Ready"]),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// health_check!(
    ///     group = "example.com",
    ///     kind = "Widget",
    ///     phases = phases!(healthy = ["Ready"], degraded = ["Failed"]),
    /// )
    /// ```
    name = "health-check-form",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for check in plan.fleet.all::<HealthCheck>() {
        let owner = &check.owner;
        let forms = ["lua", "phases", "conditions", "shipped"].into_iter();
        let forms = Vec::from_iter(forms.filter_map(|name| Some((name, check.given_at(name)?))));
        if let [(first, _), (second, origin), ..] = forms[..] {
            let message =
                format!("a kind has one check, so either `{first}` or `{second}` would be lost");
            report.add(
                owner,
                origin,
                message,
                "keep one; `unset` removes one that is inherited",
            );
        }
        if check.lua.is_set() {
            continue;
        }
        let selector = Selector::new(check.group.text(), check.kind.text());
        if let Some(it) = check.phases.get() {
            listed_once(
                owner,
                [
                    it.healthy.value(),
                    it.degraded.value(),
                    it.suspended.value(),
                ],
                report,
            );
        } else if let Some(it) = check.conditions.get() {
            listed_once(
                owner,
                [
                    it.healthy.value(),
                    it.degraded.value(),
                    it.suspended.value(),
                ],
                report,
            );
        } else if !check.shipped.is_set() {
            let message = "this check has no script, so Argo CD would have nothing to run";
            report.add(
                owner,
                Origin::NONE,
                message,
                "add `lua`, `phases`, `conditions` or `shipped`",
            );
        } else if check.shipped.get() == Some(&ShippedCheck::CronJob)
            && check.kind.is_set()
            && selector != Selector::new("batch", "CronJob")
        {
            let message = format!(
                "this check reads the fields of a CronJob, and would call every `{selector}` Healthy"
            );
            let help = r#"write `group = "batch", kind = "CronJob"`"#;
            report.add(owner, check.shipped.origin(), message, help);
        }
    }
}

/// Reports an empty list of healthy values, and a value that stands for two kinds of health.
fn listed_once(owner: &Owner, lists: [Value; 3], report: &mut Report<'_>) {
    if lists[0].is_list() && lists[0].items().is_empty() {
        let message = "this list is empty, so the check could not tell when an object is healthy";
        report.add(owner, lists[0].origin, message, "list at least one");
    }
    let mut seen = BTreeSet::new();
    for value in lists.iter().flat_map(Value::items) {
        if !seen.insert(value.text().trim_end_matches("=True")) {
            let message = format!(
                "`{}` is listed twice, and can give only one health",
                value.text()
            );
            report.add(owner, value.origin, message, "keep one of them");
        }
    }
}
