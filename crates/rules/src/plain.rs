//! Runs the rules on a repository of plain YAML, which has no config.

use argosmith_plan::Plan;
use argosmith_plan::settings::Selector;

use crate::review::Catalogue;
use crate::run::drop_echoes;
use crate::{Check, Inventory, Judged, Report, Survey, rules};

/// Every fault of a plan that [`argosmith_plan::of_plain`] has made.
pub fn judge_plain(plan: &Plan) -> Vec<Judged> {
    let (mut survey, mut problems) = (Survey::of(plan), Vec::new());
    survey.scripts.without_guesses();
    let application = Selector::new("argoproj.io", "Application");
    let mut checks = plan.settings.checks.iter();
    let inventory = Inventory::of(&plan.deployment)
        .with_pools(&plan.arc.pools)
        .partial(checks.any(|it| it.selector.matches(&application)));
    for rule in rules().filter(|rule| rule.plain) {
        let mut report = Report::new(rule.name, &mut problems);
        report.is_plain = true;
        match rule.check {
            Check::Deployment(check) | Check::Both(_, check) => {
                check(&plan.deployment, &mut report);
            }
            Check::Objects(check) | Check::PlanAndObjects(_, check) => {
                check(&inventory, &mut report);
            }
            Check::Plan(check) => check(plan, &mut report),
            Check::Survey(check) => check(&survey, &mut report),
            Check::Stage(_) | Check::Outcome(_) => {}
        }
    }
    let catalogue = Catalogue::of(plan);
    drop_echoes(&catalogue, &mut problems);
    let judged = problems.into_iter().filter_map(|problem| {
        let level = catalogue.get(&problem.rule).level?;
        Some(Judged { problem, level })
    });
    judged.collect()
}
