//! Which tool a source is given to (`GetAppSourceType`).

use std::fmt;

use argosmith_model::{Origin, RepoPath, Value};

use crate::repository::{Checkout, Entry};
use crate::shape::SOURCE;
use crate::{Problem, ProblemKind};

/// The names that Kustomize, and so Argo CD, takes for a kustomization.
pub const KUSTOMIZATION_FILES: [&str; 3] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// What makes a source's objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    /// Argo CD itself, from plain manifests and Jsonnet.
    Directory,
    /// Helm.
    Helm,
    /// Kustomize.
    Kustomize,
    /// A config management plugin.
    Plugin,
}

impl Tool {
    const ALL: [Tool; 4] = [Tool::Helm, Tool::Plugin, Tool::Kustomize, Tool::Directory];

    /// The key of its block in a source.
    pub fn key(self) -> &'static str {
        match self {
            Tool::Directory => "directory",
            Tool::Helm => "helm",
            Tool::Kustomize => "kustomize",
            Tool::Plugin => "plugin",
        }
    }

    /// The tools whose blocks a source has. Argo CD refuses more than one.
    pub fn named_by(source: &Value) -> impl Iterator<Item = Tool> {
        let is_named = |tool: &Tool| !source[tool.key()].is_null();
        Tool::ALL.into_iter().filter(is_named)
    }

    /// The tool for a folder with these entries: the last telling name wins (`discovery.Discover`).
    pub fn detect(entries: &[Entry]) -> Tool {
        let files = entries.iter().filter(|entry| !entry.is_folder());
        let mut tools = files.filter_map(|Entry { name, .. }| match name.as_str() {
            name if KUSTOMIZATION_FILES.contains(&name) => Some(Tool::Kustomize),
            name => name.ends_with("Chart.yaml").then_some(Tool::Helm),
        });
        tools.next_back().unwrap_or(Tool::Directory)
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Tool::Directory => "Jsonnet",
            Tool::Helm => "Helm",
            Tool::Kustomize => "Kustomize",
            Tool::Plugin => "a plugin",
        })
    }
}

/// A lone `source` without the blocks that say nothing, which the controller takes out
/// (`NormalizeSource`). It leaves those of `sources`, and a plugin's.
pub(super) fn normalized(source: &Value) -> Value {
    fn is_zero(value: &Value) -> bool {
        match value.is_map() {
            true => value.entries().iter().all(|(_, inner)| is_zero(inner)),
            false => value.clone().non_empty().is_null() || *value == false || *value == "",
        }
    }
    let mut source = source.clone();
    for tool in [Tool::Directory, Tool::Helm, Tool::Kustomize] {
        if source.get(tool.key()).is_some_and(is_zero) {
            source.remove(tool.key());
        }
    }
    source
}

/// The files that can change a source of the Application known as `instance_name`, weakest first.
pub(super) fn override_names(instance_name: &str) -> [String; 2] {
    [
        ".argocd-source.yaml".into(),
        format!(".argocd-source-{instance_name}.yaml"),
    ]
}

/// Lays the file `name` of `folder` over `source` (`mergeSourceParameters`).
pub(super) fn apply_override(
    checkout: &Checkout,
    (folder, name): (&str, &str),
    source: &mut Value,
) -> Result<(), Problem> {
    let Some(file) = checkout.file(&RepoPath::join([folder, name])) else {
        return Ok(());
    };
    let file = file.named_by(source["path"].origin);
    let refusal = |origin: Origin, what: &str| {
        let help = "write what it changes as in a source, such as `helm: {releaseName: web}`";
        Problem::new(ProblemKind::Unreadable, origin, what, help)
    };
    let documents = file.documents().map_err(|error| {
        let origin = file.line(error.line);
        refusal(origin, &format!("this cannot be read as YAML: {error}"))
    })?;
    let Some(changes) = documents.first().filter(|first| first.is_map()) else {
        return Err(refusal(file.line(0), "the file holds no map"));
    };
    for tool in Tool::ALL {
        merge(source, tool.key(), &changes[tool.key()]);
    }
    match SOURCE.mistyped("source", changes) {
        Some(problem) => Err(refusal(problem.origin, "this value is of the wrong type")),
        None => Ok(()),
    }
}

/// A null removes nothing, since Go decodes the patched source over the old one.
fn merge(parent: &mut Value, key: &str, upper: &Value) {
    if !upper.is_map() {
        return parent.set(key, upper);
    }
    let lower = parent.entry(key);
    lower.entries_mut();
    lower.origin = lower.origin.or(upper.origin);
    for (key, inner) in upper.entries() {
        merge(lower, key, inner);
    }
}
