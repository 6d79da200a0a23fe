//! Reads a folder of plain manifests as Argo CD's repo-server does.

use std::sync::Arc;

use argosmith_argocd::glob::Glob;
use argosmith_model::{Origin, Value};

use super::checkout::Checkout;
use crate::files::{UPPER_CASE_EXTENSION, with_lower_case_extension};
use crate::{Content, Plan};

const SKIP_MARKER: &str = "+argocd:skip-file-rendering";

/// What a folder gives.
#[derive(Default)]
pub(super) struct Folder {
    pub(super) objects: Arc<[Value]>,
    /// Each with its rule, origin, message and help.
    pub(super) faults: Vec<(&'static str, Origin, String, String)>,
}

pub(super) fn read(
    plan: &Plan,
    checkout: &Checkout<'_>,
    folder: &str,
    files: &[String],
    source: &Value,
) -> Folder {
    let options = &source["directory"];
    let glob = |key: &str| {
        options[key]
            .as_str()
            .filter(|text| !text.is_empty())
            .map(Glob::plain)
    };
    let (include, exclude) = (glob("include"), glob("exclude"));
    let is_wanted = |file: &str| {
        matches!(
            file.rsplit_once('.'),
            Some((_, "yaml" | "yml" | "json" | "jsonnet"))
        ) && include.as_ref().is_none_or(|glob| glob.matches(file))
            && !exclude.as_ref().is_some_and(|glob| glob.matches(file))
    };
    let is_reached = |file: &&String| options["recurse"] == true || !file.contains('/');
    let (reached, deeper): (Vec<_>, Vec<_>) = files
        .iter()
        .filter(|file| is_wanted(file))
        .partition(is_reached);
    let (mut read, mut objects) = (Folder::default(), Vec::new());
    for file in reached.iter().filter(|file| !file.ends_with(".jsonnet")) {
        let path = format!("{folder}/{file}");
        match checkout.generated(&path) {
            Some(Content::Yaml(documents)) => objects.extend_from_slice(documents),
            Some(Content::Text(_)) => {}
            None => objects.extend(read.file(plan, &path, source["path"].origin)),
        }
    }
    if objects.is_empty()
        && read.faults.is_empty()
        && !reached.iter().any(|file| file.ends_with(".jsonnet"))
    {
        let help = match deeper.first() {
            Some(file) => format!("set `recurse = true` to read subfolders, which hold {file}"),
            None => "Argo CD reads .yaml, .yml and .json files whose objects have `apiVersion`, `kind` and `metadata`".into(),
        };
        let message =
            format!("Argo CD would find no manifests in {folder}, and deploy nothing from it");
        read.faults
            .push(("no-manifests", Origin::NONE, message, help));
    }
    for file in files.iter().filter(is_reached) {
        let is_excluded = exclude.as_ref().is_some_and(|glob| glob.matches(file));
        let meant = with_lower_case_extension(file).filter(|meant| is_wanted(meant));
        if let Some(meant) = meant.filter(|_| !is_excluded) {
            let path = format!("{folder}/{file}");
            read.faults.push((
                UPPER_CASE_EXTENSION,
                source["path"].origin.in_file(&path, 0),
                format!("Argo CD reads only lower-case endings, so it leaves out {path}"),
                format!("rename it to {meant}"),
            ));
        }
    }
    Folder {
        objects: objects.into(),
        ..read
    }
}

impl Folder {
    fn fault(&mut self, origin: Origin, what: &str, help: &str) {
        let message = format!("{what}, so Argo CD could not sync the folder");
        self.faults
            .push(("invalid-manifest", origin, message, help.into()));
    }

    pub(super) fn text(&mut self, plan: &Plan, path: &str, named_by: Origin) -> Option<String> {
        let text = plan.files.read(path).inspect_err(|error| {
            self.fault(
                named_by.in_file(path, 0),
                &format!("the file cannot be read: {error}"),
                "save it as UTF-8 text",
            );
        });
        text.ok()
    }

    pub(super) fn parse(&mut self, text: &str, path: &str, named_by: Origin) -> Option<Vec<Value>> {
        let documents = argosmith_yaml::read_located(text, path, named_by).inspect_err(|error| {
            self.fault(
                named_by.in_file(path, error.line),
                &format!("this cannot be read as YAML: {}", error.message),
                "correct the file",
            );
        });
        documents.ok()
    }

    fn file(&mut self, plan: &Plan, path: &str, named_by: Origin) -> Vec<Value> {
        let Some(text) = self
            .text(plan, path, named_by)
            .filter(|text| !text.contains(SKIP_MARKER))
        else {
            return Vec::new();
        };
        // Argo CD passes over a YAML file that neither parses nor looks like a manifest.
        let is_manifest = path.ends_with(".json")
            || ["apiVersion:", "kind:", "metadata:"]
                .iter()
                .all(|key| text.contains(key));
        let documents = match is_manifest {
            true => self.parse(&text, path, named_by),
            false => argosmith_yaml::read_located(&text, path, named_by).ok(),
        };
        let documents = documents.unwrap_or_default();
        if !is_manifest && documents.iter().all(|document| document["kind"].is_null()) {
            return Vec::new();
        }
        let listed = |document: Value| match document["items"].is_list() {
            true => document["items"].items().to_vec(),
            false => vec![document],
        };
        let mut objects: Vec<_> = documents.into_iter().flat_map(listed).collect();
        objects.retain(|object| {
            let metadata = &object["metadata"];
            let name = metadata.get("name").unwrap_or(&metadata["generateName"]);
            let needed = [
                ("apiVersion", &object["apiVersion"]),
                ("kind", &object["kind"]),
                ("metadata.name", name),
            ];
            let Some((key, value)) = needed
                .into_iter()
                .find(|(_, value)| value.text().is_empty())
            else {
                return true;
            };
            match value.is_null() {
                true => self.fault(
                    object.origin,
                    &format!("this object has no `{key}`"),
                    "add it, or keep the file out of the source",
                ),
                false => self.fault(
                    value.origin,
                    &format!("`{key}` is empty or not a string"),
                    "write it as text, in quotes",
                ),
            }
            false
        });
        objects
    }
}
