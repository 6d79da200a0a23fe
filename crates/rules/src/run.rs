//! Runs the rules and the team's policies, and applies `allow` and the fleet's levels.

use std::collections::HashSet;

use argosmith_model::{Origin, Str};
use argosmith_plan::handover::Examined;
use argosmith_plan::{Level, Plan};

use crate::review::{Catalogue, run_policies};
use crate::{Check, Inventory, Problem, Report, Rule, Stage, Survey, config, incomplete, rules};

/// A problem that stands, and its level.
pub struct Judged {
    /// The problem.
    pub problem: Problem,
    /// Its level.
    pub level: Level,
}

/// What the rules that ran before have found.
pub struct Outcome<'a> {
    pub(crate) plan: &'a Plan,
    /// Each `allow` that has silenced something, and its rule.
    pub(crate) used: &'a HashSet<(Origin, Str)>,
    pub(crate) has_errors: bool,
}

/// A value that is wrong in one of these ways is wrong for every other rule too.
static ROOT_CAUSES: [&Rule; 2] = [
    &config::invalid_value::RULE,
    &config::undeclared_reference::RULE,
];

impl Rule {
    /// What `check` reports under this rule, at the rule's own level.
    pub(crate) fn judge(&self, check: impl FnOnce(&mut Report<'_>)) -> Vec<Judged> {
        let (mut problems, level) = (Vec::new(), self.level);
        check(&mut Report::new(self.name, &mut problems));
        let judged = |problem| Judged { problem, level };
        problems.into_iter().map(judged).collect()
    }
}

/// The faults of a config's code. With declarations missing, other rules would raise false alarms.
pub fn judge_stage(stage: &Stage) -> Vec<Judged> {
    let mut judged = Vec::new();
    for rule in rules() {
        if let Check::Stage(check) = rule.check {
            judged.extend(rule.judge(|report| check(stage, report)));
        }
    }
    judged
}

/// Every fault of `plan`, and of the code that declares it.
pub fn judge(plan: &Plan, mut stage: Stage) -> Vec<Judged> {
    let catalogue = Catalogue::of(plan);
    let level = |problem: &Problem| catalogue.get(&problem.rule).level;
    let objections = run_policies(plan, &mut stage.panics);
    let survey = Survey::of(plan);
    let inventory = Inventory::of(&plan.deployment).with_pools(&plan.arc.pools);
    let run = |rule: &Rule, report: &mut Report<'_>| match rule.check {
        Check::Plan(check) => check(plan, report),
        Check::Deployment(check) => check(&plan.deployment, report),
        Check::Both(declared, deployed) => {
            declared(plan, report);
            deployed(&plan.deployment, report);
        }
        Check::Objects(check) => check(&inventory, report),
        Check::PlanAndObjects(declared, deployed) => {
            declared(plan, report);
            deployed(&inventory, report);
        }
        Check::Survey(check) => check(&survey, report),
        Check::Stage(check) => check(&stage, report),
        Check::Outcome(_) => {}
    };
    let mut problems = Vec::new();
    for rule in incomplete::RULES {
        run(rule, &mut Report::new(rule.name, &mut problems));
    }
    let calls = incomplete::calls(plan, &problems);
    for rule in rules().filter(|rule| incomplete::RULES.iter().all(|ran| ran.name != rule.name)) {
        let mut report = Report::new(rule.name, &mut problems);
        report.config = Some((plan, &calls));
        run(rule, &mut report);
    }
    problems.extend(objections);

    let mut used = HashSet::new();
    problems.retain(|problem| {
        let allowable = catalogue.get(&problem.rule).allowable;
        let mut allows = problem.owner.allow.entries();
        let allowed = allows.find(|(name, _)| allowable && *name.value == problem.rule);
        used.extend(allowed.map(|(name, _)| (name.origin, problem.rule.clone())));
        allowed.is_none() && level(problem).is_some()
    });
    drop_echoes(&catalogue, &mut problems);
    for rule in rules() {
        if let Check::Outcome(check) = rule.check {
            let has_errors = problems.iter().any(|one| level(one) == Some(Level::Error));
            let outcome = Outcome {
                plan,
                used: &used,
                has_errors,
            };
            check(&outcome, &mut Report::new(rule.name, &mut problems));
        }
    }
    let judged = |problem| {
        Some(Judged {
            level: level(&problem)?,
            problem,
        })
    };
    problems.into_iter().filter_map(judged).collect()
}

/// The faults that show only once `plan` has taken in what the command line has examined.
pub fn judge_examined(plan: &mut Plan, examined: Examined) -> Vec<Judged> {
    let key = |Judged { problem, .. }: &Judged| {
        (
            problem.rule.clone(),
            problem.origin,
            problem.message.clone(),
        )
    };
    let known: HashSet<_> = judge(plan, Stage::default()).iter().map(key).collect();
    plan.take_in(examined);
    let mut judged = judge(plan, Stage::default());
    judged.retain(|one| !known.contains(&key(one)));
    judged
}

/// Drops each problem that another, under the same value, says better.
pub(crate) fn drop_echoes(catalogue: &Catalogue<'_>, problems: &mut Vec<Problem>) {
    let root_causes = ROOT_CAUSES.map(|rule| rule.name);
    let found: HashSet<(Origin, Str)> = problems
        .iter()
        .map(|problem| (problem.origin, problem.rule.clone()))
        .collect();
    problems.retain(|problem| {
        let entry = catalogue.get(&problem.rule);
        let is_root_cause = root_causes.contains(&problem.rule.as_str());
        let mut better = entry
            .yields_to
            .iter()
            .chain(root_causes.iter().filter(|_| !is_root_cause));
        // An error never gives way to a warning, or the fleet would compile.
        !better.any(|other| {
            found.contains(&(problem.origin, Str::literal(other)))
                && catalogue.get(other).level >= entry.level
        })
    });
}
