//! The objects of the apps with `render = true`, without Helm or Kustomize.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context as _, Result};
use argosmith_argocd::Deployment;
use argosmith_argocd::object::unlisted;
use argosmith_model::{RepoPath, Value};
use argosmith_plan::apps::{RENDERS_FACT, Render};
use argosmith_plan::handover::{Inventory, Made};
use argosmith_plan::{Content, OutputFile};

use super::Gaps;
use crate::project::Evaluation;
use crate::repository::render::{self, Context};

/// The rendered files in `manifests/` that are still what the config gives.
pub fn on_disk(evaluation: &Evaluation) -> Result<Vec<OutputFile>> {
    let renders: Vec<Render> = evaluation.output.fact(RENDERS_FACT)?;
    if renders.is_empty() {
        return Ok(Vec::new());
    }
    let context = Context::new(&evaluation.project.root, &evaluation.project.target);
    let files = render::committed(&renders, &context)?;
    Ok(files.into_iter().map(OutputFile::from).collect())
}

pub(super) fn made(
    inventory: &Inventory,
    deployment: &Deployment,
    files: &[OutputFile],
    gaps: &mut Gaps,
) -> Result<Vec<Made>> {
    // Clusters mostly get the same files.
    let mut parsed = HashMap::<&str, Vec<Value>>::new();
    let mut folders = BTreeMap::<&str, Vec<Value>>::new();
    for OutputFile { path, content, .. } in files {
        let objects = folders.entry(RepoPath::parent(path)).or_default();
        let (true, Content::Text(text)) = (path.ends_with(".yaml"), content) else {
            continue;
        };
        if !parsed.contains_key(text.as_str()) {
            let documents = argosmith_yaml::read(text);
            parsed.insert(
                text,
                documents.with_context(|| format!("cannot read manifests/{path}"))?,
            );
        }
        objects.extend(parsed[text.as_str()].iter().flat_map(unlisted).cloned());
    }
    let mut made = Vec::new();
    for (at, (listed, application)) in
        (inventory.applications.iter().zip(&deployment.applications)).enumerate()
    {
        if listed.committed.is_empty() {
            continue;
        }
        match folders.remove(listed.folder.as_str()) {
            // The files do not say which source they are from, so the first stands for all.
            Some(objects) => made.push(Made {
                application: at,
                source: application.sources.len(),
                objects: Some(objects),
                remarks: Vec::new(),
            }),
            None => {
                let cause = "the rendered manifests are out of date; run `cargo xtask generate`";
                gaps.entry((false, cause.into()))
                    .or_default()
                    .push(application.qualified_name());
            }
        }
    }
    Ok(made)
}
