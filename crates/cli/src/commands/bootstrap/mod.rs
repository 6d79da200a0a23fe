//! `bootstrap`: from an empty cluster to a syncing root Application.

mod follow;
mod steps;

use std::env;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use steps::Bootstrap;

use crate::project::{Broken, Evaluation, Project};
use crate::site::{ArgoCd, Target};
use crate::{Outcome, tree};

pub const EXAMPLES: &str = "\
Examples:
  cargo xtask bootstrap ci --context prod-eu --dry-run   Print the commands
  cargo xtask bootstrap ci --context prod-eu             Run them; it is safe to do so again";

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    target: Target,
    /// Print the commands, and reach no cluster
    #[arg(long)]
    dry_run: bool,
    /// Stop once the root Application is applied
    #[arg(long)]
    no_wait: bool,
    /// How long to wait for the Applications
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration)]
    timeout: Duration,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = argosmith_model::Duration::seconds(text);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("write it like 90s or 10m")
}

pub fn run(flags: &Flags) -> Result<Outcome> {
    let evaluation = Project::find()?.evaluate()?;
    let site = &flags.target.site(&evaluation)?;
    let Some(argocd) = &ArgoCd::of(site, &evaluation)? else {
        bail!(
            "{} runs no Argo CD of its own; bootstrap {}, which manages it",
            site.cluster,
            site.manager
        );
    };
    refuse_stale_files(&evaluation, &site.cluster)?;
    let folder = evaluation.project.manifests().join(&site.cluster);
    let bootstrap = Bootstrap {
        kubectl: &flags.target.kubectl(),
        site,
        argocd,
        folder: folder.strip_prefix(env::current_dir()?).unwrap_or(&folder),
        timeout: flags.timeout,
    };
    if flags.dry_run {
        bootstrap.show();
        return Ok(Outcome::Clean);
    }
    bootstrap.run()?;
    match flags.no_wait {
        true => Ok(Outcome::Clean),
        false => follow::follow(&bootstrap),
    }
}

/// The tools read the files on disk, so those must be the config's.
fn refuse_stale_files(evaluation: &Evaluation, cluster: &str) -> Result<()> {
    for file in &evaluation.files()? {
        let path = Path::new(&file.path);
        if ["bootstrap.yaml", "install"]
            .iter()
            .any(|used| path.starts_with(Path::new(cluster).join(used)))
        {
            let on_disk = argosmith_yaml::read_text(&evaluation.project.manifests().join(path));
            if on_disk.ok() != Some(tree::text(file)) {
                bail!(Broken(format!(
                    "manifests/{} is out of date: run `cargo xtask generate`, then commit and push",
                    file.path
                )));
            }
        }
    }
    Ok(())
}
