//! Proves that what Cargo did not build again was built from the files as they are now.
//!
//! Cargo goes by modification times, and names an artifact alike in each checkout of a workspace. So
//! it misses an older file that is moved over a newer one, a link that is pointed elsewhere, and
//! another worktree's build in a shared target folder. We note a fingerprint of each artifact that
//! we see built, with its sources, and remove an artifact that matches no note.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use anyhow::{Context, Result};
use cargo_metadata::{Artifact, BuildScript};

use super::Project;

const NOTES: &str = "built.txt";

/// Taken as a registry's crates are, even from a folder: building them again takes minutes.
const OUR_CRATES: [&str; 8] = [
    "argosmith",
    "argosmith-argocd",
    "argosmith-lua",
    "argosmith-macros",
    "argosmith-model",
    "argosmith-plan",
    "argosmith-rules",
    "argosmith-yaml",
];

/// One compilation of one of the user's own packages.
pub struct Unit {
    /// Whether Cargo compiled it in this command.
    is_new: bool,
    /// Without any one of these, Cargo compiles it again.
    products: Vec<PathBuf>,
    /// The files that rustc read.
    pub sources: Vec<PathBuf>,
    /// The files that it asks Cargo to watch, if it is a dependency's build script.
    watched: Vec<PathBuf>,
}

impl Unit {
    /// Whether an artifact is of a package in a folder of the user's.
    pub fn is_local(artifact: &Artifact) -> bool {
        let Some((folder, rest)) = artifact.package_id.repr.rsplit_once('#') else {
            return false;
        };
        // An id leaves out a name that is the folder's.
        let name = rest.split_once('@').map(|(name, _)| name);
        let name = name.or(folder.rsplit('/').next()).unwrap_or_default();
        folder.starts_with("path+") && !OUR_CRATES.contains(&name)
    }

    pub fn new(project: &Project, artifact: &Artifact, scripts: &[BuildScript]) -> Result<Unit> {
        let products = products(artifact)?;
        let mut sources = Vec::new();
        for list in products.iter().filter(|file| has_extension(file, "d")) {
            // rustc ends this Makefile with an empty rule for each file that it read.
            let text = fs::read_to_string(list)?;
            let rules = text.lines().filter(|line| !line.starts_with('#'));
            let files = rules.filter_map(|line| line.strip_suffix(':'));
            sources.extend(files.map(|file| project.workspace.join(file.replace("\\ ", " "))));
        }
        let mut watched = Vec::new();
        if artifact.target.is_custom_build() && artifact.package_id != project.package {
            let package = artifact.manifest_path.as_std_path().with_file_name("");
            let runs = scripts
                .iter()
                .filter(|run| run.package_id == artifact.package_id);
            for run in runs {
                let printed = run.out_dir.as_std_path().with_file_name("output");
                for path in watched_by(&fs::read_to_string(&printed)?) {
                    walk(&package.join(path), &project.target, &mut watched);
                }
                walk(run.out_dir.as_std_path(), Path::new("-"), &mut watched);
            }
        }
        Ok(Unit {
            is_new: !artifact.fresh,
            products,
            sources,
            watched,
        })
    }

    fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.sources.iter().chain(&self.watched)
    }

    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for product in &self.products {
            let stamp = fs::metadata(product).and_then(|file| Ok((file.len(), file.modified()?)));
            (product, stamp.ok()).hash(&mut hasher);
        }
        for input in self.inputs() {
            let bytes = argosmith_yaml::read_bytes(input);
            (input, bytes.ok()).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Has Cargo compile it again.
    pub fn discard(&self) -> Result<()> {
        self.products.iter().try_for_each(|product| {
            fs::remove_file(product)
                .with_context(|| format!("cannot remove the outdated {}", product.display()))
        })
    }
}

/// The fingerprints of the units that were built for one fleet's folder.
pub struct Notes {
    path: PathBuf,
    read: BTreeSet<u64>,
    /// What this command has built or found right.
    proven: BTreeSet<u64>,
}

