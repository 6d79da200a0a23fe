//! The files that `generate` makes with other tools.

use std::fs;

use anyhow::{Context as _, Result};
use argosmith_plan::OutputFile;
use argosmith_plan::apps::{GIT_FACT, GitAnswer, LOCK_FILE, RENDERS_FACT, Render};

use crate::project::{Broken, Evaluation};
use crate::repository::render::{self, Context};
use crate::style::count;
use crate::tools::git;
use crate::{findings, tree};

/// The flags of `generate` that concern other tools.
#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Flags {
    /// Run Helm and Kustomize for every rendered app, changed or not
    #[arg(long)]
    rerender: bool,
    /// Download the charts of rendered apps again, and pin what they hold now
    #[arg(long)]
    update_charts: bool,
    /// Ask Git again for what `from_git` stands for
    #[arg(long, conflicts_with = "check")]
    update_git: bool,
}

pub(super) fn files(
    evaluation: &mut Evaluation,
    flags: &Flags,
    only_check: bool,
) -> Result<Vec<OutputFile>> {
    let context = Context {
        rerender: flags.rerender,
        update_charts: flags.update_charts,
        ..Context::new(&evaluation.project.root, &evaluation.project.target)
    };
    let git = git_answer(evaluation, flags, only_check, &context)?;
    let renders: Vec<Render> = evaluation.output.fact(RENDERS_FACT)?;
    let outcome = render::run(&renders, git, &context)?;
    findings::eprint(&outcome.problems, &context.workspace);
    match findings::errors(&outcome.problems) {
        0 => {}
        failed => {
            return Err(Broken(format!(
                "{} cannot be rendered, so nothing was written",
                count(failed, "app")
            ))
            .into());
        }
    }
    if outcome.rendered > 0 {
        anstream::eprintln!(
            "rendered {} of {}",
            outcome.rendered,
            count(renders.len(), "app")
        );
    }
    Ok(outcome.files.into_iter().map(OutputFile::from).collect())
}

/// What `from_git` stands for, if the fleet uses it. A new answer is recorded, and the config is
/// built again with it.
fn git_answer(
    evaluation: &mut Evaluation,
    flags: &Flags,
    only_check: bool,
    context: &Context,
) -> Result<Option<GitAnswer>> {
    if evaluation.output.fact::<Option<bool>>(GIT_FACT)?.is_none() {
        return Ok(None);
    }
    let mut lock = context.read_lock()?;
    if lock.git.is_some() && !flags.update_git {
        return Ok(lock.git);
    }
    if only_check {
        let message = format!(
            "manifests/{LOCK_FILE} has no answer for `from_git`; run `cargo xtask generate` and commit it"
        );
        return Err(Broken(message).into());
    }
    let answer = git::ask_git(&context.workspace)?;
    anstream::eprintln!("`from_git` is now {} at {}", answer.repo, answer.revision);
    lock.git = Some(answer);
    if let Some(file) = render::lock_file(&lock) {
        let write = || -> Result<()> {
            fs::create_dir_all(&context.manifests)?;
            // Unlike a temporary file's, its permissions are the usual ones.
            let draft = context.manifests.join(format!("{LOCK_FILE}.new"));
            fs::write(&draft, tree::text(&file.into()))?;
            Ok(fs::rename(draft, context.manifests.join(LOCK_FILE))?)
        };
        write().with_context(|| format!("cannot write manifests/{LOCK_FILE}"))?;
    }
    *evaluation = evaluation.project.evaluate()?;
    Ok(lock.git)
}
