//! Runs a team's own policies.

use std::panic::{AssertUnwindSafe, catch_unwind};

use argosmith_model::review::{Objections, Policy};
use argosmith_plan::{Plan, review};

use crate::{During, Panic, Problem, Report};

/// Their objections. A policy that panics is added to `panics`.
pub(crate) fn run_policies(plan: &Plan, panics: &mut Vec<Panic>) -> Vec<Problem> {
    let mut problems = Vec::new();
    if plan.fleet.all::<Policy>().next().is_none() {
        return problems;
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
            let said = said.or(panic.downcast_ref::<&str>().copied());
            panics.push(Panic {
                owner: policy.owner.clone(),
                origin: match looking_at {
                    Some(_) => policy.check.origin(),
                    None => policy.check_all.origin(),
                },
                said: said.map(Into::into),
                during: During::Policy(name.into(), looking_at.map(Into::into)),
            });
        }

        let fallback = format!(
            "this is the team's own policy, at {}",
            plan.place(policy.owner.call)
        );
        for objection in objections.into_vec() {
            let owner = &plan.deployment.applications[objection.application].owner;
            let help = policy.help.text_or(&fallback);
            Report::new(name, &mut problems).add(owner, objection.origin, objection.message, help);
        }
    }
    problems
}
