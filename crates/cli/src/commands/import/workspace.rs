//! The new workspace on disk. The command line has no macros, so it evaluates a config by
//! writing it and having Cargo check it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use argosmith_model::{Origin, RepoPath};
use argosmith_plan::{Finding, Place};

use super::target::Target;
use super::write::config::{Config, Id, Spot};
use crate::manifests;
use crate::project::Project;
use crate::tree::{self, Tree};
use crate::workspace::scaffold::{self, Scaffold};
use crate::workspace::source::Source;

pub struct Workspace<'a> {
    target: &'a Target,
    pub project: Project,
    /// The files of the config as it was last written.
    files: BTreeMap<String, String>,
    /// What the user should know about the files around it.
    pub notes: Vec<String>,
    /// Whether its `.gitignore` is new, and so ours to add to.
    has_own_ignores: bool,
}

/// What one build gave.
pub struct Built {
    pub findings: Vec<Finding>,
    pub manifests: Tree,
}

fn files(config: &Config, lift: bool) -> BTreeMap<String, String> {
    let mut files = config.sources(lift);
    files.extend(config.data.iter().cloned());
    files
}

impl<'a> Workspace<'a> {
    pub fn create(target: &'a Target, source: &Source, config: &Config) -> Result<Workspace<'a>> {
        let place = scaffold::Place {
            path: target.path.clone(),
            folder: target.folder.clone(),
            branch: target.revision.clone(),
            // Nothing is written to the imported repository outside the workspace.
            automation: target.path.clone(),
        };
        let files = files(config, false);
        let has_own_ignores = !target.path.join(".gitignore").exists();
        let notes = Scaffold::new(&place, source, files.clone()).write()?;
        Ok(Workspace {
            target,
            project: Project::at(&target.path)?,
            files,
            notes,
            has_own_ignores,
        })
    }

    /// Writes `config` in place of the last one, and builds it.
    pub fn build(&mut self, config: &Config, lift: bool) -> Result<Built> {
        let files = files(config, lift);
        for (name, old) in &self.files {
            if files.get(name) != Some(old) {
                let path = self.target.path.join(name);
                fs::remove_file(path).with_context(|| format!("cannot replace {name}"))?;
            }
        }
        for (name, new) in &files {
            if self.files.get(name) != Some(new) {
                scaffold::create(&self.target.path.join(name), new)?;
            }
        }
        self.files = files;
        self.keep_in_git(self.files.keys().map(|name| self.target.path.join(name)))?;

        let build = self.project.build()?;
        let Some(output) = &build.output else {
            let said: String = build.messages.into_iter().flat_map(|it| it.shown).collect();
            bail!(
                "the config that was written does not compile, which is a bug in Argosmith\n{said}"
            );
        };
        Ok(Built {
            manifests: tree::render(&build.files()?),
            findings: output.findings.clone(),
        })
    }

    /// Writes `manifests/`, which was last built as `tree`.
    pub fn generate(&self, tree: &Tree) -> Result<()> {
        manifests::write(&self.project)?;
        let folder = self.target.path.join("manifests");
        self.keep_in_git(tree.keys().map(|name| folder.join(name)))
    }

    fn keep_in_git(&self, files: impl Iterator<Item = PathBuf>) -> Result<()> {
        scaffold::keep_in_git(&self.target.path, files.filter(|_| self.has_own_ignores))
    }

    /// What stands at a place in the last config, which was not lifted.
    pub fn locate(&self, config: &Config, place: &Place) -> Option<Spot> {
        config.locate(&place.file, self.files.get(&place.file)?, place.line)
    }

    /// The declarations that would each need an `allow` to silence a finding.
    pub fn owners(&self, config: &Config, finding: &Finding) -> Vec<Id> {
        let spots = finding
            .allowed_at
            .iter()
            .filter_map(|at| self.locate(config, at));
        spots.map(|spot| spot.declaration).collect()
    }

    /// The line of the imported repository that a finding is about.
    pub fn origin(&self, config: &Config, finding: &Finding) -> Origin {
        let spot = finding
            .source
            .as_ref()
            .and_then(|at| self.locate(config, at));
        let origin = spot.map_or(Origin::NONE, |spot| spot.origin);
        match &finding.data {
            Some(script) if script.file.ends_with(".lua") => origin.below(script.line),
            Some(data) => match RepoPath::resolve(&self.target.folder, &data.file) {
                Some(file) => Origin::NONE.in_file(&file, data.line),
                None => origin,
            },
            None => origin,
        }
    }
}
