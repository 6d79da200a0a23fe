//! The Applications that a set generates from the repository's own files.

use argosmith_argocd::Surroundings;
use argosmith_model::Value;

use super::repo::Repo;

impl Surroundings for Repo {
    fn files(&self, git: &Value, folder: &str) -> Option<Vec<String>> {
        let files = self.under(folder).map(str::to_owned);
        self.is_at(git["repoURL"].text()).then(|| files.collect())
    }

    fn read(&self, _: &Value, path: &str) -> Result<String, String> {
        self.text(path).map_err(|note| note.to_string())
    }
}

/// All that `set` generates, if all of it can be known without a cluster.
pub fn expand(repo: &Repo, set: &Value) -> Option<Vec<Value>> {
    let expansion = argosmith_argocd::expand(set, repo);
    let is_complete = expansion.incomplete().is_none();
    is_complete.then_some(expansion.applications)
}
