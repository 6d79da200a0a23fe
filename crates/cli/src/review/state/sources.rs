//! Which files of the repository an Application's sources read.

use std::rc::Rc;

use argosmith_argocd::glob::Glob;
use argosmith_argocd::{Cluster, KUSTOMIZATION_FILES, Surroundings, same_repo};
use argosmith_model::{RepoPath, Value};
use argosmith_plan::apps::join;

use super::app::sources;
use crate::review::snapshot::{Checkout, Document};

/// The files that an Application renders. Those in other repositories are not among them.
#[derive(Clone, Default, PartialEq)]
pub(in crate::review) struct Inputs {
    /// Plain manifests.
    pub manifests: Vec<Rc<Document>>,
    /// Helm values, weakest first.
    pub values: Vec<Rc<Document>>,
    /// The `Chart.yaml` of a chart in the repository.
    pub chart: Option<Rc<Document>>,
    /// What only Helm, Kustomize, Jsonnet or a plugin can make sense of.
    pub opaque: Vec<Rc<Document>>,
    /// The chart or path of each source whose objects are not among `manifests`.
    pub unseen: Vec<String>,
}

/// The repository and revision that an instance's root follows.
pub(super) struct Home<'a> {
    pub checkout: Checkout<'a>,
    pub source: Value,
}

impl Home<'_> {
    /// Whether merging changes what `url` holds at `revision`.
    fn is(&self, url: &str, revision: &str) -> bool {
        let followed = [self.source["targetRevision"].text(), "HEAD", ""];
        followed.contains(&revision) && same_repo(url, self.source["repoURL"].text())
    }

    fn holds(&self, source: &Value) -> bool {
        self.is(source["repoURL"].text(), source["targetRevision"].text())
    }

    pub fn inputs(&self, application: &Value) -> Inputs {
        let mut inputs = Inputs::default();
        let sources = sources(application);
        for source in sources {
            let folder = source["path"].as_str().filter(|_| self.holds(source));
            let folder = folder.and_then(|path| join("", path));
            let is_seen = folder
                .as_ref()
                .is_some_and(|folder| self.read_folder(source, folder, &mut inputs));
            let name = source["chart"].as_str().or(source["path"].as_str());
            inputs
                .unseen
                .extend(name.filter(|_| !is_seen).map(String::from));
            for entry in source["helm"]["valueFiles"].items() {
                let by_ref = entry
                    .text()
                    .strip_prefix('$')
                    .and_then(|rest| rest.split_once('/'));
                let path = match by_ref {
                    Some((name, path)) => {
                        let is_it = |other: &Value| other["ref"] == name && self.holds(other);
                        join("", path).filter(|_| sources.iter().any(is_it))
                    }
                    None => folder
                        .as_ref()
                        .and_then(|folder| join(folder, entry.text())),
                };
                inputs
                    .values
                    .extend(path.and_then(|path| self.checkout.file(&path)));
            }
        }
        inputs
    }

    /// Returns whether all of the folder's objects are plain to see.
    fn read_folder(&self, source: &Value, folder: &str, inputs: &mut Inputs) -> bool {
        let opaque = inputs.opaque.len();
        let names = self.checkout.below(folder);
        let has = |wanted: &str| names.iter().any(|name| name == wanted);
        let directory = &source["directory"];
        let is_chart = directory.is_null() && has("Chart.yaml");
        let is_plain = !directory.is_null()
            || !is_chart && source["plugin"].is_null() && !KUSTOMIZATION_FILES.into_iter().any(has);
        for name in &names {
            let file = || self.checkout.file(&RepoPath::join([folder, name]));
            let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
            match name.as_str() {
                "Chart.yaml" if is_chart => inputs.chart = file(),
                "values.yaml" if is_chart => inputs.values.extend(file()),
                _ if !is_plain => inputs.opaque.extend(file()),
                _ if !directory_reads(directory, name) => {}
                _ if ["yaml", "yml", "json"].contains(&extension) => {
                    inputs.manifests.extend(file())
                }
                _ if extension.ends_with("sonnet") => inputs.opaque.extend(file()),
                _ => {}
            }
        }
        is_plain && inputs.opaque.len() == opaque && !folder.contains("{{")
    }
}

/// Whether a directory source reads the file at this path below its folder.
fn directory_reads(directory: &Value, path: &str) -> bool {
    let matches = |key: &str| {
        let pattern = directory[key]
            .as_str()
            .filter(|pattern| !pattern.is_empty());
        pattern.map(|pattern| Glob::plain(pattern).matches(path))
    };
    (directory["recurse"] == true || !path.contains('/'))
        && matches("include") != Some(false)
        && matches("exclude") != Some(true)
}

/// What an instance's generators read.
pub(super) struct Generated<'a> {
    pub home: &'a Home<'a>,
    pub clusters: &'a [Cluster],
}

impl Surroundings for Generated<'_> {
    fn clusters(&self) -> Option<&[Cluster]> {
        Some(self.clusters)
    }

    fn files(&self, git: &Value, folder: &str) -> Option<Vec<String>> {
        let at_home = self.home.is(git["repoURL"].text(), git["revision"].text());
        let names = at_home.then(|| self.home.checkout.below(folder))?;
        Some(
            names
                .iter()
                .map(|name| RepoPath::join([folder, name]))
                .collect(),
        )
    }

    fn read(&self, _: &Value, path: &str) -> Result<String, String> {
        let file = self
            .home
            .checkout
            .file(path)
            .ok_or("there is no such file")?;
        Ok(file.text.clone())
    }
}
