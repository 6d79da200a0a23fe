//! Runs a team's own policies.

use std::panic::{AssertUnwindSafe, catch_unwind};

use argosmith_model::Origin;
use argosmith_model::review::{Objections, Policy};
use argosmith_plan::{Plan, Problem, review};

pub(crate) fn run_policies(plan: &Plan, problems: &mut Vec<Problem>) {
    if plan.fleet.all::<Policy>().next().is_none() {
        return;
    }
    let apps = review::deployed(plan);
    for policy in plan.fleet.all::<Policy>() {
        let (name, mut objections) = (policy.name.text(), Objections::default());
        let mut looking_at = None;
        let ran = catch_unwind(AssertUnwindSafe(|| {
            if let Some(check) = policy.check_all.get() {
                check.0(&apps, &mut objections);
            }
            if let Some(check) = policy.check.get() {
                for app in &apps {
                    looking_at = Some(app.name());
                    check.0(app, &mut objections);
                }
            }
        }));
        if let Err(panic) = ran {
            let said = panic.downcast_ref::<String>().map(String::as_str);
            let said = said
                .or(panic.downcast_ref::<&str>().copied())
                .unwrap_or("no message");
            let (on, origin): (_, Origin) = match looking_at {
                Some(app) => (format!(" on `{app}`"), policy.check.origin()),
                None => (String::new(), policy.check_all.origin()),
            };
            let message = format!(
                "the policy `{name}` panicked{on}, so the fleet is not checked against it: {said}"
            );
            let help =
                "a value may be absent: read it with `.text()` or `.unwrap_or(…)`, not `.unwrap()`";
            problems.push(Problem::new(
                "config-panic",
                &policy.owner,
                origin,
                message,
                help,
            ));
        }

        let fallback = format!(
            "this is the team's own policy, at {}",
            plan.place(policy.owner.call)
        );
        for objection in objections.into_vec() {
            let owner = &plan.deployment.applications[objection.application].owner;
            let help = policy.help.text_or(&fallback);
            problems.push(Problem::new(
                name,
                owner,
                objection.origin,
                objection.message,
                help,
            ));
        }
    }
}
