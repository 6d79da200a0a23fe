//! Asks Cargo which package is the config.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use cargo_metadata::{DependencyKind, Package};

use super::Project;
use crate::tools::cargo;

fn is_config(package: &Package) -> bool {
    package.dependencies.iter().any(|dependency| {
        dependency.name == "argosmith" && dependency.kind == DependencyKind::Build
    })
}

pub(super) fn project(folder: &Path) -> Result<Project> {
    let metadata = cargo::metadata(folder)?
        .map_err(|said| anyhow!("there is no fleet here; Cargo says:\n{said}"))?;
    crate::workspace::source::check_version(metadata.workspace_root.as_std_path())?;
    let mut fleets: Vec<_> = metadata
        .packages
        .iter()
        .filter(|package| is_config(package))
        .filter_map(|package| {
            let config = package.manifest_path.parent()?;
            Some(Project {
                root: config.parent()?.into(),
                config: config.into(),
                workspace: metadata.workspace_root.clone().into(),
                target: metadata.target_directory.clone().into(),
                package: package.id.clone(),
            })
        })
        .collect();
    // A workspace can hold several fleets; the nearest one above the folder is meant.
    let folder = folder.canonicalize()?;
    let depth = |fleet: &Project| {
        fleet
            .root
            .canonicalize()
            .ok()
            .filter(|root| folder.starts_with(root))
            .map(|root| root.components().count())
    };
    let nearest = fleets.iter().map(depth).max().flatten();
    fleets.retain(|fleet| depth(fleet) == nearest);
    match &fleets[..] {
        [only] if !only.root.starts_with(&only.workspace) => {
            bail!(
                "the config crate is the workspace's root, so manifests/ would be outside it: move it into config/"
            )
        }
        [only] => Ok(only.clone()),
        [] => bail!(
            "no package in {} has `argosmith` under [build-dependencies], so there is no fleet",
            metadata.workspace_root
        ),
        several => {
            let configs: Vec<_> = several
                .iter()
                .map(|fleet| fleet.config.display().to_string())
                .collect();
            bail!(
                "there are several fleets: {}\nhelp: each needs a parent folder of its own, for its manifests/; run this from there",
                configs.join(", ")
            )
        }
    }
}
