//! What an app of apps goes on syncing once its converted children belong to the new root.
//!
//! Its folder is not edited. Its source is told to leave those children out instead, so the old
//! files stay for a rollback, and whatever was not converted keeps running.

use std::collections::BTreeSet;

use argosmith_argocd::{Tool, sources};
use argosmith_model::{Origin, RepoPath, Value, object};

use super::note::Note;
use super::read::credentials;
use super::read::object::Object;
use super::read::site::Site;
use super::read::tree::Parent;
use super::target::Target;

/// The workspace's folder for objects that shared a file with converted ones.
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
        let moved = moved(site, parent);
        let mut remainder = Remainder {
            sources: sources(&parent.application.value).to_vec(),
            files: Vec::new(),
            is_empty: true,
        };
        let kept = format!("{KEPT}/{}/{}", site.name, parent.application.name());
        for (source, contents) in remainder.sources.iter_mut().zip(&parent.sources) {
            let (gone, staying): (Vec<_>, Vec<_>) =
                (contents.objects.iter()).partition(|it| moved.contains(&it.value.origin));
            remainder.is_empty &= staying.is_empty() && !contents.has_more;
            match contents.tool {
                _ if gone.is_empty() => {}
                Some(Tool::Kustomize) => delete(source, &gone),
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
        if !remainder.files.is_empty() {
            remainder.sources.push(object! {
                "repoURL": &target.url,
                "targetRevision": &target.revision,
                "path": RepoPath::join([&*target.folder, &kept]),
            });
        }
        remainder
    }

    /// `application` with these sources.
    pub fn applied_to(&self, application: &Value) -> Value {
        let mut application = application.clone();
        let spec = application.entry("spec");
        spec.remove("source");
        spec.remove("sources");
        match self.sources.as_slice() {
            [only] => spec.set("source", only),
            several => spec.set("sources", Value::list(several)),
        }
        application
    }
}

/// Where the objects start that leave `parent`.
fn moved(site: &Site, parent: &Parent) -> BTreeSet<Origin> {
    let name = parent.application.name();
    let children = (site.items.iter()).filter(|it| it.parent.as_deref() == Some(name));
    let converted = children.filter(|it| it.is_converted()).map(|it| &it.object);
    let objects = converted.chain(&site.root);
    objects.map(|object| object.value.origin).collect()
}

fn delete(source: &mut Value, objects: &[&Object]) {
    let patches = source.entry("kustomize").entry("patches").items_mut();
    for object in objects {
        let (kind, name) = (object.kind(), object.name());
        // With a target, the patch does no harm once the object's file is gone.
        let target = object! { "group": "argoproj.io", "kind": kind, "name": name };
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

/// Leaves an object where it is if moving it would mean copying a credential from its file.
pub fn spare_credentials(site: &mut Site) {
    let folders = site.parents.iter().flat_map(|parent| &parent.sources);
    let folders = folders.filter(|it| it.tool == Some(Tool::Directory));
    let all = folders.flat_map(|it| &it.objects);
    let is_converted = |object: &Object| {
        let mut items = site.items.iter().filter(|it| it.is_converted());
        items.any(|it| it.object.value.origin == object.value.origin)
    };
    let staying = all.filter(|object| !is_converted(object));
    let risks: Vec<_> = staying
        .filter_map(|object| Some((object.file(), credentials::find(&object.value)?)))
        .collect();
    for item in &mut site.items {
        let risk = risks.iter().find(|(file, _)| *file == item.object.file());
        while let Some((_, at)) = risk.filter(|_| item.is_converted()) {
            let reason = "it shares its file with what looks like a credential; split the file";
            item.demote(Note::new(*at, reason));
        }
    }
}
