//! What an app of apps goes on syncing once its converted children belong to the new root.
//!
//! Its folder is not edited. Its source is told to leave those children out instead, so the old
//! files stay for a rollback, and whatever was not converted keeps running.

use std::collections::BTreeSet;

use argosmith_argocd::object::group;
use argosmith_argocd::references::pod_template;
use argosmith_argocd::{Tool, sources};
use argosmith_model::{RepoPath, Value, object};

use super::note::Note;
use super::read::credentials;
use super::read::item::Item;
use super::read::object::Object;
use super::read::site::Site;
use super::read::tree::Parent;
use super::target::Target;

/// The workspace's folder for objects that shared a file or a chart with converted ones.
const KEPT: &str = "kept";

/// A parent's new sources.
pub struct Remainder {
    pub sources: Vec<Value>,
    /// Files to write, named from the workspace's folder.
    pub files: Vec<(String, String)>,
    /// Whether they yield no object at all.
    pub is_empty: bool,
}

impl Remainder {
    pub fn of(site: &Site, parent: &Parent, target: &Target) -> Remainder {
        let mut remainder = Remainder {
            sources: sources(&parent.application.value).to_vec(),
            files: Vec::new(),
            is_empty: true,
        };
        let kept = format!("{KEPT}/{}/{}", site.name, parent.application.name());
        let pairs = remainder.sources.iter_mut().zip(&parent.sources);
        for (index, (source, contents)) in pairs.enumerate() {
            let (gone, staying): (Vec<_>, Vec<_>) =
                (contents.objects.iter()).partition(|it| site.moves(parent, it));
            remainder.is_empty &= staying.is_empty() && !contents.has_more;
            match contents.tool {
                _ if gone.is_empty() => {}
                Some(Tool::Kustomize) => delete(source, &gone),
                // A chart cannot be told to leave an object out, so what stays is written out.
                Some(Tool::Helm) => {
                    *source = Value::NULL;
                    let others = Vec::from_iter(staying.iter().map(|it| it.value.clone()));
                    if !others.is_empty() {
                        let name = format!("{kept}/chart-{}.yaml", index + 1);
                        (remainder.files).push((name, argosmith_yaml::write_all(&others)));
                    }
                }
                _ => {
                    let start = RepoPath::prefix(&RepoPath::join([source["path"].text()])).len();
                    let files: BTreeSet<_> = gone.iter().map(|it| it.file()).collect();
                    exclude(source, files.iter().map(|file| &file[start..]));
                    for file in files {
                        let others = staying.iter().filter(|it| it.file() == file);
                        let others: Vec<_> = others.map(|it| it.value.clone()).collect();
                        if !others.is_empty() {
                            let name = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
                            let name = format!("{kept}/{}.yaml", name.replace('/', "-"));
                            (remainder.files).push((name, argosmith_yaml::write_all(&others)));
                        }
                    }
                }
            }
        }
        remainder.sources.retain(|it| !it.is_null());
        let gives_objects = |it: &Value| !it["path"].is_null() || !it["chart"].is_null();
        if remainder.files.is_empty()
            && !remainder.sources.iter().any(gives_objects)
            && !site.is_root(parent)
        {
            let text = "An Application needs a folder, even if it has nothing left to sync.\n";
            (remainder.files).push((format!("{kept}/README.md"), text.to_owned()));
        }
        if !remainder.files.is_empty() {
            remainder.sources.push(object! {
                "repoURL": &target.url,
                "targetRevision": &target.revision,
                "path": RepoPath::join([&*target.folder, &kept]),
            });
        }
        remainder
    }
}

/// `application` with these sources.
pub fn with_sources(application: &Value, sources: &[Value]) -> Value {
    let mut application = application.clone();
    let spec = application.entry("spec");
    spec.remove("source");
    spec.remove("sources");
    match sources {
        [only] => spec.set("source", only),
        several => spec.set("sources", Value::list(several)),
    }
    application
}

