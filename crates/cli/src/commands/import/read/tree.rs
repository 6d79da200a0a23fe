//! Follows root Applications, to tell live objects from dead ones and one Argo CD from another.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_argocd::object::PROJECT;
use argosmith_argocd::{KUSTOMIZATION_FILES, Via, sources};
use argosmith_model::{Origin, RepoPath, Value, object};

use super::contents::Contents;
use super::instances;
use super::item::remote;
use super::object::Object;
use super::repo::Repo;
use super::scan::{Scan, is_of_interest};
use crate::commands::import::note::Note;
use crate::repository::is_among;

/// The files and folders to convert; none stands for all.
pub struct Scope(pub Vec<String>);

impl Scope {
    pub fn covers(&self, file: &str) -> bool {
        is_among(&self.0, file)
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
    /// The file of its first root.
    pub file: &'static str,
    /// The namespace and the cluster that its roots fill.
    pub home: (String, Option<String>),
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
    /// Why its children must stay with it.
    pub obstacle: Option<&'static str>,
    /// What each of its sources holds.
    pub sources: Vec<Contents>,
}

impl Parent {
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.sources.iter().flat_map(|it| &it.objects)
    }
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
    /// The folders that some Application reads.
    read: BTreeSet<String>,
    dead: Vec<Note>,
    skipped: Vec<Note>,
}

