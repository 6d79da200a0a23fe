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

    /// Where `path` leads from `folder`, or from the root if it starts with `/`; none if it leaves
    /// the repository.
    pub fn resolve(folder: &str, path: &str) -> Option<String> {
        let folder = if path.starts_with('/') { "" } else { folder };
        // Windows would follow `..\` out of the repository too.
        let on_windows = RepoPath::join([folder].into_iter().chain(path.split('\\')));
        (on_windows.split('/').next() != Some("..")).then(|| RepoPath::join([folder, path]))
    }

    /// The way from `folder` to `path`, which are both joined.
    pub fn between(folder: &str, path: &str) -> String {
        let mut path = path.split('/').peekable();
        let mut folder = folder.split('/').filter(|part| *part != ".").peekable();
        while folder.next_if(|part| path.peek() == Some(part)).is_some() {
            path.next();
        }
        RepoPath::join(folder.map(|_| "..").chain(path))
    }

    /// The folder that holds a joined `path`.
    pub fn parent(path: &str) -> &str {
        path.rsplit_once('/').map_or(".", |(folder, _)| folder)
    }

    /// The last part of a joined `path`.
    pub fn name(path: &str) -> &str {
        path.rsplit('/').next().unwrap_or(path)
    }

    /// Whether a joined `path` is `folder` or lies below it.
    pub fn is_within(path: &str, folder: &str) -> bool {
        path == folder || path.starts_with(&RepoPath::prefix(folder))
    }

    /// What each path below a joined `folder` starts with.
    pub fn prefix(folder: &str) -> String {
        match folder {
            "" | "." => String::new(),
            _ => format!("{folder}/"),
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
    if RepoPath::resolve(".", text).is_some() {
        return Ok(());
    }
    invalid(
        format!("the path {text:?} leaves {tree}, so Argo CD might not find it"),
        format!("write it relative to {root}"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_resolves_inside_the_repository_or_not_at_all() {
        for (folder, path, joined) in [
            ("apps/web", "./base//a.yaml", Some("apps/web/base/a.yaml")),
            ("apps/web", "../db/a.yaml", Some("apps/db/a.yaml")),
            ("apps/web", "/shared/a.yaml", Some("shared/a.yaml")),
            ("apps/web", "../..", Some(".")),
            ("", ".github/..a", Some(".github/..a")),
            ("apps/web", "../../../apps/a.yaml", None),
            ("apps/web", "/../a.yaml", None),
            ("apps", "..\\..\\a.yaml", None),
        ] {
            assert_eq!(
                RepoPath::resolve(folder, path).as_deref(),
                joined,
                "{path} in {folder}"
            );
        }
    }
}
