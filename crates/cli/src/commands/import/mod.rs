//! `argosmith import`: from an existing GitOps repository to a fleet that deploys the same.

mod canonical;
mod convert;
mod faults;
mod note;
mod proof;
mod read;
mod remainder;
mod rendered;
mod report;
mod residue;
mod steps;
mod target;
mod workspace;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anstyle::Style;
use anyhow::{Context, Result, bail, ensure};
use argosmith_argocd::{Folder, Tool, sources};
use argosmith_model::RepoPath;

use self::read::Inventory;
use self::read::repo::Repo;
use self::read::site::Site;
use self::read::tree::Scope;
use self::report::Report;
use self::target::{Location, Target};
use crate::repository::render;
use crate::workspace::checkout::{self, Checkout, slashed};
use crate::workspace::scaffold;
use crate::workspace::source::Source;
use crate::{Outcome, style};

pub const EXAMPLES: &str = "\
Examples:
  argosmith import . --into fleet
  argosmith import . --into fleet --root argocd/root.yaml
  argosmith import ../gitops --into ../gitops/runners --root base/arc --root clusters/prod/arc";

/// The workspace's copy of the report.
const REPORT_FILE: &str = "IMPORT.md";

/// The arguments of `import`.
#[derive(clap::Args)]
pub struct Arguments {
    /// The root folder of the repository to read; none of its files is changed
    #[arg(value_name = "REPO")]
    pub source: PathBuf,
    /// Where to write the workspace, best inside that repository
    #[arg(long, value_name = "DIR")]
    pub into: PathBuf,
    /// Convert only this file or folder of the repository, and what it syncs; can be repeated
    #[arg(long = "root", value_name = "PATH")]
    pub roots: Vec<PathBuf>,
    /// The Git repository that will hold the workspace [default: the one that it is in, or the imported one]
    #[arg(long, value_name = "URL")]
    pub repo: Option<String>,
    /// The branch that Argo CD will follow [default: the one that it follows now]
    #[arg(long, value_name = "NAME")]
    pub branch: Option<String>,
    /// Depend on this checkout of Argosmith, or these unpacked packages [default: the source of this binary]
    #[arg(long, value_name = "DIR")]
    pub argosmith_path: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Outcome> {
    let source = Source::find(arguments.argosmith_path.as_deref())?;
    // The workspace, whose cache would serve, is not there yet.
    let scratch = tempfile::tempdir()?;
    let tools = render::Context::new(scratch.path(), scratch.path());
    let (mut repo, mut inventory, target) = read(arguments, Some(tools))?;
    let report_path = target.path.join(REPORT_FILE);
    ensure!(
        !report_path.exists(),
        "nothing was written, since {} would be overwritten",
        report_path.display()
    );
    let converted = convert::convert(&mut repo, &mut inventory.sites, &target, &source)?;

    let mut report = Report::of_reading(&inventory);
    report.add_outcome(&repo, &inventory.sites, &target, &converted);
    scaffold::create(&report_path, &report.render(Style::new())?)?;
    anstream::print!("{}", report.render(style::STRONG)?);
    for note in &converted.workspace.notes {
        anstream::eprintln!("note: {note}");
    }
    anstream::eprintln!(
        "This report is also in {}.",
        arguments.into.join(REPORT_FILE).display()
    );
    Ok(match report.redeploys.is_empty() {
        true => Outcome::Clean,
        false => Outcome::Found,
    })
}

impl Arguments {
    /// The first draft of the config and what reading found, as text. It writes, builds and renders nothing.
    pub fn preview(&self) -> Result<String> {
        let (repo, mut inventory, target) = read(self, None)?;
        inventory.sites.iter_mut().for_each(remainder::leave_held);
        let config = write::draft(&repo, &inventory.sites, &target).config;
        let files = config.sources(true).into_iter().chain(config.data);
        let files: String = files
            .map(|(name, text)| format!("==> {name}\n{text}"))
            .collect();
        Ok(files + &Report::of_reading(&inventory).render(Style::new())?)
    }
}

fn read(
    arguments: &Arguments,
    tools: Option<render::Context>,
) -> Result<(Repo, Inventory, Target)> {
    let given = &arguments.source;
    let root = (given.canonicalize().ok().filter(|root| root.is_dir())).with_context(|| {
        format!(
            "{} is not a folder\nName a checkout, and pick files in it with --root.",
            given.display()
        )
    })?;
    let mut scope =
        (arguments.roots.iter().map(|path| scope_path(&root, path))).collect::<Result<Vec<_>>>()?;
    // Applications name their paths from the top of the checkout, even if only a part is imported.
    let git =
        Checkout::around(&root).filter(|git| git.folder.is_empty() || Checkout::tracks(&root));
    let root = match &git {
        Some(git) if !git.folder.is_empty() => {
            scope.extend(scope.is_empty().then(String::new));
            scope = scope
                .iter()
                .filter_map(|path| RepoPath::resolve(&git.folder, path))
                .collect();
            git.root.clone()
        }
        _ => root,
    };

    let mut repo = Repo::open(&root)?;
    repo.tools = tools;
    if let Some(url) = git.as_ref().and_then(|git| git.url.as_ref()) {
        repo.add_url(url);
    }
    let inventory = read::inventory(&mut repo, &Scope(scope));
    if inventory.sites.is_empty() {
        let found = Report::of_reading(&inventory).render(Style::new())?;
        bail!(
            "there is no Application, ApplicationSet, AppProject or argocd-cm to convert\n{}",
            found.trim_end()
        );
    }
    let target = Target::new(arguments, &root, git.as_ref(), &repo, &inventory)?;
    for site in inventory
        .sites
        .iter()
        .filter(|_| target.location == Location::Inside)
    {
        refuse_synced_folder(&repo, site, &target)?;
    }
    Ok((repo, inventory, target))
}

/// A `--root`, from the repository's root or else from the current folder.
fn scope_path(root: &Path, path: &Path) -> Result<String> {
    let found = [root.join(path), path.to_owned()]
        .into_iter()
        .find(|it| it.exists());
    let found = found.map(|it| checkout::resolve(&it)).transpose()?;
    let relative = found.as_ref().and_then(|it| it.strip_prefix(root).ok());
    (relative.map(slashed))
        .with_context(|| format!("--root {} is not in the repository", path.display()))
}

/// Argo CD would apply the workspace's files as soon as they were pushed.
fn refuse_synced_folder(repo: &Repo, site: &Site, target: &Target) -> Result<()> {
    let applications = site.items.iter().map(|it| &it.object).chain(&site.root);
    for application in applications {
        for source in sources(&application.value) {
            let covers = |folder: &Arc<Folder>| {
                let manifests = RepoPath::join([&*target.folder, "manifests"]);
                folder.tool == Tool::Directory
                    && (folder.path == RepoPath::parent(&manifests)
                        || source["directory"]["recurse"] == true
                            && RepoPath::is_within(&manifests, &folder.path))
            };
            if repo.source(source).folder.as_ref().is_some_and(covers)
                && (source["directory"]["include"].as_str()).is_none_or(|it| it.starts_with('*'))
            {
                bail!(
                    "{}\nChoose a folder outside it for --into, or another repository.",
                    application.note("would sync the new workspace's files at once")
                );
            }
        }
    }
    Ok(())
}