pub fn follow_roots(repo: &Repo, scope: &Scope, mut scan: Scan) -> Tree {
    scan.skipped.retain(|note| scope.covers_note(note));
    let mut walker = Walker {
        repo,
        scope,
        reached: BTreeSet::new(),
        read: BTreeSet::new(),
        dead: Vec::new(),
        skipped: scan.skipped,
    };
    walker.skip_foreign(&scan.objects);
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
            file: root.file(),
            home: instances::home(root),
            ..Instance::default()
        };
        let is_covered = instance.root.is_some();
        walker.walk(&mut instance, root.clone(), is_covered);
        if !instance.members.is_empty() {
            instances.push(instance);
        }
    }
    for instance in &mut instances {
        walker.add_siblings(&scan.objects, instance);
    }
    // Without a root, these are found with all else that is applied by hand.
    if !instances.is_empty() {
        instances.extend(walker.self_syncing(&scan.objects));
    }
    let mut instances = instances::join(instances);
    walker.add_unreached(&scan.objects, &scan.charts, &mut instances);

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
            let contents = self.repo.contents(&object.value);
            let children = contents.iter().flat_map(|it| &it.objects);
            let children: Vec<_> = children
                .filter(|it| it.is_argocd() && it.kind() != PROJECT && !it.is_same(object))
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
        let first = top.clone();
        let is_top = |object: &Object| object.is_same(&first);
        let deployment = self.repo.follow(&top.value);
        let id = |object: &Value| Object::new(object).id();
        let home = remote(&top.value).map(str::to_owned);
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
            let folders = read.sources.iter().flat_map(|it| &it.folder);
            self.read.extend(folders.map(|it| it.path.clone()));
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
                    let is_covered = is_covered || self.scope.covers(object.file());
                    is_parent |= is_covered && !object.is_settings();
                    if is_top(&object) {
                        if let Some(root) = instance.root.as_mut().filter(|it| is_top(it)) {
                            *root = object;
                            instance.root_syncs_itself = true;
                        }
                        continue;
                    }
                    let is_other = |it: &&(usize, Origin)| **it != (index, object.value.origin);
                    if let Some((_, first)) = met
                        .get(&name(&object))
                        .filter(is_other)
                        .filter(|_| object.is_argocd())
                    {
                        let twice = format!("is also synced from {first}, which was taken instead");
                        (self.dead)
                            .extend((*first != object.value.origin).then(|| object.note(&twice)));
                        continue;
                    }
                    if object.is_argocd() && object.kind() != PROJECT {
                        taken.insert(id(&object.value), (object.clone(), is_covered));
                    }
                    let is_known = |it: &Member| it.object.id() == object.id();
                    instance
                        .members
                        .retain(|it| it.parent.is_some() || !is_known(it));
                    if is_covered {
                        let parent = Some(application.name().to_owned());
                        instance.members.push(Member { object, parent });
                    }
                }
            }
            let is_away = remote(&application.value).is_some_and(|it| Some(it) != home.as_deref())
                && sources
                    .iter()
                    .flat_map(|it| &it.objects)
                    .any(Object::is_argocd);
            let obstacle = match () {
                // A set's template cannot leave out one Application's children.
                _ if is_generated => Some("it is synced by an Application that a set generates"),
                _ if is_away => Some("it is synced to the Argo CD of another cluster"),
                _ => None,
            };
            if is_parent
                && !(instance.parents.iter()).any(|it| it.application.is_same(&application))
            {
                instance.parents.push(Parent {
                    application,
                    obstacle,
                    sources,
                });
            }
        }
    }

    /// Leaves what is synced only from another revision, or from the hydrator's copy of it. It is
    /// not applied by hand, and the checkout need not say what is live.
    fn skip_foreign(&mut self, objects: &[Object]) {
        let applications = || objects.iter().filter(|it| it.is_application());
        let mut foreign = Vec::new();
        for application in applications() {
            let dry = &application.value["spec"]["sourceHydrator"]["drySource"];
            let others = (sources(&application.value).iter())
                .filter(|it| !self.repo.has_revision(it["targetRevision"].text()));
            for source in others
                .chain([dry])
                .filter(|it| self.repo.is_at(it["repoURL"].text()))
            {
                let mut here = source.clone();
                here.remove("targetRevision");
                let contents = self
                    .repo
                    .contents(&object! { "spec": object! { "source": here } });
                let held = contents.into_iter().flat_map(|it| it.objects);
                let held = held.filter(|it| is_of_interest(it) && !it.is_same(application));
                foreign.extend(held.map(|object| (application, object)));
            }
        }
        if foreign.is_empty() {
            return;
        }
        let contents = applications().flat_map(|it| self.repo.contents(&it.value));
        let synced = BTreeSet::from_iter(contents.flat_map(|it| it.objects).map(|it| it.id()));
        for (application, object) in foreign.iter().filter(|(_, it)| !synced.contains(&it.id())) {
            self.reached.insert(object.value.origin);
            let text = format!("is left as it is: {application} syncs it from another revision");
            self.skipped
                .extend(self.scope.covers(object.file()).then(|| object.note(&text)));
        }
    }

    /// The Applications that nothing syncs but they themselves.
    fn self_syncing(&mut self, objects: &[Object]) -> Vec<Instance> {
        let mut instances = Vec::new();
        for object in objects.iter().filter(|it| it.is_application()) {
            if self.reached.contains(&object.value.origin) || !self.scope.covers(object.file()) {
                continue;
            }
            let contents = self.repo.contents(&object.value);
            let mut held = contents.iter().flat_map(|it| &it.objects);
            if let Some(own) = held.find(|it| it.id() == object.id()) {
                let mut instance = Instance {
                    folder: RepoPath::parent(own.file()).to_owned(),
                    file: own.file(),
                    home: instances::home(own),
                    ..Instance::default()
                };
                self.add_by_hand(&mut instance, own.clone());
                instances.push(instance);
            }
        }
        instances
    }

    /// Whatever applies a root applies all that is in its file, or in the kustomization beside it.
    fn add_siblings(&mut self, objects: &[Object], instance: &mut Instance) {
        if instance.root.is_none() {
            return;
        }
        let built = Contents::of(&self.repo.kustomized(RepoPath::parent(instance.file))).objects;
        let has_root = built.iter().any(|it| it.file() == instance.file);
        let built = built
            .into_iter()
            .filter(|it| has_root && self.scope.covers(it.file()));
        let beside = objects.iter().filter(|it| it.file() == instance.file);
        for object in Vec::from_iter(built.chain(beside.cloned())) {
            if object.is_argocd() && !self.reached.contains(&object.value.origin) {
                self.add_by_hand(instance, object);
            }
        }
    }

    fn add_by_hand(&mut self, instance: &mut Instance, object: Object) {
        self.reached.insert(object.value.origin);
        let known = instance
            .members
            .iter()
            .map(|it| &it.object)
            .chain(&instance.root);
        let twin = known
            .filter(|it| it.is_argocd())
            .find(|it| it.is_same(&object));
        match twin.map(|it| it.value.origin) {
            _ if instance
                .members
                .iter()
                .any(|it| it.object.id() == object.id()) => {}
            Some(first) => (self.dead).push(object.note(&format!("is taken from {first} instead"))),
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

    /// What no root syncs is dead, unless there is no root or the user pointed at it.
    fn add_unreached(
        &mut self,
        objects: &[Object],
        charts: &BTreeSet<String>,
        instances: &mut Vec<Instance>,
    ) {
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
        let applications = objects.iter().filter(|it| it.is_application());
        let folders = applications.flat_map(|it| self.repo.sources(&it.value));
        let folders = Vec::from_iter(folders.filter_map(|it| Some(it.folder?.path.clone())));
        // What a kustomization passes over is not applied by hand either, unless the user says so.
        let is_passed = |file: &str| {
            let beside = |name: &&str| {
                self.repo
                    .has(&RepoPath::join([RepoPath::parent(file), name]))
            };
            !by_hand.contains(&file) && KUSTOMIZATION_FILES.iter().any(beside)
        };
        let loose = (objects.iter()).filter(|it| is_by_hand(it.file()) && !is_passed(it.file()));
        let loose = loose.filter(|it| !self.reached.contains(&it.value.origin));
        let mut loose = Vec::from_iter(loose.cloned());
        for chart in charts
            .iter()
            .filter(|it| !self.read.contains(*it) && !folders.contains(it))
        {
            let manifest = RepoPath::join([chart, "Chart.yaml"]);
            // Its values are a guess, so the user has to name it.
            if !self.scope.0.contains(chart) {
                let text = "no Application syncs this chart of Argo CD's objects";
                self.dead.push(Note::in_file(&manifest, 1, text));
                continue;
            }
            for contents in self.repo.installed(chart) {
                self.skipped.extend(contents.unreadable);
                loose.extend(contents.objects.into_iter().filter(Object::is_argocd));
            }
        }
        groups.push((String::new(), loose));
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
                self.add_by_hand(instance, object);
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