fn delete(source: &mut Value, objects: &[&Object]) {
    let patches = source.entry("kustomize").entry("patches").items_mut();
    for object in objects {
        let (kind, name) = (object.kind(), object.name());
        // With a target, the patch does no harm once the object's file is gone.
        let target = object! { "group": Some(group(&object.value)).filter(|it| !it.is_empty()), "kind": kind, "name": name };
        let patch = format!("{{$patch: delete, kind: {kind}, metadata: {{name: any}}}}");
        patches.push(object! { "target": target, "patch": patch });
    }
}

fn exclude<'a>(source: &mut Value, files: impl Iterator<Item = &'a str>) {
    let escape = |file: &str| {
        let is_special = |c: char| "*?[]{},\\".contains(c);
        let escaped = file
            .chars()
            .flat_map(|c| is_special(c).then_some('\\').into_iter().chain([c]));
        escaped.collect::<String>()
    };
    let directory = source.entry("directory");
    let before = directory["exclude"].as_str().filter(|it| !it.is_empty());
    let patterns: Vec<_> = before
        .map(str::to_owned)
        .into_iter()
        .chain(files.map(escape))
        .collect();
    match patterns.as_slice() {
        [only] => directory.set("exclude", only),
        several => directory.set("exclude", format!("{{{}}}", several.join(","))),
    }
}

/// Leaves each item where it is whose old owner could not let go of it.
pub fn leave_held(site: &mut Site) {
    // An item that is left may hold others, or a credential.
    loop {
        let held = site.items.iter().enumerate().find_map(|(index, item)| {
            let reason = site.holders(item).find_map(|it| hold(site, it, item))?;
            Some((index, reason))
        });
        if let Some((index, reason)) = held {
            site.items[index].leave(reason);
            continue;
        }
        // Only an `app!` can be told to leave objects out.
        let is_parent = |item: &Item| {
            let parent = site
                .parent(item.object.name())
                .filter(|_| !item.releases().is_empty());
            parent.is_some_and(|it| {
                item.object.is_application() && it.objects().any(|object| site.moves(it, object))
            })
        };
        let Some(index) = site.items.iter().position(is_parent) else {
            return;
        };
        let at = site.items[index].object.value.origin;
        site.items[index].demote(Note::new(at, "it also syncs objects that are converted"));
    }
}

/// Why `parent` cannot let go of `item`.
fn hold(site: &Site, parent: &Parent, item: &Item) -> Option<Note> {
    let at = item.object.value.origin;
    if let Some(obstacle) = parent.obstacle {
        return Some(Note::new(at, obstacle));
    }
    if site.item_of(parent).is_some_and(|it| !it.is_converted()) {
        let reason = format!("{} syncs it, and is not converted", parent.application);
        return Some(Note::new(at, reason));
    }
    let is_own = |object: &Object| item.moving().iter().any(|it| it.is_same(object));
    for contents in &parent.sources {
        let files = contents
            .objects
            .iter()
            .filter(|it| is_own(it))
            .map(Object::file);
        let files: BTreeSet<_> = files.collect();
        let staying = contents
            .objects
            .iter()
            .filter(|it| files.contains(it.file()));
        // A few workloads among many Applications do not make it the chart of an app.
        let count = |is: fn(&Object) -> bool| contents.objects.iter().filter(|it| is(it)).count();
        let is_app = count(|it| pod_template(&it.value).is_some()) >= count(Object::is_argocd);
        // These would be copied.
        for object in
            staying.filter(|it| contents.tool != Some(Tool::Kustomize) && !site.moves(parent, it))
        {
            let is_chart = contents.tool == Some(Tool::Helm);
            let reason = match credentials::find(&object.value) {
                Some(at) if !is_chart => Note::new(
                    at,
                    "it shares its file with what looks like a credential; split the file",
                ),
                Some(at) => Note::new(at, "its chart also makes what looks like a credential"),
                None if is_chart && is_app && pod_template(&object.value).is_some() => Note::new(
                    at,
                    format!("its chart also makes {object}; split the chart"),
                ),
                None => continue,
            };
            return Some(reason);
        }
    }
    None
}
