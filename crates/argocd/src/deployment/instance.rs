//! One Argo CD, and the revision that it follows (`lsRemote` in `util/git/client.go`).

use argosmith_model::{Owner, Str, Value};

use crate::same_repo;

/// One Argo CD.
#[derive(Clone, Default)]
pub struct Instance {
    /// The name of the cluster that it runs on.
    pub name: Str,
    /// Its namespace.
    pub namespace: Str,
    /// The repository that its root syncs from.
    pub repo: Value,
    /// The revision that its root follows.
    pub revision: Value,
    /// The branch that `HEAD` stands for in that repository, if it is known.
    pub default_branch: Option<Str>,
    /// Its major and minor version, if that is known.
    pub version: Option<(u32, u32)>,
    /// The declaration behind it, if a config declares it.
    pub owner: Owner,
}

impl Instance {
    /// Whether a commit that reaches the root also changes what `url` holds at `revision`.
    ///
    /// `HEAD` is taken for the root's branch. Where the root itself follows `HEAD` and nothing says
    /// which branch that is, so are the two usual names.
    pub fn follows(&self, url: &str, revision: &str) -> bool {
        let is_followed = match (short_name(revision), short_name(self.revision.text())) {
            ("HEAD", _) => true,
            (branch, "HEAD") => match &self.default_branch {
                Some(default) => default == branch,
                None => matches!(branch, "main" | "master"),
            },
            (revision, followed) => revision == followed,
        };
        is_followed && same_repo(url, self.repo.text())
    }

    /// Whether it is of this release or a later one. An unknown one is taken for the newest.
    pub fn is_at_least(&self, major: u32, minor: u32) -> bool {
        self.version.is_none_or(|version| version >= (major, minor))
    }

    /// The name of one of its objects; `namespace/name` outside its own namespace.
    pub fn qualified_name(&self, object: &Value) -> String {
        let name = object["metadata"]["name"].text();
        match object["metadata"]["namespace"].text() {
            namespace if namespace.is_empty() || self.namespace == namespace => name.into(),
            namespace => format!("{namespace}/{name}"),
        }
    }
}

fn short_name(revision: &str) -> &str {
    let branch = revision.strip_prefix("refs/heads/");
    match branch.or(revision.strip_prefix("refs/tags/")) {
        None if revision.is_empty() => "HEAD",
        short => short.unwrap_or(revision),
    }
}
