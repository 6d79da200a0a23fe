//! Paths. All use `/` on every system, so that a config gives the same output everywhere.

use crate::{Checked, invalid};

text! {
    /// A file or folder that is read at compile time, relative to the config crate's folder.
    File => |text| relative(text, "the config crate's folder");
    /// A path in a Git repository, relative to its root.
    RepoPath => |text| inside(text, "the repository");
    /// A path in the workspace: the folder that holds `config/` and `manifests/`.
    WorkspacePath => |text| inside(text, "the workspace");
}

impl RepoPath {
    /// Joins paths, dropping `.` and empty parts and resolving `..`. The root is `.`.
    pub fn join<'a>(paths: impl IntoIterator<Item = &'a str>) -> String {
        let mut parts = Vec::new();
        for part in paths.into_iter().flat_map(|path| path.split('/')) {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        if parts.is_empty() {
            ".".into()
        } else {
            parts.join("/")
        }
    }
}

fn relative(text: &str, root: &str) -> Checked {
    let cause = if text.is_empty() {
        "it is empty"
    } else if text.starts_with('/') || text.get(1..3) == Some(":/") {
        "it is absolute"
    } else if text.contains(|c: char| c == '\\' || c.is_control()) {
        "it holds a `\\` or a control character"
    } else {
        return Ok(());
    };
    invalid(
        format!("the path {text:?} would not be found on another machine: {cause}"),
        format!("write it relative to {root}, with `/`"),
    )
}

fn inside(text: &str, tree: &str) -> Checked {
    let root = format!("{tree}'s root");
    relative(text, &root)?;
    if RepoPath::join([text]).split('/').next() != Some("..") {
        return Ok(());
    }
    invalid(
        format!("the path {text:?} leaves {tree}, so Argo CD might not find it"),
        format!("write it relative to {root}"),
    )
}
