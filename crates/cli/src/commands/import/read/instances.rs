//! Makes one Argo CD of the roots that share a namespace and a cluster.

use std::collections::BTreeSet;

use argosmith_argocd::sources;
use argosmith_model::RepoPath;

use super::item::remote;
use super::object::Object;
use super::tree::{Instance, Member};
use crate::repository::of_one_argocd;

/// Two roots that put this many of the same charts in the same namespaces fill two clusters,
/// whatever their Applications are called.
const TWIN_CHARTS: usize = 3;

pub fn join(instances: Vec<Instance>) -> Vec<Instance> {
    let clash = |all: &[Instance]| {
        (all.iter().enumerate()).any(|(at, one)| all[..at].iter().any(|it| it.clashes(one)))
    };
    let groups = of_one_argocd(instances, |it| it.home.clone(), |it| it.file, clash);
    groups.into_iter().filter_map(merge).collect()
}

fn merge(instances: Vec<Instance>) -> Option<Instance> {
    let (mut rooted, others): (Vec<_>, Vec<_>) =
        instances.into_iter().partition(|it| it.root.is_some());
    if rooted.len() > 1 {
        rooted.iter_mut().for_each(Instance::give_up_root);
    }
    rooted.into_iter().chain(others).reduce(Instance::absorb)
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
            || self.charts().intersection(&other.charts()).count() >= TWIN_CHARTS
    }

    /// The published charts that it installs on its own cluster, each with its namespace.
    fn charts(&self) -> BTreeSet<(&str, &str)> {
        let applications = self.objects().map(|it| &it.value);
        let charts = applications
            .filter(|it| remote(it).is_none())
            .flat_map(|it| {
                let namespace = it["spec"]["destination"]["namespace"].text();
                (sources(it).iter()).filter_map(move |it| Some((it["chart"].as_str()?, namespace)))
            });
        charts.collect()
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
