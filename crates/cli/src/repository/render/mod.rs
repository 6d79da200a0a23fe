//! Rendered manifests, and the lock file that pins their charts.
//!
//! Each rendered folder carries a stamp with the digests of what went in and what came out. While
//! both match, the committed files are the result, so Helm, Kustomize and the network are needed
//! only for the apps that changed.

mod app;
mod charts;
mod contents;
mod dependencies;
mod examine;
mod helm;
mod inputs;
mod kustomize;
mod objects;
mod parallel;
mod renderer;
mod stamp;
mod trials;
mod unknown_keys;
mod varying;
mod work_tree;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow};
use argosmith_plan::apps::{GitAnswer, LOCK_FILE, Lock, Render};
use argosmith_plan::{Content, Finding, OutputFile};
use charts::Charts;
pub use examine::{Examination, Failure, Purpose};
pub use parallel::in_parallel;
pub use renderer::{Capabilities, ToolRenderer};
use work_tree::WorkTree;

/// Where and how to render.
#[derive(Clone, Debug)]
pub struct Context {
    /// The workspace's root.
    pub workspace: PathBuf,
    /// The folder of generated files.
    pub manifests: PathBuf,
    /// The folder for downloaded charts.
    pub cache: PathBuf,
    /// Download every chart again and record its digest.
    pub update_charts: bool,
    /// Render every app, changed or not.
    pub rerender: bool,
    /// The Helm program.
    pub helm: PathBuf,
    /// The Kustomize program.
    pub kustomize: PathBuf,
}

/// A file to write, without its header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its path under `manifests/`.
    pub path: String,
    /// The config file that it comes from.
    pub source: String,
    /// Its text.
    pub body: String,
}

impl From<File> for OutputFile {
    fn from(file: File) -> OutputFile {
        OutputFile {
            path: file.path,
            source: file.source,
            content: Content::Text(file.body),
            owner: Default::default(),
        }
    }
}

/// The result of rendering a fleet.
#[derive(Debug, Default)]
pub struct Outcome {
    /// Every rendered file, the stamps and the lock file.
    pub files: Vec<File>,
    /// Errors and warnings.
    pub problems: Vec<Finding>,
    /// How many apps were rendered anew.
    pub rendered: usize,
}

impl Context {
    /// The usual places for a workspace, with the tools from `PATH`.
    pub fn new(workspace: &Path, target: &Path) -> Context {
        Context {
            workspace: workspace.to_owned(),
            manifests: workspace.join("manifests"),
            cache: target.join("argosmith/charts"),
            update_charts: false,
            rerender: false,
            helm: "helm".into(),
            kustomize: "kustomize".into(),
        }
    }

    /// The lock file as it is on disk; empty if there is none.
    pub fn read_lock(&self) -> Result<Lock> {
        let path = self.manifests.join(LOCK_FILE);
        let text = match argosmith_yaml::read_text(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(Lock::default());
            }
            text => text.with_context(|| format!("cannot read {}", path.display()))?,
        };
        Lock::parse(&text).map_err(|cause| {
            anyhow!(
                "cannot use manifests/{LOCK_FILE}: {cause}\n\
                 Restore it from Git, or delete it and run `cargo xtask generate`, which pins everything anew."
            )
        })
    }
}

/// Renders the apps that changed, and gives the files of all. `git` goes into the lock file.
pub fn run(renders: &[Render], git: Option<GitAnswer>, context: &Context) -> Result<Outcome> {
    let pinned = match context.update_charts {
        true => Lock::default(),
        false => context.read_lock()?,
    };
    let charts = Charts::new(pinned.charts, context);
    let mut outcome = Outcome::default();
    let title = |render: &Render| format!("{} on {}", render.app, render.cluster);
    let results = work_tree(renders, context)?.map(|tree| {
        in_parallel(renders, title, |render| {
            app::render(render, &tree, &charts, context)
        })
    });
    for result in results.unwrap_or_default() {
        let one = result?;
        outcome.files.extend(one.files);
        outcome.problems.extend(one.problems);
        outcome.rendered += one.rendered;
    }
    let charts = charts.used();
    outcome.files.extend(lock_file(&Lock { git, charts }));
    Ok(outcome)
}

/// The committed files of the apps for which they are current. No tool runs, and nothing is fetched.
pub fn committed(renders: &[Render], context: &Context) -> Result<Vec<File>> {
    let charts = Charts::new(context.read_lock()?.charts, context).offline();
    let tree = work_tree(renders, context)?;
    let files = |render| app::committed(render, tree.as_ref()?, &charts, context);
    Ok(renders.iter().filter_map(files).flatten().collect())
}

/// None if there is nothing to render, which spares most fleets the listing.
fn work_tree(renders: &[Render], context: &Context) -> Result<Option<WorkTree>> {
    let around = |render: &Render| WorkTree::around(&context.workspace, &render.workspace_folder);
    renders.first().map(around).transpose()
}

/// The lock file, unless it would be empty.
pub fn lock_file(lock: &Lock) -> Option<File> {
    lock.document().map(|document| File {
        path: LOCK_FILE.to_owned(),
        source: "the config".to_owned(),
        body: argosmith_yaml::write(&document),
    })
}
