//! Turns each entry of a folder into an app, which is then like any declared one.

use std::sync::Arc;

use argosmith_argocd::Entry;
use argosmith_argocd::glob::Glob;
use argosmith_model::apps::App;
use argosmith_model::sets::Discovery;
use argosmith_model::{
    Declare, Declared, Items, Kind, Located, Origin, Pair, RepoPath, Text, WorkspacePath,
};

use super::entry;
use crate::Plan;

const RULE: &str = "empty-discovery";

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
    for field in ["name", "app_name", "source"] {
        if let Some(origin) = template
            .split()
            .1
            .lookup(field)
            .filter(|given| given.has_value())
            .and_then(|given| given.written_at())
        {
            let message =
                format!("each entry has its own `{field}`, so the template cannot give one");
            plan.problem("template-field", owner, origin, message, "remove it");
        }
    }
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
    let (owner, at) = (&discovery.owner, discovery.path.origin());
    if folder == "." {
        let message = "this folder holds the config and its output, which are not apps";
        plan.problem(
            "invalid-value",
            owner,
            at,
            message,
            "keep the apps in a folder of their own, such as \"apps\"",
        );
        return Vec::new();
    }
    let mut entries = plan.files.list(folder).unwrap_or_default();
    entries.retain(|found| {
        !found.name.starts_with('.') && (found.is_folder() || entry::stem(&found.name).is_some())
    });
    if entries.is_empty() {
        let message = format!(
            "{folder}/ has no subfolder and no YAML file, so it gives no app, and any that it gave are deleted"
        );
        plan.problem(
            RULE,
            owner,
            at,
            message,
            "the path starts at the folder that holds config/ and manifests/",
        );
        return entries;
    }
    let compile = |patterns: &[Located<Text>]| -> Vec<Glob> {
        patterns
            .iter()
            .map(|pattern| Glob::doublestar(pattern.trim_end_matches('/')))
            .collect()
    };
    let (include, exclude) = (
        compile(discovery.include.items()),
        compile(discovery.exclude.items()),
    );
    let matches = |glob: &Glob, found: &Entry| {
        glob.matches(&found.name) || entry::stem(&found.name).is_some_and(|stem| glob.matches(stem))
    };
    let written = discovery
        .include
        .items()
        .iter()
        .chain(discovery.exclude.items());
    for (index, (pattern, glob)) in written.zip(include.iter().chain(&exclude)).enumerate() {
        if !glob.is_valid() || pattern.trim_end_matches('/').contains('/') {
            let message = format!(
                "`{}` is not a glob of an entry's name, so it would match nothing",
                pattern.value
            );
            plan.problem(
                "invalid-value",
                owner,
                pattern.origin,
                message,
                "write the name alone, with `*`, `?`, `[a-z]` or `{a,b}`",
            );
        } else if index < include.len() && !entries.iter().any(|found| matches(glob, found)) {
            let message = format!(
                "`{}` matches nothing in {folder}/, so it gives no app, and any that it gave are deleted",
                pattern.value
            );
            plan.problem(
                RULE,
                owner,
                pattern.origin,
                message,
                "correct or remove the pattern",
            );
        }
    }
    entries.retain(|found| {
        let any = |globs: &[Glob]| globs.iter().any(|glob| matches(glob, found));
        (include.is_empty() || any(&include)) && !any(&exclude)
    });
    entries
}