impl Notes {
    pub fn read(project: &Project) -> Notes {
        let path = project.cache().join(NOTES);
        let text = fs::read_to_string(&path).unwrap_or_default();
        Notes {
            read: text.lines().filter_map(|line| line.parse().ok()).collect(),
            proven: BTreeSet::new(),
            path,
        }
    }

    /// Whether `unit`, of a Cargo that `started` then, is of the files as they were at that time.
    pub fn prove(&mut self, unit: &Unit, started: SystemTime, target: &Path) -> bool {
        let fingerprint = unit.fingerprint();
        let is_proven = match unit.is_new {
            // rustc may have read a file before it changed, so that proves nothing to a later run.
            true => !(unit.inputs())
                .any(|input| !input.starts_with(target) && changed_since(input, started)),
            false => self.read.contains(&fingerprint) || self.proven.contains(&fingerprint),
        };
        if is_proven {
            self.proven.insert(fingerprint);
        }
        is_proven || unit.is_new
    }

    pub fn write(&self) -> Result<()> {
        if self.proven.is_subset(&self.read) {
            return Ok(());
        }
        let lines: String = self.proven.iter().map(|one| format!("{one}\n")).collect();
        fs::write(&self.path, lines)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// What rustc wrote for an artifact: the files that Cargo names, and those that they are links to.
fn products(artifact: &Artifact) -> Result<Vec<PathBuf>> {
    let first = artifact.filenames.first().context("Cargo named no file")?;
    let folder = first.as_std_path().with_file_name("");
    if artifact.target.is_custom_build() {
        let mut all = Vec::new();
        walk(&folder, Path::new("-"), &mut all);
        return Ok(all);
    }
    // Cargo names a dynamic library by its link, which is one folder up.
    let folder = match folder.ends_with("deps") {
        true => folder,
        false => folder.join("deps"),
    };
    let stem = first.file_stem().unwrap_or_default();
    let stem = match first.extension() {
        Some("dll") => stem,
        _ => stem.strip_prefix("lib").unwrap_or(stem),
    };
    let names = artifact.filenames.iter().filter_map(|it| it.file_name());
    let mut all: Vec<_> = names.map(|name| folder.join(name)).collect();
    all.retain(|file| file.is_file());
    all.push(folder.join(format!("{stem}.d")));
    Ok(all)
}

/// The paths in a build script's output. If it names none, Cargo watches its whole package.
fn watched_by(printed: &str) -> Vec<&str> {
    let paths = printed.lines().filter_map(|line| {
        let instruction = line.strip_prefix("cargo:")?.trim_start_matches(':');
        instruction.strip_prefix("rerun-if-changed=")
    });
    match paths.collect::<Vec<_>>() {
        none if none.is_empty() => vec![""],
        paths => paths,
    }
}

/// Adds a file, or those of a folder in order of name. It follows no link to a folder inside.
fn walk(path: &Path, skipped: &Path, files: &mut Vec<PathBuf>) {
    let Ok(entries) = fs::read_dir(path) else {
        return files.push(path.into());
    };
    let mut entries: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    entries.sort();
    for entry in entries {
        if entry.is_symlink() {
            files.push(entry);
        } else if entry != skipped && !entry.ends_with(".git") {
            walk(&entry, skipped, files);
        }
    }
}

fn has_extension(file: &Path, wanted: &str) -> bool {
    file.extension().is_some_and(|found| found == wanted)
}

fn changed_since(file: &Path, time: SystemTime) -> bool {
    [fs::metadata(file), fs::symlink_metadata(file)]
        .into_iter()
        .any(|found| found.and_then(changed).is_ok_and(|changed| changed > time))
}

/// Unlike the time of modification, this one moves when a file is renamed.
#[cfg(unix)]
fn changed(file: fs::Metadata) -> io::Result<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since = std::time::Duration::new(file.ctime() as u64, file.ctime_nsec() as u32);
    Ok(SystemTime::UNIX_EPOCH + since)
}

#[cfg(not(unix))]
fn changed(file: fs::Metadata) -> io::Result<SystemTime> {
    file.modified()
}
