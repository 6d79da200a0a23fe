use argosmith_plan::Plan;
use argosmith_plan::arc::workflows::Folder;

use super::runners::Runners;
use crate::Report;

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
            let place = match refusal.origin == request.origin {
                true => String::new(),
                false => format!(" at {}", request.origin),
            };
            let message = format!(
                "the job `{}`{place} would queue for ever: {}",
                request.job, refusal.cause
            );
            report.add(&folder.owner, refusal.origin, message, refusal.help);
        }
    }
}
