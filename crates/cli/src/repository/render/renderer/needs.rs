//! The published charts that Argo CD would download for a source.

use std::path::PathBuf;

use anyhow::Result;
use argosmith_argocd::{File, Source, Tool};
use argosmith_model::{RepoPath, Value};
use argosmith_plan::apps::{Chart, RemoteChart};

use super::{ToolRenderer, kustomizations, published};
use crate::repository::render::contents::unpacked;
use crate::repository::render::{Failure, dependencies};

impl ToolRenderer<'_> {
    /// Its own, those that its chart depends on, and those that its kustomizations inflate.
    pub fn published_charts(&self, source: &Source) -> Vec<RemoteChart> {
        let mut charts = Vec::from_iter(published(source));
        if charts.is_empty() && source.tool() == Some(Tool::Helm) {
            let folder = RepoPath::join([source.spec["path"].text()]);
            // Argo CD will say what is wrong with a chart that cannot be read.
            for one in dependencies::gather(self.checkout, &folder).unwrap_or_default() {
                if let (Chart::Remote(chart), None) = (one.from, one.vendored) {
                    charts.push(chart);
                }
            }
        }
        for kustomization in kustomizations(source).map(File::value) {
            let all = kustomization["helmCharts"].items().iter();
            charts.extend(
                all.filter(|it| !it["repo"].is_null())
                    .map(|it| RemoteChart {
                        repo: it["repo"].text().into(),
                        name: it["name"].text().into(),
                        version: it["version"].scalar_text(),
                    }),
            );
        }
        charts
    }

    /// A chart's archive in the cache, and its Chart.yaml.
    pub fn archive(&self, chart: &RemoteChart) -> Result<(PathBuf, Value), Failure> {
        let read = || -> Result<_> {
            let (_, path) = self.charts.cached(chart)?;
            let files = unpacked(&argosmith_yaml::read_bytes(&path)?, |it| it == "Chart.yaml")?;
            let text = String::from_utf8(files.into_values().next().unwrap_or_default())?;
            let metadata = argosmith_yaml::read(&text)?.into_iter().next();
            Ok((path, metadata.unwrap_or_default()))
        };
        Ok(read()?)
    }
}
