//! What a chart and its subcharts say: their defaults and their templates.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use argosmith_model::Value;
use argosmith_yaml::{MAX_BYTES, read_bytes, read_stream};
use flate2::read::GzDecoder;

use super::unknown_keys::Defaults;

/// What Helm itself unpacks of one archive.
const MAX_UNPACKED: u64 = 100 << 20;
/// Links and archives can nest without end.
pub const MAX_DEPTH: usize = 24;
/// Stands in [`Contents::asked_groups`] for a name that a template computes.
pub const ANY_GROUP: &str = "*";

type Files = BTreeMap<String, Vec<u8>>;

/// One chart.
#[derive(Default)]
pub struct Contents {
    /// Its `Chart.yaml`.
    pub chart: Value,
    /// The text of its `values.yaml`.
    pub own_values: String,
    /// Those, over the defaults of its subcharts.
    pub defaults: Defaults,
    /// The text of each of its own templates.
    pub templates: Vec<String>,
    /// Each subchart, with the keys under which it reads its values.
    pub subcharts: Vec<(Vec<String>, Contents)>,
}

impl Contents {
    /// Reads a chart's folder or archive.
    pub fn read(chart: &Path) -> Result<Contents> {
        let mut files = Files::new();
        match chart.is_dir() {
            true => add_folder(&mut files, chart, "")?,
            false => files = unpacked(&read_bytes(chart)?, is_wanted)?,
        }
        Contents::of(files, 0)
    }

    fn of(files: Files, depth: usize) -> Result<Contents> {
        ensure!(depth < MAX_DEPTH, "its subcharts are nested too deeply");
        let (mut contents, mut inner) = (Contents::default(), BTreeMap::<String, Files>::new());
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        for (path, bytes) in files {
            match path
                .strip_prefix("charts/")
                .map(|it| (it, it.split_once('/')))
            {
                Some((_, Some((name, rest)))) => {
                    inner
                        .entry(name.into())
                        .or_default()
                        .insert(rest.into(), bytes);
                }
                Some((name, None)) if name.ends_with(".tgz") => {
                    inner.insert(name.into(), unpacked(&bytes, is_wanted)?);
                }
                _ if path == "values.yaml" => contents.own_values = text(&bytes),
                _ if path == "Chart.yaml" || path == "requirements.yaml" => {
                    let documents = argosmith_yaml::read(&text(&bytes)).unwrap_or_default();
                    documents.iter().for_each(|it| contents.chart.merge(it));
                }
                _ if path.starts_with("templates/") => contents.templates.push(text(&bytes)),
                _ => {}
            }
        }
        for files in inner.into_values() {
            let subchart = Contents::of(files, depth + 1)?;
            let name = subchart.chart["name"].text();
            let wanted = contents.chart["dependencies"].items().iter();
            let mut keys: Vec<String> = (wanted.filter(|it| it["name"] == name))
                .map(|it| it["alias"].as_str().unwrap_or(name).into())
                .collect();
            if keys.is_empty() {
                keys.push(name.into());
            }
            keys.iter()
                .for_each(|key| contents.defaults.nest(key, &subchart.defaults));
            contents.subcharts.push((keys, subchart));
        }
        contents.defaults.add(None, &contents.own_values);
        Ok(contents)
    }

    /// Each template at any depth, with what comes before its `.Values` in the top chart's.
    pub fn all_templates(&self) -> Vec<(String, &str)> {
        let mut all = Vec::from_iter(self.templates.iter().map(|it| (String::new(), it.as_str())));
        for (keys, subchart) in &self.subcharts {
            for (prefix, text) in subchart.all_templates() {
                all.extend(keys.iter().map(|key| (format!("{key}.{prefix}"), text)));
            }
        }
        all
    }

    /// Whether a template or a dependency's condition names the value at this dotted path.
    pub fn names(&self, path: &str) -> bool {
        let mut dependencies = self.chart["dependencies"].items().iter();
        dependencies.any(|it| has_path(it["condition"].text(), path))
            || path.split('.').next() == Some("tags") && !self.subcharts.is_empty()
            || self.all_templates().iter().any(|(prefix, text)| {
                (path.strip_prefix(prefix))
                    .is_some_and(|own| has_path(text, &format!("Values.{own}")))
            })
    }

    /// The API groups whose presence can change what it renders.
    pub fn asked_groups(&self) -> BTreeSet<String> {
        let templates = self.all_templates();
        let asked = templates.iter().flat_map(|(_, text)| asked_apis(text));
        asked
            .map(|api| api.split('/').next().unwrap_or(api).into())
            .collect()
    }
}

/// What a template looks up in `.Capabilities.APIVersions`.
pub fn asked_apis(template: &str) -> impl Iterator<Item = &str> {
    template.split(".APIVersions").skip(1).map(|rest| {
        let quoted = rest
            .strip_prefix(".Has")
            .and_then(|it| it.trim_start().strip_prefix('"'));
        quoted
            .and_then(|it| it.split('"').next())
            .unwrap_or(ANY_GROUP)
    })
}

/// Whether `text` has `path`, and not just as a part of a longer word.
pub fn has_path(text: &str, path: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(path).any(|(at, _)| {
        !text[at + path.len()..].starts_with(is_word) && !text[..at].ends_with(is_word)
    })
}

fn is_wanted(path: &str) -> bool {
    path.contains("templates/")
        || [".tgz", "values.yaml", "Chart.yaml", "requirements.yaml"]
            .iter()
            .any(|end| path.ends_with(end))
}

fn add_folder(files: &mut Files, folder: &Path, prefix: &str) -> Result<()> {
    ensure!(
        prefix.matches('/').count() < MAX_DEPTH,
        "its folders are nested too deeply"
    );
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            add_folder(files, &entry.path(), &format!("{name}/"))?;
        } else if is_wanted(&name) && entry.path().is_file() {
            files.insert(name, read_bytes(&entry.path())?);
        }
    }
    Ok(())
}

/// Some files of an archive, named without the folder that holds them all.
pub fn unpacked(archive: &[u8], is_wanted: impl Fn(&str) -> bool) -> Result<Files> {
    let mut files = Files::new();
    for entry in tar::Archive::new(GzDecoder::new(archive).take(MAX_UNPACKED)).entries()? {
        let entry = entry?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if let Some((_, name)) = path.split_once('/').filter(|(_, name)| is_wanted(name)) {
            files.insert(name.into(), read_stream(entry, MAX_BYTES)?);
        }
    }
    Ok(files)
}
