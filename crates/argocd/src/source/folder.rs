//! The folder that a source names, and the files that its tool would read (`GenerateManifests`).

use std::sync::Arc;

use argosmith_model::{Origin, RepoPath, Value};

use super::{Kustomization, Kustomized, Manifest, Tool, Unseen, advice, directory, helm};
use crate::repository::{Checkout, File, Found, Kind};
use crate::{Problem, ProblemKind};

/// A folder as one tool reads it.
pub struct Folder {
    /// From the repository's top.
    pub path: String,
    /// What makes its objects.
    pub tool: Tool,
    /// The files that Argo CD reads as plain manifests.
    pub manifests: Vec<Arc<Manifest>>,
    /// Every other file that its tool would read, inside the folder or not.
    pub inputs: Vec<Arc<File>>,
    /// Its kustomization, if that can be read.
    pub kustomization: Option<Arc<Kustomization>>,
    /// The files of objects that Kustomize would start from.
    pub resources: Vec<Arc<Manifest>>,
    /// The files that Argo CD passes over for the case of their ending.
    pub passed_over: Vec<Arc<File>>,
    /// A manifest that only `recurse` would reach, where there is no other.
    pub deeper: Option<String>,
    /// Why it may give more than the objects of `manifests`.
    pub unseen: Option<Unseen>,
    /// Why Argo CD would get no objects from it. An origin of none stands for the source's `path`.
    pub problems: Vec<Problem>,
}

impl Folder {
    /// Reads the `path` of `source`.
    pub(super) fn read(checkout: &Checkout, source: &Value) -> Folder {
        let mut folder = Folder {
            path: RepoPath::join([source["path"].text()]),
            tool: Tool::named_by(source).next().unwrap_or(Tool::Directory),
            manifests: Vec::new(),
            inputs: Vec::new(),
            kustomization: None,
            resources: Vec::new(),
            passed_over: Vec::new(),
            deeper: None,
            unseen: None,
            problems: Vec::new(),
        };
        if let Err(cause) = folder.fill(checkout, source) {
            folder.unseen = Some(Unseen::Unavailable(cause));
        }
        if let Some(submodule) = folder.inputs.iter().find(|file| file.is_submodule) {
            let cause = format!("the submodule {} is not checked out", submodule.name);
            folder.unseen = Some(Unseen::Unavailable(cause));
        }
        folder
    }

    fn fill(&mut self, checkout: &Checkout, source: &Value) -> Result<(), String> {
        let written = source["path"].text();
        if written.contains("{{") {
            return Err(format!("its path {written} is a template"));
        }
        if written.starts_with('/') || RepoPath::resolve(".", written).is_none() {
            return Err(format!("Argo CD refuses the path {written}"));
        }
        if Tool::named_by(source).nth(1).is_some() {
            return Err("Argo CD refuses a source that has settings for several tools".into());
        }
        if let Found::Submodule(path) = checkout.find(&self.path) {
            self.inputs.extend(checkout.file(&path));
            return Ok(());
        }
        let mut entries = checkout.list(&self.path)?;
        if entries.is_empty() {
            let create = "create it with a file in it, since Git keeps no empty folder";
            let help = advice(checkout, &self.path, create);
            self.lacks(format!("the repository has no folder {written}"), &help);
            return Ok(());
        }
        let has = |name: &str| entries.iter().any(|entry| entry.name == name);
        let (is_chart, named_by) = (has("Chart.yaml"), source["path"].origin);
        // Argo CD walks the path to find a tool or manifests, and a walk does not enter a link.
        if is_link(checkout, &self.path) {
            entries.clear();
        }
        self.tool = (Tool::named_by(source).next()).unwrap_or_else(|| Tool::detect(&entries));
        self.unseen = (self.tool != Tool::Directory).then_some(Unseen::NotRendered(self.tool));
        let other_source = "add the file, or use another kind of source";
        match self.tool {
            Tool::Directory => directory::read(checkout, self, entries, source)?,
            Tool::Plugin => self.inputs = checkout.files(&self.path)?,
            Tool::Helm if !is_chart => {
                self.lacks(format!("{written} has no Chart.yaml"), other_source);
            }
            Tool::Helm => {
                let files = helm::chart_files(checkout, &self.path)?.into_iter();
                self.inputs = files.map(|file| file.named_by(named_by)).collect();
            }
            Tool::Kustomize => {
                let read = Kustomized::read(checkout, &self.path, &source["kustomize"], named_by);
                if read.inputs.is_empty() {
                    self.lacks(format!("{written} has no kustomization.yaml"), other_source);
                }
                (self.kustomization, self.resources) = (read.top, read.resources);
                self.inputs = read.inputs.into_values().collect();
                self.problems.extend(read.problems);
            }
        }
        Ok(())
    }

    fn lacks(&mut self, message: String, help: &str) {
        let problem = Problem::new(ProblemKind::MissingFile, Origin::NONE, message, help);
        self.problems.push(problem);
    }
}

/// Whether the last step of `path` is a link.
fn is_link(checkout: &Checkout, path: &str) -> bool {
    let Found::Folder(above) = checkout.find(RepoPath::parent(path)) else {
        return false;
    };
    let last = RepoPath::join([above.as_str(), RepoPath::name(path)]);
    matches!(checkout.repository().kind(&last), Some(Kind::Link(_)))
}
