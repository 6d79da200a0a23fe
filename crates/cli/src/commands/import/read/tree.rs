//! Follows root Applications, to tell live objects from dead ones and one Argo CD from another.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_argocd::object::PROJECT;
use argosmith_argocd::{KUSTOMIZATION_FILES, Via, sources};
use argosmith_model::{Origin, RepoPath, Value};

use super::contents::Contents;
use super::object::Object;
use super::repo::Repo;
use super::scan::{Scan, is_of_interest};
use crate::commands::import::note::Note;

/// The files and folders to convert; none stands for all.
pub struct Scope(pub Vec<String>);

impl Scope {
    pub fn covers(&self, file: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|path| RepoPath::is_within(file, path))
    }

    fn covers_note(&self, note: &Note) -> bool {
        note.at.data().is_none_or(|at| self.covers(at.file))
    }
}

/// What one Argo CD runs.
#[derive(Default)]
pub struct Instance {
    /// The Application that syncs the rest, if it is to be taken over.
    pub root: Option<Object>,
    /// Whether the root's own file is among those that it syncs.
    pub root_syncs_itself: bool,
    /// The folder that it was found through.
    pub folder: String,
    /// The live objects of interest that are to be converted.
    pub members: Vec<Member>,
    /// The Applications that sync members, from the root down.
    pub parents: Vec<Parent>,
}

pub struct Member {
    pub object: Object,
    /// The name of the Application that syncs it; none if it is applied by hand.
    pub parent: Option<String>,
}

pub struct Parent {
    pub application: Object,
    /// Whether a set generates it.
    pub is_generated: bool,
    /// What each of its sources holds.
    pub sources: Vec<Contents>,
}

pub struct Tree {
    pub instances: Vec<Instance>,
    pub dead: Vec<Note>,
    pub skipped: Vec<Note>,
}

struct Walker<'a> {
    repo: &'a Repo,
    scope: &'a Scope,
    /// The objects and patches that something syncs, by where they start.
    reached: BTreeSet<Origin>,
    dead: Vec<Note>,
    skipped: Vec<Note>,
}

pub fn follow_roots(repo: &Repo, scope: &Scope, mut scan: Scan) -> Tree {
    scan.skipped.retain(|note| scope.covers_note(note));
    let mut walker = Walker {
        repo,
        scope,
        reached: BTreeSet::new(),
        dead: Vec::new(),
        skipped: scan.skipped,
    };
    let mut instances = Vec::new();
    let mut seen = BTreeMap::new();
    for root in walker.candidates(&scan.objects) {
        if !walker.reached.insert(root.value.origin) {
            continue;
        }
        let key = Value::list(sources(&root.value)).to_string();
        if let Some(first) = seen.insert(key, root) {
            let twin = format!(
                "syncs the same folder as the root at {}",
                first.value.origin
            );
            walker.dead.push(root.note(&twin));
            continue;
        }
        let mut instance = Instance {
            root: Some(root.clone()).filter(|root| scope.covers(root.file())),
            folder: sources(&root.value)[0]["path"].text().to_owned(),
            ..Instance::default()
        };
        let is_covered = instance.root.is_some();
        walker.walk(&mut instance, root.clone(), is_covered);
        if !instance.members.is_empty() {
            instances.push(instance);
        }
    }
    walker.add_unreached(&scan.objects, &mut instances);

    let Walker {
        mut dead,
        mut skipped,
        ..
    } = walker;
    dead.retain(|note| scope.covers_note(note));
    for notes in [&mut dead, &mut skipped] {
        notes.sort();
        notes.dedup();
    }
    Tree {
        instances,
        dead,
        skipped,
    }
}

