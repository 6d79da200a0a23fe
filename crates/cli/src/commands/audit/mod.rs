//! `audit`: the rules, on a repository of plain YAML. It needs no config and changes no file.

mod base;
mod by_hand;
mod identity;
mod joining;
mod rendering;
mod roots;
mod scan;
mod settings;
mod silence;
mod unseen;
mod version;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anstream::{print, println};
use anyhow::{Result, anyhow, bail, ensure};
use argosmith_model::RepoPath;
use argosmith_tree::compare::Comparison;
use serde::Serialize;

use self::identity::Identity;
use self::unseen::Gap;
use self::version::{Audited, Version};
use crate::repository::render::Context;
use crate::repository::{GitClone, committable};
use crate::style::{self, count};
use crate::{Outcome, findings, plans};

pub const EXAMPLES: &str = "\
Examples:
  argosmith audit .
  argosmith audit . --render --base origin/main --format github

To silence a finding, write this at the end of its line, or above it:
  # argosmith: allow RULE: REASON";

#[derive(clap::Args)]
#[group(skip)]
pub struct Flags {
    /// The top folder of the repository
    #[arg(value_name = "REPO", default_value = ".")]
    folder: PathBuf,
    /// Start only from this file or folder of the repository; can be repeated
    #[arg(long, value_name = "PATH")]
    root: Vec<String>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Also render every app with Helm or Kustomize, and follow the Applications that they make
    #[arg(long)]
    render: bool,
    /// Report only the findings that this branch, tag or commit lacks, and what merging would do
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// A URL under which Applications know this repository, besides its remote's
    #[arg(long, value_name = "URL")]
    repo: Vec<String>,
    /// A revision that stands for these files, besides HEAD [default: the default and the current branch]
    #[arg(long, value_name = "NAME")]
    branch: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For a terminal
    Human,
    /// One JSON object, for tools
    Json,
    /// Annotations, for a GitHub workflow
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

/// What came of comparing with `--base`.
struct Compared<'a> {
    reference: &'a str,
    commit: String,
    plan: Comparison,
    /// How many of the findings the base has too.
    known: usize,
}

/// What the JSON has besides the findings.
#[derive(Serialize)]
struct More<'a> {
    repositories: &'a BTreeSet<String>,
    applications: usize,
    sets: usize,
    silenced: usize,
    unchecked: &'a [Gap],
    in_base: Option<usize>,
    plan: Option<serde_json::Value>,
}

pub fn run(flags: &Flags) -> Result<Outcome> {
    let top = &flags.folder;
    ensure!(top.is_dir(), "{} is not a folder", top.display());
    let roots = flags.root.iter().map(|path| {
        let inside = RepoPath::resolve(".", path).filter(|it| top.join(it).exists());
        inside.ok_or_else(|| {
            anyhow!(
                "`--root` takes a path from the top of the repository, and {} has no {path}",
                top.display()
            )
        })
    });
    let roots = Result::<Vec<_>>::from_iter(roots)?;
    let identity = Identity::of(top, &flags.repo, &flags.branch)?;
    let base = flags.base.as_deref().map(|reference| {
        ensure!(
            top.join(".git").exists(),
            "`--base` compares with a commit, and {} is not the top of a Git clone",
            top.display()
        );
        Ok((reference, GitClone::around(top)?.files_at(reference)?))
    });
    let base = base.transpose()?;
    let scratch = flags.render.then(tempfile::tempdir).transpose()?;
    let context = (scratch.as_ref()).map(|folder| Context::new(folder.path(), folder.path()));
    let context = context.as_ref();

    let now = Version::of(committable(top)?, &identity, &roots, context)?;
    if let Some(above) = now.misplaced_in(top) {
        bail!(
            "the paths of these Applications start at the top of their repository, and not at {}\n\
             Audit {}, and name this folder with `--root`.",
            top.display(),
            above.display()
        );
    }
    let mut audited = now.audit(context)?;
    let mut compared = None;
    if let Some((reference, (commit, files))) = base {
        let before = Version::of(files, &identity, &roots, context)?;
        let was = before.audit(context)?;
        let plan = base::plan((&before, &was), (&now, &audited), context)?;
        audited.gaps.extend(plan.unrendered.iter().map(|one| Gap {
            names: [plans::unrendered(one)].into(),
            cause: format!("the plan lacks its objects: {}", one.cause),
            failed: true,
        }));
        compared = Some(Compared {
            reference,
            commit,
            plan,
            known: base::keep_new(&mut audited.findings, &was.findings),
        });
    } else if audited.applications + audited.sets + audited.gaps.len() + audited.findings.len() == 0
    {
        let place = roots.first().map_or(top.clone(), |root| top.join(root));
        bail!("{} holds no Application or ApplicationSet", place.display());
    }
    show(flags, &now, &audited, compared.as_ref())?;
    if audited.gaps.iter().any(|gap| gap.failed) {
        bail!("some apps could not be rendered, so the audit is incomplete");
    }
    Ok(findings::outcome(&audited.findings))
}

fn show(
    flags: &Flags,
    now: &Version,
    audited: &Audited,
    compared: Option<&Compared<'_>>,
) -> Result<()> {
    let (all, notes) = (
        &audited.findings,
        Vec::from_iter(audited.gaps.iter().map(Gap::text)),
    );
    let plan = compared.map(|it| plans::without_config(&it.plan, it.reference));
    match flags.format {
        Format::Human => {
            for finding in all {
                print!(
                    "{}",
                    findings::human_for("argosmith", finding, &flags.folder)
                );
            }
            notes.iter().for_each(|it| print!("{}", style::note(it)));
            plan.iter().for_each(|it| print!("\n{it}"));
            println!("{}", summary(audited, compared));
        }
        Format::Github => {
            (all.iter()).for_each(|one| println!("{}", findings::annotation(one)));
            let plan = plan.map(|it| anstream::adapter::strip_str(&it).to_string());
            // GitHub shows only ten notices of a step.
            let unseen = (!notes.is_empty()).then(|| notes.join("\n"));
            (plan.iter().chain(&unseen)).for_each(|it| println!("{}", findings::notice(it)));
            println!("{}", summary(audited, compared));
        }
        Format::Sarif => println!("{}", findings::sarif(all, &notes)?),
        Format::Json => {
            let plan = compared.map(|it| plans::json(&it.plan, it.reference, Some(&it.commit)));
            let more = More {
                repositories: &now.ids,
                applications: audited.applications,
                sets: audited.sets,
                silenced: audited.silenced,
                unchecked: &audited.gaps,
                in_base: compared.map(|it| it.known),
                plan: plan.as_deref().map(serde_json::from_str).transpose()?,
            };
            println!("{}", findings::json(all, more)?);
        }
    }
    Ok(())
}

fn summary(audited: &Audited, compared: Option<&Compared<'_>>) -> String {
    let mut text = format!(
        "{} and {}: {}",
        count(audited.applications, "Application"),
        count(audited.sets, "set"),
        findings::totals(&audited.findings)
    );
    let known = compared.map_or(0, |it| it.known);
    for (number, what) in [(audited.silenced, "silenced"), (known, "in the base too")] {
        text.extend((number > 0).then(|| format!("; {number} {what}")));
    }
    text
}
