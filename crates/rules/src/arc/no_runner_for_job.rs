use argosmith_plan::arc::workflows::{Folder, Request};
use argosmith_plan::{Cause, Plan};

use super::runners::Runners;
use crate::Report;
use crate::slip::is_slip;

rule! {
    /// A workflow's job asks for a runner that its repository does not have.
    ///
    /// GitHub accepts any `runs-on`, and the job queues until it times out while everything is green. One
    /// runner must have every label that the job names, and a pool has only its name and its `labels`: not
    /// `self-hosted`, `linux` or `x64`.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", ..standard()),
    /// workflows!(path = "../.github/workflows", repo = "https://github.com/acme/app"),
    /// ```
    /// ```yaml .github/workflows/ci.yml
    /// on: push
    /// jobs:
    ///   test:
    ///     runs-on: [self-hosted, linux]
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ..standard()),
    /// workflows!(path = "../.github/workflows", repo = "https://github.com/acme/app"),
    /// ```
    /// ```yaml .github/workflows/ci.yml
    /// on: push
    /// jobs:
    ///   test:
    ///     runs-on: linux
    /// ```
    name = "no-runner-for-job",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    if !plan.arc.workflows.is_empty() {
        workflows(plan, &plan.arc.workflows, report);
    }
}

pub(crate) fn workflows(plan: &Plan, folders: &[Folder], report: &mut Report<'_>) {
    let runners = Runners::of(plan);
    for folder in folders {
        for request in &folder.requests {
            let Some(refusal) = runners.refusal(&folder.site, request) else {
                continue;
            };
            let advice = advice_for_a_pool(plan, request);
            let cause = advice.is_none().then_some(Cause::UnknownRunner);
            let help = match (report.is_plain, advice) {
                (true, Some(advice)) => advice,
                // Plain YAML does not list the runners that are elsewhere.
                (true, None) => continue,
                (false, _) => refusal.help,
            };
            let place = match refusal.origin == request.origin {
                true => String::new(),
                false => format!(" at {}", request.origin),
            };
            let message = format!(
                "the job `{}`{place} would queue for ever: {}",
                request.job, refusal.cause
            );
            report.add(&folder.owner, refusal.origin, message, help);
            report.because(cause);
        }
    }
}

/// What to write in plain YAML, if the job is plainly meant for one of the pools.
fn advice_for_a_pool(plan: &Plan, request: &Request) -> Option<String> {
    let asked = Vec::from_iter(request.labels.iter().map(|it| it.text().to_lowercase()));
    let pools = || {
        plan.arc
            .pools
            .iter()
            .map(|it| (it, it.scale_set.text().to_lowercase()))
    };
    if let Some((_, name)) = pools().find(|(_, name)| asked.contains(name)) {
        return Some(format!(
            "a pool answers only to its name, its `scaleSetLabels` and its group: write `runs-on: {name}`"
        ));
    }
    let meant = pools().find(|(pool, name)| {
        let others = [pool.placed.name.as_str(), pool.placed.app_name.text()];
        let is_near = |it: &String| is_slip(it, name) || it.replace('_', "-") == pool.object_name();
        asked
            .iter()
            .any(|it| is_near(it) || asked.len() == 1 && others.contains(&it.as_str()))
    });
    meant.map(|(_, name)| {
        format!("did you mean `{name}`? That is the name that the pool has on GitHub")
    })
}
