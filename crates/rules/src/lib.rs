//! The rules that an Argosmith fleet must pass to compile.
//!
//! Each rule is one file with its docs and its check. Rules read the plan, which is what would
//! really be deployed, so a patch cannot hide a fault from them. They do no I/O.

#[macro_use]
mod rule;

mod apps;
mod arc;
mod charts;
pub mod config;
mod findings;
mod incomplete;
mod install;
mod locate;
mod objects;
mod plain;
mod query;
pub mod review;
mod run;
mod schema;
mod secrets;
mod sets;
mod settings;
pub mod sizing;
mod slip;
mod stage;
mod survey;

pub use findings::findings;
pub use locate::locate;
pub use objects::Inventory;
pub use plain::judge_plain;
pub use query::answer;
pub use rule::{Check, Problem, Report, Rule};
pub use run::{Judged, Outcome, judge, judge_examined, judge_stage};
pub use stage::{During, Forgotten, Panic, Stage, Unreached};
pub use survey::Survey;

/// Every rule, in the order in which they run.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    let areas = [
        config::RULES,
        apps::RULES,
        charts::RULES,
        arc::RULES,
        secrets::RULES,
        sets::RULES,
        schema::RULES,
        objects::RULES,
        install::RULES,
        settings::RULES,
        review::RULES,
    ];
    areas.into_iter().flatten().chain(config::LAST).copied()
}

/// The rule of that name.
pub fn rule(name: &str) -> Option<&'static Rule> {
    rules().find(|rule| rule.name == name)
}

/// Whether the rule of that name can find more once charts are rendered and objects validated.
fn reads_objects(name: &str) -> bool {
    let mut rules = [charts::RULES, schema::RULES].into_iter().flatten();
    rules.any(|rule| rule.name == name)
        || rule(name)
            .is_some_and(|it| matches!(it.check, Check::Objects(_) | Check::PlanAndObjects(..)))
}
