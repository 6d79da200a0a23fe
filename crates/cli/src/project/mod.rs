//! Finds a fleet's config crate. The tool never links it, so an edit never rebuilds the tool.

mod build;
mod checked;
mod compiler;
mod fresh;
mod included;
mod locate;
mod places;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, fmt};

use anyhow::{Context, Result};
use argosmith_plan::Output;
pub use build::Build;
pub(crate) use places::from_top;
use sha2::{Digest, Sha256};

/// One fleet in a Cargo workspace.
#[derive(Clone)]
pub struct Project {
    /// The folder that holds the config crate and `manifests/`.
    pub root: PathBuf,
    /// The config crate's folder.
    pub config: PathBuf,
    /// The Cargo workspace's folder.
    pub workspace: PathBuf,
    /// Cargo's target folder.
    pub target: PathBuf,
    package: cargo_metadata::PackageId,
}

/// A fleet that compiled.
pub struct Evaluation {
    /// Where it is.
    pub project: Project,
    /// Its warnings and facts.
    pub output: Output,
    stage: Option<build::Stage>,
    /// The files, as `argosmith_plan::stored` has them.
    pub(crate) stored: String,
}

/// The error of a command that needs a fleet without errors. It exits with 1, not 2.
#[derive(Debug)]
pub struct Broken(pub String);

impl fmt::Display for Broken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Broken {}

impl Project {
    /// The fleet that the current folder belongs to.
    pub fn find() -> Result<Project> {
        Project::at(&env::current_dir().context("cannot tell the current folder")?)
    }

    /// The fleet that `folder` belongs to.
    pub fn at(folder: &Path) -> Result<Project> {
        locate::project(folder)
    }

    /// Where `generate` writes.
    pub fn manifests(&self) -> PathBuf {
        self.root.join("manifests")
    }

    /// The top of the Git checkout that holds the fleet.
    pub fn checkout(&self) -> Option<&Path> {
        argosmith_yaml::checkout(&self.root)
    }

    /// A folder for what may be lost without harm, apart from that of any other fleet.
    pub fn cache(&self) -> PathBuf {
        let id = Sha256::digest(self.root.as_os_str().as_encoded_bytes());
        self.target.join("argosmith").join(format!("{id:.12x}"))
    }

    /// Waits for the lock at `path`, in or above the cache, and holds it while the file is open.
    pub(crate) fn lock(&self, path: &Path) -> Result<File> {
        let locked = fs::create_dir_all(self.cache())
            .and_then(|()| File::create(path))
            .and_then(|file| file.lock().map(|()| file));
        locked.with_context(|| format!("cannot lock {}", path.display()))
    }

    /// Builds the config, shows its errors and warnings on stderr, and fails if there is an error.
    pub fn evaluate(&self) -> Result<Evaluation> {
        let build = self.build()?;
        crate::findings::eprint(&build.messages, &self.root);
        build.into_evaluation(self)
    }
}
