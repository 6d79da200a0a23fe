//! Asks Cargo which package is the config.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use cargo_metadata::{DependencyKind, MetadataCommand, Package};

use super::Project;

/// The Cargo that runs us, for a call of its own.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    leave_cargo(&mut cargo);
    cargo
}

/// Drops what the `cargo xtask` around us has set: that would make another Cargo rebuild.
pub fn leave_cargo(command: &mut Command) {
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_")
            || text.starts_with("CARGO_MANIFEST_")
            || text == "OUT_DIR"
        {
            command.env_remove(&name);
        }
    }
}

fn is_config(package: &Package) -> bool {
    package.dependencies.iter().any(|dependency| {
        dependency.name == "argosmith" && dependency.kind == DependencyKind::Build
    })
}

pub(super) fn project(folder: &Path) -> Result<Project> {
    let output = cargo()
        .args(["metadata", "--no-deps", "--format-version=1"])
        .current_dir(folder)
        .output()
        .context("cannot run `cargo`")?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        bail!("there is no fleet here; Cargo says:\n{}", said.trim_end());
    }
    let metadata = MetadataCommand::parse(String::from_utf8_lossy(&output.stdout))?;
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
