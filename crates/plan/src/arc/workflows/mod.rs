//! Reads which runners the jobs of workflows ask for.

mod expression;
mod jobs;
mod matrix;

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use argosmith_model::arc::{ExternalRunners, Workflows};
use argosmith_model::{Declared, File, Origin, Owner, RepoPath, Value, object};
use serde::{Deserialize, Serialize};

pub use self::jobs::Request;
use super::{Pool, Scope};
use crate::{Content, Finding, Plan};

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

/// Where a folder's workflows run, as far as that is known. What is not matches any runner.
pub struct Site {
    /// Their repository.
    pub repository: Option<Scope>,
    /// The enterprise of its organization.
    pub enterprise: Option<Scope>,
}

impl Site {
    /// Whether its jobs can reach runners that are registered at `scope`.
    pub fn reaches(&self, scope: Option<&Scope>) -> bool {
        let (Some(repository), Some(scope)) = (&self.repository, scope) else {
            return true;
        };
        match &self.enterprise {
            Some(enterprise) if scope.is_enterprise() => enterprise == scope,
            _ => scope.may_hold(repository),
        }
    }

    /// Enterprise Server has no hosted runners.
    pub fn has_hosted_runners(&self) -> bool {
        self.repository
            .as_ref()
            .is_none_or(|scope| scope.host() == "github.com" || scope.host().ends_with(".ghe.com"))
    }
}

/// A folder of workflows that was read.
pub struct Folder {
    /// The declaration that names it.
    pub owner: Owner,
    /// Where they run.
    pub site: Site,
    /// What their jobs ask for.
    pub requests: Vec<Request>,
    /// The paths of those whose ending is not in lower case.
    pub misnamed: Vec<(Origin, String)>,
    /// What could not be read.
    pub unread: Vec<(Origin, Unread)>,
}

/// Why workflows were not read.
pub enum Unread {
    /// The folder at this path is not there, or gave this error.
    Folder(String, Option<String>),
    /// A file could not be read.
    File(io::Error),
    /// Its text is not YAML.
    Yaml(argosmith_yaml::Error),
}

pub(super) fn lower(plan: &mut Plan) {
    emit_labels(plan);
    if plan.fleet.all::<Workflows>().next().is_none() {
        return;
    }
    let (fleet, mut tally) = (plan.fleet.clone(), Tally::default());
    let has_path = |workflows: &&Declared<Workflows>| File::CHECK(workflows.path.text()).is_ok();
    for workflows in fleet.all::<Workflows>().filter(has_path) {
        let path = RepoPath::join([plan.config_folder.as_str(), workflows.path.text()]);
        let [repository, enterprise] =
            [&workflows.repo, &workflows.enterprise].map(|url| Scope::parse(url.text()));
        let site = Site {
            repository,
            enterprise,
        };
        let folder = read(plan, &path, workflows.path.origin(), site, &mut tally);
        let owner = workflows.owner.clone();
        plan.arc.workflows.push(Folder { owner, ..folder });
    }
    plan.fact(FACT, &tally);
}

/// The labels of every pool and outside runner, as written.
fn labels(plan: &Plan) -> BTreeSet<&str> {
    let pools = plan.arc.pools.iter().flat_map(Pool::labels);
    let outside = plan
        .fleet
        .all::<ExternalRunners>()
        .flat_map(|runners| runners.labels.items());
    pools.chain(outside.map(|label| label.as_str())).collect()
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
    let labels = Value::list(labels(plan).into_iter().map(literal));
    if !labels.items().is_empty() {
        let file = object! { "self-hosted-runner": object! { "labels": labels } };
        plan.emit(
            "actionlint.yaml".into(),
            &Owner::default(),
            Content::Yaml(vec![file]),
        );
    }
}

/// Reads the workflows at `path`, and adds them to `tally`. GitHub looks in no subfolder.
pub fn read(plan: &Plan, path: &str, named_by: Origin, site: Site, tally: &mut Tally) -> Folder {
    let (mut workflows, mut misnamed, mut unread) = (BTreeMap::new(), Vec::new(), Vec::new());
    let entries = match plan.files.kind(path) {
        Some(_) => plan.files.list(path).map_err(Some),
        None => Err(None),
    };
    let entries = entries.unwrap_or_else(|cause| {
        unread.push((named_by, Unread::Folder(path.into(), cause)));
        Vec::new()
    });
    for entry in entries.into_iter().filter(|entry| !entry.is_folder()) {
        let ending = entry.name.rsplit_once('.').unwrap_or_default().1;
        if !matches!(ending.to_ascii_lowercase().as_str(), "yml" | "yaml") {
            continue;
        }
        let path = format!("{path}/{}", entry.name);
        let line = |line| named_by.in_file(&path, line);
        if ending != ending.to_ascii_lowercase() {
            misnamed.push((line(0), path.clone()));
        }
        let text = plan.files.text(&path);
        match text.map(|text| argosmith_yaml::read_workflow(&text, &path, named_by)) {
            Ok(Ok(all)) => workflows.extend(all.into_iter().next().map(|one| (entry.name, one))),
            Ok(Err(error)) => unread.push((line(error.line), Unread::Yaml(error))),
            Err(error) => unread.push((line(0), Unread::File(error))),
        }
    }
    let jobs = jobs::read(&workflows);
    tally.files += workflows.len();
    tally.checked += jobs.requests.len();
    tally
        .unresolved
        .extend(jobs.unresolved.iter().map(Origin::to_string));
    Folder {
        owner: Owner::default(),
        site,
        requests: jobs.requests,
        misnamed,
        unread,
    }
}
