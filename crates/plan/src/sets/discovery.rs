//! Turns each entry of a folder into an app, which is then like any declared one.

use std::sync::Arc;

use argosmith_argocd::Entry;
use argosmith_argocd::glob::Glob;
use argosmith_model::apps::App;
use argosmith_model::sets::Discovery;
use argosmith_model::{Declare, Declared, Items, Kind, Origin, Pair, RepoPath, WorkspacePath};

use super::entry;
use crate::Plan;

/// A folder that was searched for apps.
pub struct Searched {
    /// What was declared.
    pub discovery: Declared<Discovery>,
    /// From the folder that holds `manifests/`, which is itself never listed.
    pub folder: String,
    /// Its subfolders and YAML files, before `include` and `exclude`.
    pub entries: Vec<Entry>,
}

/// One of a discovery's `include` or `exclude`.
pub struct Pattern(Option<Glob>);

impl Pattern {
    /// Compiles it.
    pub fn new(text: &str) -> Pattern {
        let text = text.trim_end_matches('/');
        Pattern(Some(Glob::doublestar(text)).filter(|glob| glob.is_valid() && !text.contains('/')))
    }

    /// Whether it is a glob of one name.
    pub fn is_valid(&self) -> bool {
        self.0.is_some()
    }

    /// Whether it matches the entry's name, with or without its ending.
    pub fn matches(&self, entry: &Entry) -> bool {
        let mut names = [entry.name.as_str()]
            .into_iter()
            .chain(entry::stem(&entry.name));
        self.0
            .as_ref()
            .is_some_and(|glob| names.any(|name| glob.matches(name)))
    }
}

/// Must run before anything else holds the fleet.
pub(crate) fn discover(plan: &mut Plan) {
    let discoveries: Vec<_> = plan.fleet.all::<Discovery>().cloned().collect();
    let mut apps = Vec::new();
    for discovery in &discoveries {
        let found = apps_of(plan, discovery);
        apps.extend(found.into_iter().map(|app| (app, discovery.owner.declare)));
    }
    if let Some(fleet) = Arc::get_mut(&mut plan.fleet).filter(|_| !apps.is_empty()) {
        apps.into_iter()
            .for_each(|(app, declare)| app.declare(fleet, declare));
        fleet.sort();
    }
}

fn apps_of(plan: &mut Plan, discovery: &Declared<Discovery>) -> Vec<App> {
    let (Some(template), Some(folder)) = (discovery.template.get(), discovery.path.get()) else {
        return Vec::new();
    };
    if WorkspacePath::CHECK(folder).is_err() {
        return Vec::new();
    }
    let (folder, owner) = (RepoPath::join([folder.as_str()]), &discovery.owner);
    let template = &template.0;
    let (prototype, shared) = template.split();
    let shared = shared.over(&allowing(discovery));
    let mut apps = Vec::new();
    for found in entries(plan, discovery, &folder) {
        let path = RepoPath::join([folder.as_str(), &found.name]);
        let own = match found.is_folder() {
            true => Some(entry::folder(plan, &path, discovery.path.origin())),
            false => entry::file(plan, owner, &path, discovery.path.origin()),
        };
        let Some(own) = own else { continue };
        // Environments rank between the prototype and the rest, as they do for any app.
        let lowest = App::__new(Origin::NONE).namespace(own.name.text(), own.name.origin());
        let lowest = prototype
            .as_ref()
            .map_or_else(|| lowest.clone(), |prototype| prototype.over(&lowest));
        apps.push(own.over(&shared).over(&lowest));
    }
    apps
}

/// An app with nothing but the discovery's `allow`.
fn allowing(discovery: &Discovery) -> App {
    let at = discovery.allow.origin();
    let pairs = discovery
        .allow
        .entries()
        .fold(Items::empty(), |all, (rule, reason)| {
            all.item(
                Pair(rule.as_str(), rule.origin, reason.as_str(), reason.origin),
                at,
            )
        });
    App::__new(Origin::NONE).allow(discovery.allow.is_set().then_some(pairs), at)
}

fn entries(plan: &mut Plan, discovery: &Declared<Discovery>, folder: &str) -> Vec<Entry> {
    let listed = (folder != ".").then(|| plan.files.list(folder).unwrap_or_default());
    let mut entries = listed.unwrap_or_default();
    entries.retain(|found| {
        !found.name.starts_with('.') && (found.is_folder() || entry::stem(&found.name).is_some())
    });
    plan.sets.searched.push(Searched {
        discovery: discovery.clone(),
        folder: folder.into(),
        entries: entries.clone(),
    });
    let [include, exclude] = [&discovery.include, &discovery.exclude]
        .map(|written| Vec::from_iter(written.items().iter().map(|text| Pattern::new(text))));
    entries.retain(|found| {
        let any = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(found));
        (include.is_empty() || any(&include)) && !any(&exclude)
    });
    entries
}
