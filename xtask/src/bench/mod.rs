//! `cargo xtask bench`: the time from saving a config to files on disk, beside Jsonnet, CUE and cdk8s.

mod audit;
mod fleet;
mod measure;
mod peers;
mod rehearse;
mod render;
mod size;
mod workspace;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use self::fleet::Size;
use self::measure::{Bench, Job};
use self::peers::PEERS;
use self::workspace::Workspace;

const HELP: &str = "\
Usage: cargo xtask bench [PART]...

Parts (default: all, in this order):
  cold      The first `cargo xtask generate` of a new workspace, downloads aside
  peers     An edit to files on disk, beside go-jsonnet, CUE and cdk8s
  scale     The same, up to 100,000 pools
  files     `cargo check` after an edit, with 1,000 pools in 1,000 files, beside cdk8s
  render    `check --render` of 200 apps, warm and cold, beside the bare `helm template` calls
  rehearse  `rehearse` of the fleet that `init` writes, with warm caches
  size      `size` of a million jobs
  audit     `audit` of 500 Applications in plain YAML

It needs Linux and micromamba, and works in target/bench. `rehearse` downloads the charts of Argo CD
and ARC from upstream, or from the mirror whose URL is in ARGOSMITH_BENCH_CHART_REPO.";

/// Timed runs, after one that warms the caches.
const RUNS: usize = 9;
/// The same, for what takes many seconds.
const SLOW_RUNS: usize = 3;

const PARTS: [&str; 8] = [
    "cold", "peers", "scale", "files", "render", "rehearse", "size", "audit",
];

pub fn main(arguments: &[String]) -> ExitCode {
    if let Err(error) = run(arguments) {
        eprintln!("error: {error:#}");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

fn run(arguments: &[String]) -> Result<()> {
    if arguments
        .iter()
        .any(|argument| !PARTS.contains(&argument.as_str()))
    {
        bail!("{HELP}");
    }
    let wanted =
        |part: &str| arguments.is_empty() || arguments.iter().any(|argument| argument == part);
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .context("xtask has no workspace")?;
    let bench = Bench::new(root)?;
    let workspace = Workspace::new(&bench, wanted("cold"))?;
    println!("| Fleet | Tool | CPU s | Wall s | Peak MiB |\n|---|---|--:|--:|--:|");
    if wanted("cold") {
        println!(
            "| first build | Argosmith | {} |",
            workspace.first_generate()?
        );
    }
    let report_of = |jobs: &[Job<'_>], runs| {
        for (job, cost) in jobs.iter().zip(bench.medians(jobs, runs)?) {
            println!("| {} | {cost} |", job.label);
        }
        anyhow::Ok(())
    };
    let report = |jobs: &[Job<'_>]| report_of(jobs, RUNS);
    if wanted("peers") || wanted("files") {
        peers::install(&bench)?;
    }
    if wanted("peers") {
        for size in [Size(1, 2), Size(10, 10), Size(20, 50), Size(100, 100)] {
            let theirs = PEERS.iter().map(|peer| peer.edit_to_files(&bench, size));
            let jobs = [workspace.edit_to_files(size)].into_iter().chain(theirs);
            report(&jobs.collect::<Result<Vec<_>>>()?)?;
        }
    }
    if wanted("scale") {
        for size in [Size(10, 100), Size(100, 100), Size(1000, 100)] {
            report(&[workspace.edit_to_files(size)?])?;
        }
    }
    if wanted("files") {
        let [.., cdk8s] = &PEERS;
        report(&[
            workspace.edit_to_check(1000)?,
            cdk8s.edit_to_files(&bench, Size(20, 50))?,
        ])?;
    }
    if wanted("render") {
        report_of(&render::jobs(&bench, &workspace)?, SLOW_RUNS)?;
    }
    if wanted("rehearse") {
        report_of(&[rehearse::job(&bench, &workspace)?], SLOW_RUNS)?;
    }
    if wanted("size") {
        report_of(&[size::job(&workspace)?], SLOW_RUNS)?;
    }
    if wanted("audit") {
        report(&[audit::job(&bench)?])?;
    }
    Ok(())
}
