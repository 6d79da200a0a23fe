//! The commands that reach a cluster: `bootstrap` and `doctor`.

mod bootstrap;
mod doctor;
mod secrets;

use std::env;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use argosmith_plan::install::{Installation, Installer, Site};

use self::bootstrap::Bootstrap;
use crate::project::{Broken, Evaluation, Project};
use crate::tools::kubectl::{Call, Kubectl};
use crate::{Outcome, tree};

const APPLICATIONS: &str = "applications.argoproj.io";
const ARGOCD_CRDS: [&str; 3] = [
    APPLICATIONS,
    "applicationsets.argoproj.io",
    "appprojects.argoproj.io",
];

/// The commands of this module.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Install Argo CD on a cluster, apply the root Application and follow it
    #[command(after_help = "Examples:
  cargo xtask bootstrap ci --context prod-eu --dry-run   Print the commands
  cargo xtask bootstrap ci --context prod-eu             Run them; it is safe to do so again")]
    Bootstrap {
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
    },
    /// Read a cluster, and name the cause and the fix of what is wrong on it
    #[command(after_help = "Example:
  cargo xtask doctor ci --context prod-eu")]
    Doctor {
        #[command(flatten)]
        target: Target,
        /// First ask Argo CD for a hard refresh. This is the only thing that doctor ever writes
        #[arg(long)]
        refresh: bool,
    },
}

/// A cluster of the fleet, and how to reach it.
#[derive(clap::Args)]
pub struct Target {
    /// The cluster's name in the config
    cluster: String,
    /// Its context in the kubeconfig. The current context is never assumed
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    context: String,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = argosmith_model::Duration::seconds(text);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("write it like 90s or 10m")
}

/// Runs one.
pub fn run(command: Command) -> Result<Outcome> {
    let (Command::Bootstrap { target, .. } | Command::Doctor { target, .. }) = &command;
    let evaluation = Project::find()?.evaluate()?;
    let site = evaluation.query(&["site", &target.cluster])?;
    let site: Site = serde_json::from_value(serde_json::to_value(site)?)?;
    let kubectl = &Kubectl {
        context: target.context.clone(),
    };
    let out = &mut Stdout;
    let is_well = match command {
        Command::Doctor { refresh, .. } => doctor::run(kubectl, &site, refresh, out)?,
        Command::Bootstrap {
            dry_run,
            no_wait,
            timeout,
            ..
        } => {
            let argocd = site.argocd.as_ref().ok_or_else(|| {
                anyhow!(
                    "{} runs no Argo CD of its own; bootstrap {}, which manages it",
                    site.cluster,
                    site.manager
                )
            })?;
            refuse_stale_files(&evaluation, &site.cluster)?;
            let folder = evaluation.project.manifests().join(&site.cluster);
            let folder = folder.strip_prefix(env::current_dir()?).unwrap_or(&folder);
            let bootstrap = Bootstrap {
                kubectl,
                site: &site,
                argocd,
                folder,
                timeout,
            };
            if dry_run {
                bootstrap.show(out).map(|()| true)?
            } else {
                bootstrap.run(!no_wait, out)?
            }
        }
    };
    Ok(if is_well {
        Outcome::Clean
    } else {
        Outcome::Found
    })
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

/// The end of a sentence that says how Argo CD and the root get onto the cluster.
fn how_to_install(cluster: &str, argocd: &Installation, kubectl: &Kubectl) -> String {
    let context = format!("--context={}", kubectl.context);
    match argocd.installer {
        Installer::Terraform => {
            format!("run `tofu init` and `tofu apply` in manifests/{cluster}/terraform")
        }
        _ => format!(
            "run `{}`",
            Call::new(["cargo", "xtask", "bootstrap", cluster, &context])
        ),
    }
}

/// Standard output. A reader that has gone does not stop an install halfway.
struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match anstream::stdout().write_all(bytes) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error),
            _ => Ok(bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
