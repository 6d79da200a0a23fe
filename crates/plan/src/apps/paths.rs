//! Paths in the repository, which use `/` on every system.

use argosmith_model::apps::SourcePath;
use argosmith_model::{Field, Owner, RepoPath};

use crate::Plan;
use crate::install::Instance;

/// The names that Kustomize, and so Argo CD, takes for a kustomization.
pub const KUSTOMIZATION_FILES: [&str; 3] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// `path` as seen from `folder`, without `.` and `..`; none if it leaves the repository.
///
/// `folder` is from the repository's root, as is a `path` that starts with `/`. The root is empty.
pub fn join(folder: &str, path: &str) -> Option<String> {
    let folder = if path.starts_with('/') { "" } else { folder };
    // Windows would follow `..\` out of the repository too.
    let joined = RepoPath::join([folder].into_iter().chain(path.split('\\')));
    match joined.split('/').next() {
        Some("..") => None,
        Some(".") => Some(String::new()),
        _ => Some(joined),
    }
}

impl Plan {
    /// Where `path`, made from `field`, is from the repository's root; none if it must not be read.
    pub(crate) fn source_path(
        &mut self,
        instance: &Instance,
        owner: &Owner,
        field: &Field<SourcePath>,
        path: &str,
    ) -> Option<String> {
        SourcePath::CHECK(field.text()).ok()?;
        let path = instance.source_path(path);
        if let Err(invalid) = RepoPath::CHECK(&path) {
            let help =
                "write it relative to the workspace, or to the repository's root after a `/`";
            self.problem(
                "invalid-value",
                owner,
                field.origin(),
                invalid.message,
                help,
            );
            return None;
        }
        Some(path)
    }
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
            ("apps/web", "../..", Some("")),
            ("", ".github/..a", Some(".github/..a")),
            ("apps/web", "../../../apps/a.yaml", None),
            ("apps/web", "/../a.yaml", None),
            ("apps", "..\\..\\a.yaml", None),
        ] {
            assert_eq!(join(folder, path).as_deref(), joined, "{path} in {folder}");
        }
    }
}
