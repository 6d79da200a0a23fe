//! Fetches what Argo CD would download, since the lab reaches nothing.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use argosmith_argocd::{
    Application, File, Rendering, Source, Tool, Unseen, is_manifest_name, remote_parts,
};
use argosmith_model::credential::redacted;
use argosmith_plan::apps::RemoteChart;
use sha2::{Digest, Sha256};

use super::super::script::Supplies;
use crate::repository::render::{Failure, ToolRenderer};
use crate::tools::curl;

/// Why an Application is not rehearsed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    /// Whether something is missing on this machine, so that another run could rehearse it.
    pub failed: bool,
    pub cause: String,
}

impl Gap {
    pub fn beyond(cause: impl ToString) -> Gap {
        Gap {
            failed: false,
            cause: redacted(&cause.to_string()).into(),
        }
    }

    fn failure(cause: impl ToString) -> Gap {
        Gap {
            failed: true,
            ..Gap::beyond(cause)
        }
    }
}

/// Gathers the supplies of one Argo CD.
pub struct Supplier {
    pub supplies: Supplies,
    /// The folder of downloaded files.
    cache: PathBuf,
    /// What came of each chart and each URL.
    tried: BTreeMap<String, Result<(), Gap>>,
}

impl Supplier {
    pub fn new(target: &Path) -> Supplier {
        Supplier {
            supplies: Supplies::default(),
            cache: target.join("argosmith/charts/files"),
            tried: BTreeMap::new(),
        }
    }

    /// Gets all that `application` needs, or says why it cannot be rehearsed.
    pub fn supply(
        &mut self,
        application: &Application,
        tools: &ToolRenderer<'_>,
    ) -> Result<(), Gap> {
        for source in &application.sources {
            let [url, revision] = ["repoURL", "targetRevision"].map(|key| source.spec[key].text());
            if source.published_chart().is_none() {
                if !application.instance.follows(url, revision) {
                    return Err(Gap::beyond(Unseen::Elsewhere));
                }
                self.supplies.urls.insert(url.into());
            }
            if source.tool() == Some(Tool::Plugin) {
                return Err(Gap::beyond(Unseen::NotRendered(Tool::Plugin)));
            }
            if let Some(Unseen::Unavailable(cause)) =
                source.folder.iter().find_map(|it| it.unseen.clone())
            {
                return Err(Gap::beyond(cause));
            }
            for chart in tools.published_charts(source) {
                self.once(chart.key(), |it| it.chart(&chart, tools))?;
            }
            let urls = urls(source);
            for url in &urls {
                self.once(url.clone(), |it| it.file(url))?;
            }
            if let (Some(Tool::Kustomize), Some(Rendering::Unavailable(cause)), []) =
                (source.tool(), &source.rendering, &urls[..])
            {
                return Err(Gap::beyond(cause));
            }
        }
        Ok(())
    }

    fn once(
        &mut self,
        key: String,
        get: impl FnOnce(&mut Self) -> Result<(), Gap>,
    ) -> Result<(), Gap> {
        let known = self.tried.get(&key).cloned();
        let result = known.unwrap_or_else(|| get(self));
        self.tried.insert(key, result.clone());
        result
    }

    fn chart(&mut self, chart: &RemoteChart, tools: &ToolRenderer<'_>) -> Result<(), Gap> {
        let url = chart.repo.trim_end_matches('/');
        let served = self.supplies.charts.entry(url.into()).or_default();
        match tools.archive(chart) {
            Ok((path, metadata)) => {
                served.insert(path, serde_json::to_value(metadata).map_err(Gap::failure)?);
                Ok(())
            }
            // Argo CD will find that out too.
            Err(Failure::NoChart(_)) => Ok(()),
            Err(Failure::Refused(cause) | Failure::Beyond(cause) | Failure::Unavailable(cause)) => {
                Err(Gap::failure(cause))
            }
        }
    }

    /// Without a network, the last download serves.
    fn file(&mut self, url: &str) -> Result<(), Gap> {
        if !url.starts_with("http") || !is_manifest_name(url) {
            return Err(Gap::beyond(format!(
                "it needs {url}, from another repository"
            )));
        }
        let path = self.cache.join(format!("{:x}", Sha256::digest(url)));
        let download = || -> Result<()> {
            let text = curl::get(url)?.map_err(anyhow::Error::msg)?;
            fs::create_dir_all(&self.cache)?;
            let draft = tempfile::NamedTempFile::new_in(&self.cache)?;
            fs::write(&draft, text)?;
            Ok(draft.persist(&path).map(drop)?)
        };
        match download() {
            Err(error) if !path.exists() => {
                Err(Gap::failure(format!("cannot download {url}: {error}")))
            }
            _ => {
                self.supplies.files.insert(url.into(), path);
                Ok(())
            }
        }
    }
}

/// The remote parts of its kustomizations, and its remote values files.
fn urls(source: &Source) -> Vec<String> {
    let values = source.value_files.unseen.iter().map(|it| it.text());
    let mut urls = Vec::from_iter(values.filter(|it| it.contains("://")).map(String::from));
    let kustomizations = source.inputs().filter(|it| it.is_kustomization());
    for kustomization in kustomizations.map(|it| File::value(it)) {
        urls.extend(remote_parts(&kustomization).map(String::from));
    }
    urls
}
