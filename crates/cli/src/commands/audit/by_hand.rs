//! The charts and kustomizations that a person installs, and that make objects of Argo CD's.

use std::collections::HashSet;

use anyhow::{Result, bail};
use argosmith_argocd::{Checkout, Deployment, KUSTOMIZATION_FILES, Reader, Source, sources};
use argosmith_model::{RepoPath, Value};

use super::rendering::Tools;
use super::scan::{Scan, applied};
use crate::repository::render::Context;

/// Adds what the tools make of the folders that `--root` names.
pub fn add_named(
    scan: &mut Scan,
    folders: &[String],
    checkout: &Checkout,
    context: &Context,
) -> Result<()> {
    for folder in folders {
        match made(context, checkout, folder)? {
            Ok(made) => scan.replace(folder, &made),
            Err(cause) => bail!("cannot render the root {folder}: {cause}"),
        }
    }
    Ok(())
}

/// Adds what they make of those that `deployment` does not lead to, and says if there were any.
///
/// A chart may be given other values than its own, so it is taken only if nothing else is there.
pub fn add_unreached(
    scan: &mut Scan,
    deployment: &Deployment,
    checkout: &Checkout,
    context: &Context,
) -> Result<bool> {
    let is_bare = deployment.applications.is_empty() && deployment.sets.is_empty();
    let is_taken = |path: &&str| match RepoPath::name(path) {
        "Chart.yaml" => is_bare,
        name => KUSTOMIZATION_FILES.contains(&name),
    };
    let unreached = Vec::from_iter(unreached(deployment, &scan.closed).map(|it| it.0.as_str()));
    let mut folders = Vec::from_iter(
        unreached
            .into_iter()
            .filter(is_taken)
            .map(|it| RepoPath::parent(it).to_owned()),
    );
    folders.sort();
    folders.dedup();
    let mut all = Vec::new();
    for folder in folders {
        // One that cannot be rendered stays among what was not seen.
        all.extend(
            made(context, checkout, &folder)?
                .ok()
                .map(|made| (folder, made)),
        );
    }
    for (folder, made) in &all {
        let mut others = (all.iter().filter(|it| it.0 != *folder)).flat_map(|it| &it.1);
        if !others.any(|object| syncs(object, folder)) {
            scan.replace(folder, made);
        }
    }
    Ok(!all.is_empty())
}

/// Those of `closed` that no Application has among its files.
pub fn unreached<'a, T>(
    deployment: &'a Deployment,
    closed: &'a [(String, T)],
) -> impl Iterator<Item = &'a (String, T)> {
    let inputs = deployment.sources().flat_map(|(_, source)| source.inputs());
    let synced = HashSet::<_>::from_iter(inputs.map(|file| &file.path));
    closed
        .iter()
        .filter(move |(path, _)| !synced.contains(path))
}

/// Whether `object` is an Application of `folder`.
pub fn syncs(object: &Value, folder: &str) -> bool {
    let mut paths = sources(object).iter().filter_map(|it| it["path"].as_str());
    paths.any(|path| RepoPath::join([path]) == folder)
}

/// The objects of `folder` as it is, or why it gives none. A plain folder has none to be made.
fn made(
    context: &Context,
    checkout: &Checkout,
    folder: &str,
) -> Result<Result<Vec<Value>, String>> {
    let mut names = ["Chart.yaml"].into_iter().chain(KUSTOMIZATION_FILES);
    let Some(top) = names.find_map(|name| checkout.file(&RepoPath::join([folder, name]))) else {
        return Ok(Ok(Vec::new()));
    };
    let (mut applied, tools) = (
        [applied(folder, top.line(1))],
        Tools::new(context, checkout)?,
    );
    Reader::new(checkout, Some(&tools)).read_sources(&mut applied);
    let objects = applied[0].sources.iter().flat_map(Source::rendered);
    Ok(tools
        .first_failure()
        .map_or_else(|| Ok(objects.cloned().collect()), Err))
}
