//! Checks that each job of the fleet's workflows finds a runner.

mod expression;
mod jobs;
mod matrix;
mod runners;

use std::collections::BTreeMap;

use argosmith_model::arc::Workflows;
use argosmith_model::{File, Origin, Owner, RepoPath, Value, object};
use serde::{Deserialize, Serialize};

use self::jobs::Request;
use self::runners::{Runners, Site};
use super::Scope;
use crate::files::{UPPER_CASE_EXTENSION, with_lower_case_extension};
use crate::{Content, Finding, Level, Place, Plan, Problem};

/// The name of the fact that holds the [`Tally`].
pub const FACT: &str = "workflows";

/// How much of the workflows could be checked.
#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    /// How many files were read.
    pub files: usize,
    /// How many distinct `runs-on` values were checked.
    pub checked: usize,
    /// Each `runs-on` that only a run can tell, as `file:line`.
    pub unresolved: Vec<String>,
}

/// The answer to the query `workflows FOLDER [REPOSITORY]`.
#[derive(Serialize, Deserialize)]
pub struct Verdict {
    /// The folder's faults.
    pub findings: Vec<Finding>,
    /// What was checked.
    pub tally: Tally,
}

struct Checker<'a> {
    plan: &'a Plan,
    runners: Runners,
    problems: Vec<Problem>,
    tally: Tally,
}

pub(super) fn lower(plan: &mut Plan) {
    emit_labels(plan);
    if plan.fleet.all::<Workflows>().next().is_none() {
        return;
    }
    let mut checker = Checker::new(plan);
    for workflows in plan
        .fleet
        .all::<Workflows>()
        .filter(|workflows| File::CHECK(workflows.path.text()).is_ok())
    {
        let folder = RepoPath::join([plan.config_folder.as_str(), workflows.path.text()]);
        let [repository, enterprise] =
            [&workflows.repo, &workflows.enterprise].map(|url| Scope::parse(url.text()));
        checker.folder(
            &workflows.owner,
            &folder,
            workflows.path.origin(),
            &Site {
                repository,
                enterprise,
            },
        );
    }
    let Checker {
        problems, tally, ..
    } = checker;
    plan.problems.extend(problems);
    plan.fact(FACT, &tally);
}

/// Checks a folder that the config does not name.
pub fn answer(plan: &Plan, arguments: &[String]) -> Result<Value, String> {
    let folder = arguments.first().ok_or("no folder is given")?;
    let repository = arguments.get(1).and_then(|url| Scope::parse(url));
    let mut checker = Checker::new(plan);
    checker.folder(
        &Owner::default(),
        folder,
        Origin::NONE,
        &Site {
            repository,
            enterprise: None,
        },
    );
    let finding = |problem: Problem| Finding {
        rule: problem.rule.to_string(),
        level: match &*problem.rule {
            UPPER_CASE_EXTENSION => Level::Warning,
            _ => Level::Error,
        },
        message: problem.message,
        help: problem.help,
        token: String::new(),
        source: None,
        allowed_at: Vec::new(),
        data: problem.origin.data().map(|at| Place {
            file: at.file.into(),
            line: at.line,
            column: 0,
        }),
    };
    let verdict = Verdict {
        findings: checker.problems.into_iter().map(finding).collect(),
        tally: checker.tally,
    };
    serde_json::to_value(verdict)
        .and_then(serde_json::from_value)
        .map_err(|error| error.to_string())
}

/// A configuration for actionlint, which takes each label as a glob.
fn emit_labels(plan: &mut Plan) {
    let literal = |label: &str| {
        label
            .chars()
            .flat_map(|c| {
                "*?[]{}\\"
                    .contains(c)
                    .then_some('\\')
                    .into_iter()
                    .chain([c])
            })
            .collect::<String>()
    };
    let labels = Value::list(runners::labels(plan).into_iter().map(literal));
    if !labels.items().is_empty() {
        let file = object! { "self-hosted-runner": object! { "labels": labels } };
        plan.emit(
            "actionlint.yaml".into(),
            &Owner::default(),
            Content::Yaml(vec![file]),
        );
    }
}

impl<'a> Checker<'a> {
    fn new(plan: &'a Plan) -> Self {
        Checker {
            plan,
            runners: Runners::of(plan),
            problems: Vec::new(),
            tally: Tally::default(),
        }
    }

    fn folder(&mut self, owner: &Owner, folder: &str, named_by: Origin, site: &Site) {
        let workflows = self.read(owner, folder, named_by);
        let jobs = jobs::read(&workflows);
        for request in &jobs.requests {
            let Some(refusal) = self.runners.refusal(site, request) else {
                continue;
            };
            let place = if refusal.origin == request.origin {
                String::new()
            } else {
                format!(" at {}", request.origin)
            };
            let message = format!(
                "the job `{}`{place} would queue for ever: {}",
                request.job, refusal.cause
            );
            self.problems.push(Problem::new(
                "no-runner-for-job",
                owner,
                refusal.origin,
                message,
                refusal.help,
            ));
        }
        self.tally.files += workflows.len();
        self.tally.checked += jobs.requests.len();
        self.tally
            .unresolved
            .extend(jobs.unresolved.iter().map(Origin::to_string));
    }

    /// The workflows by file name. GitHub looks in no subfolder.
    fn read(&mut self, owner: &Owner, folder: &str, named_by: Origin) -> BTreeMap<String, Value> {
        let mut unreadable = |origin, message: String, help| {
            self.problems.push(Problem::new(
                "unreadable-file",
                owner,
                origin,
                message,
                help,
            ))
        };
        let entries = match self.plan.files.kind(folder) {
            Some(_) => self.plan.files.list(folder),
            None => Err("there is no such folder".into()),
        };
        let entries = entries.unwrap_or_else(|cause| {
            unreadable(
                named_by,
                format!("cannot list {folder}: {cause}"),
                "name the folder that holds the workflow files",
            );
            Vec::new()
        });
        let (mut workflows, mut misnamed) = (BTreeMap::new(), Vec::new());
        for entry in entries.into_iter().filter(|entry| !entry.is_folder()) {
            let meant = with_lower_case_extension(&entry.name);
            let name = meant.as_ref().unwrap_or(&entry.name);
            if !name.ends_with(".yml") && !name.ends_with(".yaml") {
                continue;
            }
            let path = format!("{folder}/{}", entry.name);
            misnamed.extend(meant.map(|meant| {
                let message = format!(
                    "GitHub promises to run only workflows that end in .yml or .yaml, so it may leave out {path}"
                );
                let (at, help) = (named_by.in_file(&path, 0), format!("rename it to {meant}"));
                Problem::new(UPPER_CASE_EXTENSION, owner, at, message, help)
            }));
            let read = self
                .plan
                .files
                .text(&path)
                .map(|text| argosmith_yaml::read_workflow(&text, &path, named_by));
            match read {
                Ok(Ok(documents)) => workflows.extend(
                    documents
                        .into_iter()
                        .next()
                        .map(|document| (entry.name, document)),
                ),
                Ok(Err(error)) => unreadable(
                    named_by.in_file(&path, error.line),
                    format!("this cannot be read as YAML: {error}"),
                    "correct the file",
                ),
                Err(error) => unreadable(
                    named_by.in_file(&path, 0),
                    format!("cannot read this workflow: {error}"),
                    "save it as UTF-8 text",
                ),
            }
        }
        self.problems.extend(misnamed);
        workflows
    }
}
