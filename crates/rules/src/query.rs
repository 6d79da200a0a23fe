//! The questions that need the rules: `workflows FOLDER [REPOSITORY]` and `sizing`.

use std::slice;

use argosmith_model::{Origin, Value};
use argosmith_plan::Plan;
use argosmith_plan::arc::Scope;
use argosmith_plan::arc::workflows::{self, Site, Tally, Verdict};

use crate::arc::no_runner_for_job;
use crate::config::unreadable_file;
use crate::findings;
use crate::sets::upper_case_extension;

/// Answers those queries, or any of [`argosmith_plan::answer`].
pub fn answer(plan: &Plan, query: &[String]) -> Result<Value, String> {
    match query {
        [name, arguments @ ..] if name == "workflows" => check_workflows(plan, arguments),
        [name] if name == "sizing" => serde_json::to_value(crate::sizing::Fleet::of(plan))
            .and_then(serde_json::from_value)
            .map_err(|error| error.to_string()),
        _ => argosmith_plan::answer(plan, query),
    }
}

/// Checks a folder that the config does not name.
fn check_workflows(plan: &Plan, arguments: &[String]) -> Result<Value, String> {
    let path = arguments.first().ok_or("no folder is given")?;
    let site = Site {
        repository: arguments.get(1).and_then(|url| Scope::parse(url)),
        enterprise: None,
    };
    let mut tally = Tally::default();
    let folder = workflows::read(plan, path, Origin::NONE, site, &mut tally);
    let folders = slice::from_ref(&folder);
    let judged = [
        unreadable_file::RULE.judge(|report| unreadable_file::workflows(folders, report)),
        upper_case_extension::RULE.judge(|report| upper_case_extension::workflows(folders, report)),
        no_runner_for_job::RULE.judge(|report| no_runner_for_job::workflows(plan, folders, report)),
    ];
    // No token raises these, so there is no need to gather those of one line.
    let each = judged.into_iter().flatten();
    let findings = each.flat_map(|one| findings(vec![one], "", "")).collect();
    serde_json::to_value(Verdict { findings, tally })
        .and_then(serde_json::from_value)
        .map_err(|error| error.to_string())
}
