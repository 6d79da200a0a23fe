//! Runs the rules and the team's policies, and applies `allow` and the fleet's levels.

use std::collections::HashSet;

use argosmith_model::{Origin, Str};
use argosmith_plan::{Level, Plan, Problem};

use crate::review::{Catalogue, run_policies};
use crate::{Check, Report, config, rules};

/// A problem that stands, and its level.
pub struct Judged {
    /// The problem.
    pub problem: Problem,
    /// Its level.
    pub level: Level,
}

/// A value that is wrong in one of these ways is wrong for every other rule too.
const ROOT_CAUSES: [&str; 2] = ["invalid-value", "undeclared-reference"];

/// Every fault of `plan`, with those that the build stage found before it.
pub fn judge(plan: &Plan, mut problems: Vec<Problem>) -> Vec<Judged> {
    let catalogue = Catalogue::of(plan);
    let level = |problem: &Problem| catalogue.get(&problem.rule).level;
    problems.extend_from_slice(&plan.problems);
    for rule in rules() {
        let problems = &mut problems;
        let report = &mut Report { rule, problems };
        match rule.check {
            Some(Check::Plan(check)) => check(plan, report),
            Some(Check::Deployment(check)) => check(&plan.deployment, report),
            None => {}
        }
    }
    run_policies(plan, &mut problems);

    let mut used = HashSet::new();
    problems.retain(|problem| {
        let allowable = catalogue.get(&problem.rule).allowable;
        let mut allows = problem.owner.allow.entries();
        let allowed = allows.find(|(name, _)| allowable && *name.value == problem.rule);
        used.extend(allowed.map(|(name, _)| (name.origin, problem.rule.clone())));
        allowed.is_none() && level(problem).is_some()
    });
    drop_echoes(&catalogue, &mut problems);
    config::unused_allows(plan, &used, &mut problems);
    if problems
        .iter()
        .all(|problem| level(problem) < Some(Level::Error))
    {
        config::output_paths(plan, &mut problems);
    }
    let judged = |problem| {
        Some(Judged {
            level: level(&problem)?,
            problem,
        })
    };
    problems.into_iter().filter_map(judged).collect()
}

/// Drops each problem that another, under the same value, says better.
fn drop_echoes(catalogue: &Catalogue<'_>, problems: &mut Vec<Problem>) {
    let found: HashSet<(Origin, Str)> = problems
        .iter()
        .map(|problem| (problem.origin, problem.rule.clone()))
        .collect();
    problems.retain(|problem| {
        let entry = catalogue.get(&problem.rule);
        let is_root_cause = ROOT_CAUSES.contains(&problem.rule.as_str());
        let mut better = entry
            .yields_to
            .iter()
            .chain(ROOT_CAUSES.iter().filter(|_| !is_root_cause));
        // An error never gives way to a warning, or the fleet would compile.
        !better.any(|other| {
            found.contains(&(problem.origin, Str::literal(other)))
                && catalogue.get(other).level >= entry.level
        })
    });
}
