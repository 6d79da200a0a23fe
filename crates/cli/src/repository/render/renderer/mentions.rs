//! Searches what a tool would read, which is much cheaper than running it.

use anyhow::Result;
use argosmith_argocd::{Source, Tool, remote_parts};
use argosmith_model::RepoPath;
use argosmith_plan::apps::{Chart, RemoteChart};
use argosmith_yaml::read_bytes;

use super::{ToolRenderer, files, kustomizations, published};
use crate::repository::render::charts::hold;
use crate::repository::render::contents::{MAX_DEPTH, unpacked};
use crate::repository::render::{Failure, dependencies};

/// Sets of words. A text is a hit if it has all words of one set.
type Search<'a> = &'a [&'a [String]];

impl ToolRenderer<'_> {
    /// Whether the values of `source` or one of its files, in any chart, is a hit.
    pub fn mentions(&self, source: &Source, search: Search<'_>) -> Result<bool, Failure> {
        // What Kustomize fetches is not at hand.
        let fetches = kustomizations(source)
            .any(|it| it.mentions("helmCharts") || remote_parts(&it.value()).next().is_some());
        let is_hit = |file: &argosmith_argocd::File| {
            is_read(&file.path)
                && search
                    .iter()
                    .any(|words| words.iter().all(|word| file.mentions(word)))
        };
        if fetches || has(&source.spec.to_string(), search) || files(source).any(is_hit) {
            return Ok(true);
        }
        if let Some(chart) = published(source) {
            return Ok(self.chart_mentions(&chart, search)?);
        }
        if source.tool() == Some(Tool::Helm) {
            for wanted in
                dependencies::gather(self.checkout, &RepoPath::join([source.spec["path"].text()]))?
            {
                let is_hit = match (&wanted.vendored, &wanted.from) {
                    (Some(archive), _) => archive_has(archive, search, 0)?,
                    (None, Chart::Remote(chart)) => self.chart_mentions(chart, search)?,
                    (None, Chart::Local(_)) => false,
                };
                if is_hit {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn chart_mentions(&self, chart: &RemoteChart, search: Search<'_>) -> Result<bool> {
        let key = (self.charts.cached(chart)?.1, format!("{search:?}"));
        if let Some(is_hit) = hold(&self.searched).get(&key) {
            return Ok(*is_hit);
        }
        let is_hit = archive_has(&read_bytes(&key.0)?, search, 0)?;
        hold(&self.searched).insert(key, is_hit);
        Ok(is_hit)
    }
}

fn is_read(path: &str) -> bool {
    !path.ends_with(".md") && !path.ends_with("NOTES.txt")
}

fn has(text: &str, search: Search<'_>) -> bool {
    search
        .iter()
        .any(|words| words.iter().all(|word| text.contains(word)))
}

fn archive_has(archive: &[u8], search: Search<'_>, depth: usize) -> Result<bool> {
    for (name, bytes) in unpacked(archive, is_read)? {
        let is_hit = match name.ends_with(".tgz") && depth < MAX_DEPTH {
            true => archive_has(&bytes, search, depth + 1)?,
            false => has(&String::from_utf8_lossy(&bytes), search),
        };
        if is_hit {
            return Ok(true);
        }
    }
    Ok(false)
}
