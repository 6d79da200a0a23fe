//! `check`: the fleet's findings, for people, tools or GitHub.

mod workflows;

use std::path::{Path, PathBuf};

use anstream::println;
use anyhow::Result;
use argosmith_model::RepoPath;
use argosmith_plan::Finding;
use argosmith_plan::arc::workflows::{FACT, Tally};
use serde::Serialize;

use crate::Outcome;
use crate::findings::{self, COMPILER, Format};
use crate::project::Project;
use crate::workspace::checkout::slashed;

#[derive(clap::Args)]
pub struct Flags {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Also check the `runs-on` of another checkout, or of a folder of workflows
    #[arg(long, value_name = "DIR")]
    workflows: Option<PathBuf>,
    /// The repository that those workflows run in [default: the checkout's `origin`]
    #[arg(long, value_name = "URL", requires = "workflows", value_parser = workflows::repository)]
    repo: Option<String>,
}

/// What the JSON has besides the findings.
#[derive(Serialize)]
struct More {
    workflows: Tally,
}

pub fn run(flags: &Flags) -> Result<Outcome> {
    let project = Project::find()?;
    let build = project.build()?;
    let (mut elsewhere, mut tally) = (Vec::new(), Tally::default());
    match (&build.output, &flags.workflows) {
        (Some(_), Some(folder)) => {
            let verdict = workflows::check(&project, folder, flags.repo.as_deref())?;
            (elsewhere, tally) = (verdict.findings, verdict.tally);
        }
        (Some(output), None) => tally = output.fact(FACT)?,
        (None, _) => {}
    }
    let own = build.findings.iter().map(|one| from_top(&project, one));
    let all = Vec::from_iter(own.chain(elsewhere.iter().cloned()));
    match flags.format {
        Format::Human => {
            findings::print(&build.messages, &project.root);
            findings::print(&elsewhere, Path::new(""));
            if tally.files > 0 {
                println!("{}", workflows::summary(&tally));
            }
            println!("{}", findings::totals(&all));
        }
        Format::Github => (all.iter()).for_each(|one| println!("{}", findings::annotation(one))),
        Format::Json => println!("{}", findings::json(&all, More { workflows: tally })?),
    }
    Ok(findings::outcome(&all))
}

/// The finding with its places named from the top of the repository.
fn from_top(project: &Project, finding: &Finding) -> Finding {
    let top = project.checkout().unwrap_or(&project.workspace);
    let base = match finding.rule == COMPILER {
        true => &project.workspace,
        false => &project.root,
    };
    let prefix = base.strip_prefix(top).map(slashed).unwrap_or_default();
    let mut finding = finding.clone();
    for place in finding.source.iter_mut().chain(&mut finding.data) {
        if !Path::new(&place.file).is_absolute() {
            place.file = RepoPath::join([prefix.as_str(), &place.file]);
        }
    }
    finding
}
