//! The charts and kustomizations that a person installs, and that make objects of Argo CD's.

use std::collections::{BTreeSet, HashSet};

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
/// A chart may be installed with other values than its own. So it is taken only if it is all that
/// the repository has, and no other values lie beside it.
pub fn add_unreached(
    scan: &mut Scan,
    deployment: &Deployment,
    checkout: &Checkout,
    context: &Context,
) -> Result<bool> {
    let is_bare = deployment.applications.is_empty() && deployment.sets.is_empty();
    let tops = unreached(deployment, &scan.closed).map(|(path, _)| path.clone());
    let mut all = Vec::new();
    for top in BTreeSet::from_iter(tops) {
        let (folder, name) = (RepoPath::parent(&top), RepoPath::name(&top));
        let is_chart = name == "Chart.yaml";
        // One that cannot be rendered stays among what was not seen.
        if (is_chart && is_bare || KUSTOMIZATION_FILES.contains(&name))
            && let Ok(made) = made(context, checkout, folder)?
        {
            all.push((folder.to_owned(), is_chart, made));
        }
    }
    let is_outermost = |(folder, ..): &&(String, bool, Vec<Value>)| {
        let mut others = (all.iter().filter(|it| it.0 != *folder)).flat_map(|it| &it.2);
        !others.any(|object| syncs(object, folder))
    };
    let mut taken = Vec::from_iter(all.iter().filter(is_outermost));
    let is_alone = taken.len() == 1;
    taken.retain(|(folder, is_chart, _)| {
        !is_chart || is_alone && !has_other_values(checkout, folder)
    });
    taken
        .iter()
        .for_each(|(folder, _, made)| scan.replace(folder, made));
    Ok(!taken.is_empty())
}

fn has_other_values(checkout: &Checkout, chart: &str) -> bool {
    let is_one = |name: &str| {
        name.contains("values") && !matches!(name, "values.yaml" | "values.schema.json")
    };
    let entries = checkout.list(chart).unwrap_or_default();
    entries.iter().any(|it| is_one(&it.name))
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
