//! `check`: the fleet's findings, for people, tools or GitHub.

mod workflows;

use std::path::{Path, PathBuf};

use anstream::println;
use anyhow::{Result, bail};
use argosmith_plan::arc::workflows::{FACT, Tally};
use serde::Serialize;

use crate::findings::{self, Format};
use crate::objects::{self, Checked, Depth, Unchecked};
use crate::project::{Build, Project, from_top};
use crate::style::{self, count};
use crate::{Outcome, manifests};

#[derive(clap::Args)]
pub struct Flags {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Also render every app with Helm or Kustomize, as Argo CD would, and check its objects
    #[arg(long)]
    render: bool,
    /// Also check the `runs-on` of another checkout, or of a folder of workflows
    #[arg(long, value_name = "DIR")]
    workflows: Option<PathBuf>,
    /// The repository that those workflows run in [default: the checkout's `origin`]
    #[arg(long, value_name = "URL", requires = "workflows", value_parser = workflows::repository)]
    repo: Option<String>,
}

/// What the JSON has besides the findings.
#[derive(Serialize)]
struct More<'a> {
    workflows: Tally,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    unchecked: &'a [Unchecked],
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
    let (messages, built) = (build.messages.clone(), build.findings.clone());
    let objects = check_objects(&project, build, flags.render)?;
    let own = built
        .iter()
        .chain(&objects.findings)
        .map(|one| from_top(&project, one));
    let all = Vec::from_iter(own.chain(elsewhere.iter().cloned()));
    match flags.format {
        Format::Human => {
            findings::print(&messages, &project.root);
            findings::print(&objects.findings, &project.root);
            findings::print(&elsewhere, Path::new(""));
            if tally.files > 0 {
                println!("{}", workflows::summary(&tally));
            }
            if flags.render && objects.rendered > 0 {
                println!("{} rendered", count(objects.rendered, "source"));
            }
            println!("{}", findings::totals(&all));
        }
        Format::Github => (all.iter()).for_each(|one| println!("{}", findings::annotation(one))),
        Format::Json => {
            let more = More {
                workflows: tally,
                unchecked: &objects.unchecked,
            };
            println!("{}", findings::json(&all, more)?);
        }
    }
    let (failed, beyond): (Vec<_>, Vec<_>) = objects.unchecked.iter().partition(|it| it.failed);
    (beyond.iter()).for_each(|one| anstream::eprint!("{}", style::note(&one.text())));
    if !failed.is_empty() {
        let lines = Vec::from_iter(failed.iter().map(|one| style::printable(&one.text())));
        bail!("{}", lines.join("\n"));
    }
    Ok(findings::outcome(&all))
}

fn check_objects(project: &Project, build: Build, render: bool) -> Result<Checked> {
    // What a broken fleet lowers to is not what anybody means to deploy.
    if build.errors() > 0 {
        if render {
            anstream::eprint!(
                "{}",
                style::note("nothing is rendered until the config's own errors are gone")
            );
        }
        return Ok(Checked::default());
    }
    let evaluation = build.into_evaluation(project)?;
    match render {
        true => objects::check(
            &evaluation,
            Depth::Rendered(&manifests::unrendered_snapshot(&evaluation)?.checkout),
        ),
        false => objects::check(
            &evaluation,
            Depth::Committed(&objects::on_disk(&evaluation)?),
        ),
    }
}
