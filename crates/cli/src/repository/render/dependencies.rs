//! The dependencies of a chart in the repository, put where `helm dependency build` would.

use std::path::{Path, PathBuf};

use anyhow::Result;
use argosmith_argocd::{Checkout, Found};
use argosmith_model::{RepoPath, Value};
use argosmith_plan::apps::{Chart, RemoteChart, is_exact_version};

use super::inputs;
use crate::tools::fault;

/// A chart that a chart in the repository depends on.
pub struct Dependency {
    /// The key under which it reads its values, if the app's own chart is its parent.
    pub key: Option<String>,
    /// Where it has to be, from the repository's root.
    pub place: String,
    pub from: Chart,
    /// The folder of the chart that wants it.
    parent: String,
    pub vendored: Option<Vec<u8>>,
}

impl Dependency {
    /// Whether `path` is an archive of it that `helm dependency build` left, and that may be stale.
    pub fn is_built_at(&self, path: &str) -> bool {
        let version = || {
            path.strip_prefix(&self.place)?
                .strip_prefix('-')?
                .strip_suffix(".tgz")
        };
        match &self.from {
            Chart::Remote(_) => path == self.place,
            Chart::Local(from) => *from != self.place && version().is_some_and(is_exact_version),
        }
    }

    /// A lock file cannot pin a range of versions.
    pub fn refuse_range(&self) -> Result<()> {
        match &self.from {
            Chart::Remote(chart) if !is_exact_version(&chart.version) => Err(fault(format!(
                "{}/Chart.yaml does not pin `{}` to one version\n\
                 Write an exact version, or run `helm dependency update` and commit Chart.lock.",
                self.parent, chart.name
            ))),
            _ => Ok(()),
        }
    }
}

/// The dependencies of the chart in `folder`, each listed after its own.
pub fn gather(checkout: &Checkout, folder: &str) -> Result<Vec<Dependency>> {
    let mut found = Vec::new();
    add_chart(checkout, folder, &mut Vec::new(), &mut found)?;
    Ok(found)
}

/// Finds the archive of a published chart, given any copy of it in the repository.
type Archive<'a> = dyn Fn(&RemoteChart, Option<&[u8]>) -> Result<PathBuf> + 'a;

/// Puts each dependency in its place in `root`, which is a copy of the repository.
pub fn place(dependencies: &[Dependency], root: &Path, archive: &Archive<'_>) -> Result<()> {
    for dependency in dependencies {
        let place = root.join(&dependency.place);
        match &dependency.from {
            Chart::Remote(chart) => {
                let archive = archive(chart, dependency.vendored.as_deref())?;
                inputs::write(&place, &argosmith_yaml::read_bytes(&archive)?)?;
            }
            Chart::Local(path) if *path == dependency.place => {}
            Chart::Local(path) => inputs::copy(&root.join(path), &place)?,
        }
    }
    Ok(())
}

fn add_chart(
    checkout: &Checkout,
    folder: &str,
    parents: &mut Vec<String>,
    found: &mut Vec<Dependency>,
) -> Result<()> {
    if parents.iter().any(|parent| parent == folder) {
        return Err(fault(format!("the chart in {folder} depends on itself")));
    }
    if !matches!(checkout.find(folder), Found::Folder(_)) {
        return Err(fault(format!("the repository has no chart in {folder}")));
    }
    let inside = |path: &str| within(folder, path);
    let locked = inputs::document(checkout, &inside("Chart.lock")?)?;
    for wanted in inputs::document(checkout, &inside("Chart.yaml")?)?["dependencies"].items() {
        let (name, repo) = (wanted["name"].text(), wanted["repository"].text());
        let key = wanted["alias"].as_str().unwrap_or(name);
        let key = parents.is_empty().then(|| key.to_owned());
        let unpacked = inside(&format!("charts/{name}"))?;
        let (place, from) = if matches!(checkout.find(&unpacked), Found::Folder(_)) {
            (unpacked.clone(), Chart::Local(unpacked))
        } else if let Some(path) = repo.strip_prefix("file://") {
            let path = inside(path)?;
            parents.push(folder.to_owned());
            add_chart(checkout, &path, parents, found)?;
            parents.pop();
            (unpacked, Chart::Local(path))
        } else if repo.is_empty() {
            continue;
        } else {
            let chart = published(folder, wanted, &locked)?;
            (
                format!("{unpacked}-{}.tgz", chart.version),
                Chart::Remote(chart),
            )
        };
        let vendored = checkout.file(&place).map(|file| inputs::bytes(&file));
        found.push(Dependency {
            key,
            parent: folder.into(),
            place,
            from,
            vendored: vendored.transpose()?,
        });
    }
    Ok(())
}

/// A dependency from a chart repository, at the version that `Chart.yaml` or `Chart.lock` pins.
fn published(folder: &str, wanted: &Value, locked: &Value) -> Result<RemoteChart> {
    let (name, repo) = (wanted["name"].text(), wanted["repository"].text());
    if !repo.contains("://") {
        return Err(fault(format!(
            "{folder}/Chart.yaml takes `{name}` from `{repo}`, a name that only one machine knows\n\
             Write the repository's URL."
        )));
    }
    let versions = [
        &wanted["version"],
        &locked["dependencies"].named(name)["version"],
    ];
    let exact = versions.into_iter().find(|it| is_exact_version(it.text()));
    let version = exact.unwrap_or(&wanted["version"]);
    Ok(RemoteChart {
        repo: repo.to_owned(),
        name: name.to_owned(),
        version: version.text().to_owned(),
    })
}

pub fn within(folder: &str, path: &str) -> Result<String> {
    RepoPath::resolve(folder, path)
        .ok_or_else(|| fault(format!("{path}, in {folder}, is outside the repository")))
}
