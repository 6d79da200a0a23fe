//! Runs the rules on a repository of plain YAML, which has no config.

use std::sync::Arc;

use argosmith_argocd::{Deployment, Repository};
use argosmith_model::Fleet;
use argosmith_plan::handover::Remarked;
use argosmith_plan::{Noted, lower};

use crate::review::Catalogue;
use crate::run::drop_echoes;
use crate::{Check, Inventory, Judged, Report, charts, rules};

/// These report that something is absent. Only a config says what its clusters have from elsewhere.
const NEED_ALL_FACTS: [&str; 3] = ["chart-needs-api", "missing-object", "unknown-destination"];

/// Every fault of what `files` deploy, given what rendering has shown.
pub fn judge_plain(
    deployment: Deployment,
    remarks: Vec<Noted<Remarked>>,
    files: Arc<dyn Repository>,
) -> Vec<Judged> {
    let mut plan = lower(Fleet::default(), ".", files);
    (plan.deployment, plan.remarks) = (deployment, Some(remarks));
    let (inventory, mut problems) = (Inventory::of(&plan.deployment).partial(), Vec::new());
    for rule in rules().filter(|rule| !NEED_ALL_FACTS.contains(&rule.name)) {
        let mut report = Report::new(rule.name, &mut problems);
        report.is_plain = true;
        match rule.check {
            Check::Deployment(check) | Check::Both(_, check) => {
                check(&plan.deployment, &mut report);
            }
            Check::Objects(check) | Check::PlanAndObjects(_, check) => {
                check(&inventory, &mut report);
            }
            // The plan only carries the remarks and the files to these.
            Check::Plan(check) if charts::RULES.iter().any(|it| it.name == rule.name) => {
                check(&plan, &mut report);
            }
            _ => {}
        }
    }
    let catalogue = Catalogue::of(&plan);
    drop_echoes(&catalogue, &mut problems);
    let judged = problems.into_iter().filter_map(|problem| {
        let level = catalogue.get(&problem.rule).level?;
        Some(Judged { problem, level })
    });
    judged.collect()
}
