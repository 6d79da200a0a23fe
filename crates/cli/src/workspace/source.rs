//! Where a new workspace gets Argosmith from, and whether a fleet's copy suits this binary.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cargo_metadata::semver::Version;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LIBRARY: &str = "argosmith";
const CLI: &str = "argosmith-cli";

/// A copy of Argosmith's source. A registry is never one: the names there are not ours.
pub enum Source {
    Git {
        url: &'static str,
        commit: &'static str,
    },
    /// The root of a checkout.
    Checkout(PathBuf),
    /// The unpacked output of `cargo package --workspace`: each package's name and folder.
    Packages(Vec<(String, PathBuf)>),
}

impl Source {
    /// The copy in `chosen`, or else the one that this binary was built from.
    pub fn find(chosen: Option<&Path>) -> Result<Source> {
        if let Some(folder) = chosen {
            return Source::in_folder(folder).with_context(|| {
                format!(
                    "{} holds neither a checkout of Argosmith nor its unpacked packages",
                    folder.display()
                )
            });
        }
        let git = option_env!("ARGOSMITH_GIT_URL").zip(option_env!("ARGOSMITH_GIT_COMMIT"));
        if let Some((url, commit)) = git {
            return Ok(Source::Git { url, commit });
        }
        let package = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut folders = package.ancestors().skip(1).take(2);
        folders.find_map(Source::in_folder).with_context(|| {
            format!(
                "the source that this binary was built from is no longer around {}\n\
                 Pass --argosmith-path with a checkout of Argosmith or its unpacked packages.",
                package.display()
            )
        })
    }

    fn in_folder(folder: &Path) -> Option<Source> {
        let folder = std::path::absolute(folder).ok()?;
        if folder.join("crates/argosmith/Cargo.toml").is_file() {
            return Some(Source::Checkout(folder));
        }
        let package = |path: PathBuf| {
            let name = path.file_name()?.to_str()?;
            let name = name.strip_suffix(VERSION)?.strip_suffix('-')?.to_owned();
            let manifest = fs::read_to_string(path.join("Cargo.toml")).ok()?;
            // Cargo packages the tests too, and would warn of a patch that nothing uses.
            let is_used = name.starts_with(LIBRARY) && !manifest.contains("publish = false");
            is_used.then_some((name, path))
        };
        let entries = fs::read_dir(folder).ok()?.flatten();
        let mut packages: Vec<_> = entries.filter_map(|entry| package(entry.path())).collect();
        packages.sort();
        let has = |wanted: &str| packages.iter().any(|(name, _)| name == wanted);
        (has(LIBRARY) && has(CLI)).then_some(Source::Packages(packages))
    }

    /// Whether another machine can build a workspace that depends on it.
    pub fn is_shared(&self) -> bool {
        matches!(self, Source::Git { url, .. } if !url.starts_with("file:"))
    }

    /// The tables of the workspace's `Cargo.toml` that name it.
    pub fn dependencies(&self) -> String {
        let mut text = "[workspace.dependencies]\n".to_owned();
        let mut line = |line: String| writeln!(text, "{line}").unwrap_or_default();
        let by_path = |name: &str, folder: &Path| {
            format!("{name} = {{ path = {} }}", quote(&folder.to_string_lossy()))
        };
        match self {
            Source::Git { url, commit } => {
                for name in [LIBRARY, CLI] {
                    let url = quote(url);
                    line(format!("{name} = {{ git = {url}, rev = \"{commit}\" }}"));
                }
            }
            Source::Checkout(root) => {
                line(by_path(LIBRARY, &root.join("crates/argosmith")));
                line(by_path(CLI, &root.join("crates/cli")));
            }
            Source::Packages(packages) => {
                let (direct, inner): (Vec<_>, Vec<_>) = packages
                    .iter()
                    .partition(|(name, _)| name == LIBRARY || name == CLI);
                for (name, folder) in direct {
                    line(by_path(name, folder));
                }
                line("\n# The packages name each other by version alone.".to_owned());
                line("[patch.crates-io]".to_owned());
                for (name, folder) in inner {
                    line(by_path(name, folder));
                }
            }
        }
        text
    }

    /// Argosmith's own lock file, if it is at hand. A workspace that starts from it gets the
    /// versions that were tested, and Cargo drops the entries that it has no use for.
    pub fn lock_file(&self) -> Option<String> {
        let folder = match self {
            Source::Git { .. } => Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2)?,
            Source::Checkout(root) => root,
            Source::Packages(packages) => &packages.iter().find(|(name, _)| name == CLI)?.1,
        };
        fs::read_to_string(folder.join("Cargo.lock")).ok()
    }
}

/// TOML's basic strings take JSON's escapes.
fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Refuses the fleet of a Cargo workspace if its lock file pins a version of Argosmith that this
/// binary cannot speak for.
pub fn check_version(workspace: &Path) -> Result<()> {
    let ours = Version::parse(VERSION)?;
    let lock = fs::read_to_string(workspace.join("Cargo.lock")).unwrap_or_default();
    let name = format!("name = \"{LIBRARY}\"");
    let line = lock.lines().skip_while(|line| *line != name).nth(1);
    let pinned = line.and_then(|line| Version::parse(line.split('"').nth(1)?).ok());
    if let Some(pinned) = pinned.filter(|pinned| !compatible(&ours, pinned)) {
        bail!(
            "this fleet pins Argosmith {pinned}, and this binary is {ours}\n\
             help: run `cargo xtask` in place of `argosmith`; it builds the fleet's own version"
        );
    }
    Ok(())
}

/// Cargo's rule: the first part that is not zero must agree.
fn compatible(a: &Version, b: &Version) -> bool {
    a.major == b.major && (a.major > 0 || a.minor == b.minor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_compatible_by_cargos_rule() {
        let check = |a, b| compatible(&Version::parse(a).unwrap(), &Version::parse(b).unwrap());
        assert!(check("0.1.0", "0.1.7") && check("1.2.0", "1.9.0"));
        assert!(!check("0.1.0", "0.2.0") && !check("1.0.0", "2.0.0"));
    }
}