impl Walker<'_> {
    /// The Applications that sync others: first those that nothing else syncs, since the rest
    /// are roots only where they sync each other in a cycle.
    fn candidates<'o>(&self, objects: &'o [Object]) -> Vec<&'o Object> {
        let mut synced = BTreeSet::new();
        let mut candidates = Vec::new();
        for object in objects.iter().filter(|it| it.is_application()) {
            let contents =
                Vec::from_iter(self.repo.sources(&object.value).iter().map(Contents::of));
            let children = contents.iter().flat_map(|it| &it.objects);
            let children: Vec<_> = children
                .filter(|it| it.is_argocd() && it.kind() != PROJECT && it.name() != object.name())
                .map(|it| it.value.origin)
                .collect();
            if !children.is_empty() {
                candidates.push((children.len(), object));
                synced.extend(children);
            }
        }
        candidates.sort_by_key(
            |(children, object)| match synced.contains(&object.value.origin) {
                true => usize::MAX - children,
                false => 0,
            },
        );
        candidates.into_iter().map(|(_, object)| object).collect()
    }

    /// Adds all that `top` syncs or generates, at any depth.
    fn walk(&mut self, instance: &mut Instance, top: Object, is_covered: bool) {
        let top_name = top.name().to_owned();
        let deployment = self.repo.follow(&top.value);
        let id = |object: &Value| (object.origin, object["metadata"]["name"].text().to_owned());
        // Each Application and set that is taken, as it is written, and whether it is to be converted.
        let mut taken = BTreeMap::from([(id(&top.value), (top, is_covered))]);
        let mut met = BTreeMap::new();
        for (index, read) in deployment.applications.iter().enumerate() {
            let is_generated = matches!(read.via, Via::Set(_));
            let found = match (deployment.sets.iter()).find(|set| set.template.via == read.via) {
                Some(set) => (taken
                    .get(&id(&set.object))
                    .filter(|_| set.unseen().is_none()))
                .map(|(_, is_covered)| (Object::new(&read.object), *is_covered)),
                None => taken.remove(&id(&read.object)),
            };
            let Some((application, is_covered)) = found else {
                continue;
            };
            let sources = Vec::from_iter(read.sources.iter().map(Contents::of));
            // Of two in one Application, Argo CD takes the later.
            let name = |it: &Object| (it.to_string(), it.namespace().to_owned());
            for object in sources.iter().flat_map(|it| &it.objects).rev() {
                met.entry(name(object))
                    .or_insert((index, object.value.origin));
            }
            let mut is_parent = false;
            for contents in &sources {
                (self.reached).extend(contents.patches.iter().map(|it| it.origin));
                if is_covered {
                    self.skipped.extend(contents.unreadable.iter().cloned());
                }
                // With a remote base, a patch is all that the repository holds of argocd-cm.
                let patches = contents.patches.iter().map(Object::new);
                let settings = patches.filter(|it| it.is_settings() && contents.has_more);
                let objects = contents.objects.iter().filter(|it| is_of_interest(it));
                for object in objects.cloned().chain(settings) {
                    self.reached.insert(object.value.origin);
                    if object.is_application() && object.name() == top_name {
                        if let Some(root) =
                            instance.root.as_mut().filter(|it| it.name() == top_name)
                        {
                            *root = object;
                            instance.root_syncs_itself = true;
                        }
                        continue;
                    }
                    let is_covered = is_covered || self.scope.covers(object.file());
                    let is_other = |it: &&(usize, Origin)| **it != (index, object.value.origin);
                    if let Some((_, first)) = met
                        .get(&name(&object))
                        .filter(is_other)
                        .filter(|_| object.is_argocd())
                    {
                        let twice = format!("is also synced from {first}, which was taken instead");
                        self.dead.push(object.note(&twice));
                        continue;
                    }
                    if object.is_argocd() && object.kind() != PROJECT {
                        taken.insert(id(&object.value), (object.clone(), is_covered));
                    }
                    let is_known = |it: &Member| it.object.value.origin == object.value.origin;
                    instance
                        .members
                        .retain(|it| it.parent.is_some() || !is_known(it));
                    if is_covered {
                        is_parent |= object.is_argocd();
                        let parent = Some(application.name().to_owned());
                        instance.members.push(Member { object, parent });
                    }
                }
            }
            if is_parent {
                instance.parents.push(Parent {
                    application,
                    is_generated,
                    sources,
                });
            }
        }
    }

    /// What no root syncs is dead, unless there is no root or the user pointed at it.
    fn add_unreached(&mut self, objects: &[Object], instances: &mut Vec<Instance>) {
        let live_files: Vec<_> = (instances.iter().flat_map(|it| &it.members))
            .map(|member| member.object.file())
            .chain(instances.iter().flat_map(|it| &it.root).map(Object::file))
            .collect();
        let has_no_root = |path: &str| {
            !live_files
                .iter()
                .any(|file| RepoPath::is_within(file, path))
        };
        let by_hand: Vec<&str> = match self.scope.0.as_slice() {
            [] => [""].into_iter().filter(|all| has_no_root(all)).collect(),
            paths => (paths.iter().map(String::as_str))
                .filter(|path| self.repo.has(path) || has_no_root(path))
                .collect(),
        };
        let is_by_hand = |file: &str| by_hand.iter().any(|path| RepoPath::is_within(file, path));

        let mut groups = self.overlays(&is_by_hand);
        let loose = objects.iter().filter(|it| is_by_hand(it.file()));
        let loose = loose.filter(|it| !self.reached.contains(&it.value.origin));
        groups.push((String::new(), loose.cloned().collect()));
        for (folder, group) in groups.into_iter().filter(|(_, it)| !it.is_empty()) {
            let is_taken = |instance: &Instance, new: &Object| {
                let mut known = instance.members.iter().map(|it| &it.object);
                known
                    .find(|it| it.is_argocd() && it.to_string() == new.to_string())
                    .map(|it| it.value.origin)
            };
            // Overlays that define the same names are for different clusters.
            let joins = matches!(instances.as_slice(), [only]
                if folder.is_empty() || group.iter().all(|it| is_taken(only, it).is_none()));
            if !joins {
                instances.push(Instance {
                    folder,
                    ..Instance::default()
                });
            }
            let Some(instance) = instances.last_mut() else {
                continue;
            };
            for object in group {
                self.reached.insert(object.value.origin);
                let is_same = |it: &Member| it.object.value.origin == object.value.origin;
                match is_taken(instance, &object) {
                    _ if instance.members.iter().any(is_same) => {}
                    Some(first) => {
                        (self.dead).push(object.note(&format!("is taken from {first} instead")));
                    }
                    None => {
                        instance.members.push(Member {
                            object: object.clone(),
                            parent: None,
                        });
                        if object.is_argocd() && object.kind() != PROJECT {
                            self.walk(instance, object, true);
                        }
                    }
                }
            }
        }

        let unreached = (objects.iter()).filter(|it| !self.reached.contains(&it.value.origin));
        (self.dead).extend(unreached.map(|it| it.note("is synced by no root Application")));
    }

    /// The outermost Kustomize folders that nothing syncs, each with its objects of interest.
    fn overlays(&mut self, is_by_hand: &dyn Fn(&str) -> bool) -> Vec<(String, Vec<Object>)> {
        let mut built = Vec::new();
        for file in self.repo.under(".").iter().filter(|file| is_by_hand(file)) {
            if KUSTOMIZATION_FILES.contains(&RepoPath::name(file)) {
                let folder = RepoPath::parent(file).to_owned();
                let contents = Contents::of(&self.repo.kustomized(&folder));
                let is_unreached = |it: &Object| !self.reached.contains(&it.value.origin);
                if (contents.objects.iter()).any(|it| it.is_argocd() && is_unreached(it)) {
                    built.push((folder, contents));
                }
            }
        }
        let inner = built.iter().flat_map(|(_, it)| &it.kustomizations[1..]);
        let inner: BTreeSet<_> = inner.cloned().collect();
        built.retain(|(_, contents)| !inner.contains(&contents.kustomizations[0]));
        let mut overlays = Vec::new();
        for (folder, mut contents) in built {
            contents.objects.retain(is_of_interest);
            let values = contents.objects.iter().map(|it| &it.value);
            (self.reached).extend(values.chain(&contents.patches).map(|it| it.origin));
            overlays.push((folder, contents.objects));
        }
        overlays
    }
}
