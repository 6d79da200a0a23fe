//! `plan`: what merging would do to the clusters, for a terminal, a pull request or a tool.

use anyhow::{Result, bail};
use argosmith_tree::compare::{Unrendered, compare};

use crate::plans::unrendered;
pub use crate::plans::{COMMENT_LIMIT, human, json, markdown};
use crate::project::Project;
use crate::repository::GitClone;
use crate::repository::render::Context;
use crate::style::{self, count};
use crate::{Outcome, manifests};

const EXAMPLES: &str = "\
Examples:
  cargo xtask plan
  cargo xtask plan --base origin/main --render --deny-destructive --format markdown";

/// The flags of `plan`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Flags {
    /// The branch, tag or commit whose manifests the config is compared with
    #[arg(long, value_name = "REF", default_value = "HEAD")]
    base: String,
    /// Also render the apps that change with Helm or Kustomize, and compare their objects
    #[arg(long)]
    render: bool,
    /// Exit 1 if something is destroyed that the config does not acknowledge
    #[arg(long)]
    deny_destructive: bool,
    /// Who the plan is for
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For a terminal
    #[default]
    Human,
    /// For a pull request comment
    Markdown,
    /// For tools
    Json,
}

pub(super) fn run(flags: &Flags) -> Result<Outcome> {
    let project = Project::find()?;
    // Git first: a misspelt reference should not cost a build.
    let clone = GitClone::around(&project.root)?;
    let base = clone.at(&flags.base)?;
    let mut evaluation = project.evaluate()?;
    let now = clone.working(manifests::tree(&mut evaluation)?)?;
    let mut comparison = match flags.render {
        true => {
            let (clusters, context) = (
                crate::objects::clusters(&evaluation)?,
                Context::new(&project.root, &project.target),
            );
            crate::objects::compare(&base.snapshot, &now, &clusters, &context)?
        }
        false => compare(&base.snapshot, &now),
    };
    comparison.notes.extend(base.notes);
    let text = match flags.format {
        Format::Human => human(&comparison, &flags.base),
        Format::Markdown => markdown(&comparison, &flags.base),
        Format::Json => json(&comparison, &flags.base, base.commit.as_deref()),
    };
    anstream::print!("{text}");
    if !comparison.unrendered.is_empty() {
        let line = |one: &Unrendered| {
            format!(
                "cannot render {}: {}",
                unrendered(one),
                style::printable(&one.cause)
            )
        };
        bail!(
            "{}",
            Vec::from_iter(comparison.unrendered.iter().map(line)).join("\n")
        );
    }
    match comparison.denied().count() {
        denied @ 1.. if flags.deny_destructive => {
            style::error(format_args!(
                "{} without an acknowledgement",
                count(denied, "destruction")
            ));
            Ok(Outcome::Found)
        }
        _ => Ok(Outcome::Clean),
    }
}
