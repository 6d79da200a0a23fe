//! Tells which roots are of one Argo CD. No file says so, but one Argo CD has each name once.

use std::collections::BTreeMap;

use argosmith_model::RepoPath;

use super::item::remote;
use super::object::Object;
use super::tree::{Instance, Member};

/// Joins the roots that share a namespace and a cluster. Where names clash, the repository serves
/// several Argo CDs, and only roots in a folder or a file without a clash are joined.
pub fn join(instances: Vec<Instance>) -> Vec<Instance> {
    let groups = group_by(instances, |it| it.home.clone());
    groups.flat_map(|group| join_below(group, 0)).collect()
}

fn join_below(instances: Vec<Instance>, depth: usize) -> Vec<Instance> {
    let clashes = |(at, one): (usize, &Instance)| instances[..at].iter().any(|it| it.clashes(one));
    if !instances.iter().enumerate().any(clashes) {
        let (mut rooted, others): (Vec<_>, Vec<_>) =
            instances.into_iter().partition(|it| it.root.is_some());
        if rooted.len() > 1 {
            rooted.iter_mut().for_each(Instance::give_up_root);
        }
        return Vec::from_iter(rooted.into_iter().chain(others).reduce(Instance::absorb));
    }
    let part = |it: &Instance| it.file.split('/').nth(depth).map(str::to_owned);
    if instances.iter().all(|it| part(it).is_none()) {
        return instances;
    }
    let groups = group_by(instances, part);
    groups.flat_map(|it| join_below(it, depth + 1)).collect()
}

fn group_by<K: Ord>(
    instances: Vec<Instance>,
    key: impl Fn(&Instance) -> K,
) -> impl Iterator<Item = Vec<Instance>> {
    let mut groups = BTreeMap::<K, Vec<Instance>>::new();
    for instance in instances {
        groups.entry(key(&instance)).or_default().push(instance);
    }
    groups.into_values()
}

/// The namespace and the cluster of the Argo CD that `root` fills.
pub fn home(root: &Object) -> (String, Option<String>) {
    let namespace = Some(root.namespace()).filter(|it| !it.is_empty());
    let cluster = remote(&root.value).map(str::to_owned);
    (namespace.unwrap_or("argocd").to_owned(), cluster)
}

impl Instance {
    fn objects(&self) -> impl Iterator<Item = &Object> {
        let members = self.members.iter().map(|it| &it.object);
        self.root.iter().chain(members).filter(|it| it.is_argocd())
    }

    fn clashes(&self, other: &Instance) -> bool {
        (self.objects()).any(|one| other.objects().any(|it| it.is_same(one)))
    }

    /// Of several roots none is taken over: each becomes a child of a new one.
    fn give_up_root(&mut self) {
        if let Some(object) = self.root.take() {
            let parent = None;
            self.members.insert(0, Member { object, parent });
        }
        self.root_syncs_itself = false;
        self.folder = RepoPath::parent(self.file).to_owned();
    }

    fn absorb(mut self, other: Instance) -> Instance {
        self.members.extend(other.members);
        self.parents.extend(other.parents);
        self
    }
}
