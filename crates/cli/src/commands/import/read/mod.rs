//! The reading half of `import`: from files to the live objects of each Argo CD.

pub mod chart;
pub mod contents;
pub mod credentials;
mod fields;
mod instances;
pub mod item;
pub mod object;
pub mod repo;
mod scale_set;
mod scan;
pub mod settings;
pub mod site;
pub mod template;
pub mod tree;

use std::collections::BTreeMap;

use argosmith_argocd::sources;
use argosmith_model::RepoPath;
use argosmith_model::credential::without_login;

use self::object::Object;
use self::repo::Repo;
use self::site::Site;
use self::tree::{Instance, Scope};
use super::note::Note;

/// What a repository holds.
pub struct Inventory {
    pub sites: Vec<Site>,
    /// The repository's URL, as its own Applications spell it.
    pub url: Option<String>,
    /// The revision that most of them follow, unless the roots follow another.
    pub revision: Option<String>,
    pub dead: Vec<Note>,
    pub skipped: Vec<Note>,
}

/// Reads `repo`, which learns its own URL on the way.
pub fn inventory(repo: &mut Repo, scope: &Scope) -> Inventory {
    let scan = scan::scan(repo);
    let templates = scan.objects.iter().map(|it| &it.value["spec"]["template"]);
    let applications = scan.objects.iter().map(|it| &it.value).chain(templates);
    let all: Vec<_> = applications.flat_map(sources).collect();
    let url_of = |source: &&argosmith_model::Value| source["repoURL"].text().to_owned();
    // A fork, a mirror or an export has another URL than the one that its files name, or none.
    if !all.iter().any(|source| repo.is_at(&url_of(source))) {
        let is_here = |source: &&&argosmith_model::Value| {
            let folder = RepoPath::resolve("", source["path"].text()).filter(|it| it != ".");
            let has_file = |it: &argosmith_model::Value| {
                let file = it.text().split_once('/').map_or("", |(_, file)| file);
                repo.has(file)
            };
            let mut files = all.iter().flat_map(|it| it["helm"]["valueFiles"].items());
            folder.is_some_and(|it| repo.has_folder(&it))
                || !source["ref"].is_null() && files.any(has_file)
        };
        let urls = all.iter().filter(is_here).map(url_of);
        if let Some(url) = most_common(urls.filter(|url| !url.contains("${"))) {
            repo.add_url(&url);
        }
    }
    let own: Vec<_> = all.iter().filter(|it| repo.is_at(&url_of(it))).collect();
    let url = most_common(own.iter().map(|it| without_login(&url_of(it))));
    let parents = scan.objects.iter().filter(|it| {
        let mut held = repo
            .contents(&it.value)
            .into_iter()
            .flat_map(|it| it.objects);
        scope.covers(it.file()) && held.any(|it| it.is_argocd())
    });
    let of_parents = parents.flat_map(|it| sources(&it.value));
    let of_parents = usual_revision(of_parents.filter(|it| repo.is_at(&url_of(it))));
    let revision = usual_revision(own.into_iter().copied())
        .filter(|usual| {
            of_parents
                .as_ref()
                .is_none_or(|it| repo::is_alike(usual, it))
        })
        .or(of_parents);
    // What another branch or a tag holds is not what the checkout does.
    if let Some(revision) = &revision {
        repo.add_revision(revision);
    }

    let tree = tree::follow_roots(repo, scope, scan);
    let names = site_names(&tree.instances);
    let sites = names.into_iter().zip(tree.instances);
    Inventory {
        sites: (sites.map(|(name, instance)| Site::new(repo, name, instance))).collect(),
        url,
        revision,
        dead: tree.dead,
        skipped: tree.skipped,
    }
}

fn usual_revision<'a>(sources: impl Iterator<Item = &'a argosmith_model::Value>) -> Option<String> {
    let revisions = sources.map(|it| it["targetRevision"].scalar_text());
    most_common(revisions.filter(|it| !it.is_empty() && !it.contains('{')))
}

fn most_common(texts: impl Iterator<Item = String>) -> Option<String> {
    let mut counts = BTreeMap::new();
    for text in texts {
        *counts.entry(text).or_insert(0) += 1;
    }
    let most = counts.into_iter().rev().max_by_key(|(_, count)| *count);
    most.map(|(text, _)| text)
}

/// `primary` for the only one; else the part of its folder that no other has, such as `staging`.
fn site_names(instances: &[Instance]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for instance in instances {
        let is_own = |part: &&str| {
            let has_it = |other: &&Instance| other.folder.split('/').any(|it| it == *part);
            instances.len() > 1 && instances.iter().filter(has_it).count() == 1
        };
        let own = instance.folder.rsplit('/').find(is_own);
        let root = (instance.root.as_ref()).filter(|_| instances.len() > 1);
        let wanted = own.or(root.map(Object::name)).unwrap_or_default();
        names.push(free_name(wanted, |name| names.iter().any(|it| it == name)));
    }
    names
}

/// A DNS label like `wanted` that is not taken.
pub fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let words = wanted.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let mut base = words.join("-").to_lowercase();
    base.truncate(58);
    let base = match base.trim_end_matches('-') {
        "" => "primary",
        base => base,
    };
    let numbered = (2..).map(|number| format!("{base}-{number}"));
    let mut names = std::iter::once(base.to_owned()).chain(numbered);
    names.find(|name| !is_taken(name)).unwrap_or_default()
}
