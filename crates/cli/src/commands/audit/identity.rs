//! Under which URLs and revisions Applications know the repository that is audited.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use argosmith_argocd::{Checkout, Found, sources};
use argosmith_model::{RepoPath, Value};
use argosmith_tree::IsOwn;

use crate::tools::git::{Git, Remote};
use crate::workspace::checkout::repository_id;

/// What the user and Git say of the repository.
pub struct Identity {
    stated: BTreeSet<String>,
    remote: Option<String>,
    branches: BTreeSet<String>,
}

impl Identity {
    pub fn of(top: &Path, urls: &[String], branches: &[String]) -> Result<Identity> {
        let is_clone = top.join(".git").exists();
        let remote = is_clone.then(|| Remote::of(top)).transpose()?;
        let (url, default) = (remote.and_then(Result::ok))
            .map_or((None, None), |remote| (remote.url, remote.default_branch));
        let mut branches = BTreeSet::from_iter(branches.iter().cloned());
        if branches.is_empty() {
            let current = is_clone.then(|| Git::at(top).line(&["branch", "--show-current"]));
            let usual = || vec!["main".into(), "master".into()];
            branches.extend(default.map_or_else(usual, |name| vec![name]));
            branches.extend(current.flatten());
        }
        branches.extend([String::new(), "HEAD".into()]);
        Ok(Identity {
            stated: urls.iter().map(|url| repository_id(url)).collect(),
            remote: url.as_deref().map(repository_id),
            branches,
        })
    }

    /// Its ids. A fork, a mirror or a download has another remote than the one that `written`
    /// names, or none. It is then the URL that names the most folders that are here. Another
    /// URL with the same last part, and with folders that are here, is a mirror.
    pub fn ids<'a>(
        &self,
        checkout: &Checkout,
        written: impl Iterator<Item = &'a Value>,
    ) -> BTreeSet<String> {
        let mut ids = self.stated.clone();
        ids.extend(self.remote.clone());
        let mut tally = BTreeMap::<String, (usize, usize)>::new();
        for object in written {
            let all = sources(object).iter();
            for source in all.chain(sources(&object["spec"]["template"])) {
                let path = source["path"].text();
                let files = object["spec"]["source"]
                    .is_null()
                    .then(|| value_file(object, source));
                let fixed = path.split_once("{{").map(|(start, _)| start);
                let fixed = fixed.map_or(path, |it| it.rsplit_once('/').map_or("", |it| it.0));
                let path = RepoPath::join([files.flatten().unwrap_or(fixed)]);
                let (here, absent) = tally
                    .entry(repository_id(source["repoURL"].text()))
                    .or_default();
                match checkout.find(&path) {
                    _ if path == "." => {}
                    Found::Folder(_) | Found::File(_) => *here += 1,
                    _ => *absent += 1,
                }
            }
        }
        let likely = || tally.iter().filter(|(_, (here, absent))| here > absent);
        if self.stated.is_empty() && !ids.iter().any(|id| tally.contains_key(id)) {
            ids.extend(
                likely()
                    .max_by_key(|(_, (here, _))| *here)
                    .map(|(id, _)| id.clone()),
            );
        }
        let names = BTreeSet::from_iter(ids.iter().map(|id| RepoPath::name(id).to_owned()));
        let mirrors = likely().filter(|(id, _)| names.contains(RepoPath::name(id)));
        ids.extend(mirrors.map(|(id, _)| id.clone()));
        ids
    }

    /// Whether a source is at one of `ids`, and follows the files at hand.
    pub fn is_own(&self, ids: &BTreeSet<String>) -> IsOwn {
        let (ids, branches) = (ids.clone(), self.branches.clone());
        Arc::new(move |url, revision| {
            branches.contains(revision.strip_prefix("refs/heads/").unwrap_or(revision))
                && ids.contains(&repository_id(url))
        })
    }
}

/// The first values file that `application` takes from `source`, by way of its `ref`.
fn value_file<'a>(application: &'a Value, source: &Value) -> Option<&'a str> {
    let start = format!("${}/", source["ref"].as_str()?);
    let mut files = (sources(application).iter()).flat_map(|it| it["helm"]["valueFiles"].items());
    files.find_map(|file| file.text().strip_prefix(&start))
}
