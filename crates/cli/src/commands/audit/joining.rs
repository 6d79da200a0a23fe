//! Makes one Argo CD of the roots that seem to be applied to one, so that the rules see them together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use argosmith_argocd::object::{APPLICATION, ObjectKey, PROJECT, argocd_kind};
use argosmith_argocd::{Application, Deployment, IN_CLUSTER_NAME, Instance, Via};
use argosmith_model::{Origin, RepoPath, Str, Value, object};

use super::roots::own_clusters;
use crate::repository::of_one_argocd;

/// A root, and all that it leads to.
struct Tree<'a> {
    instance: &'a Arc<Instance>,
    file: &'a str,
    /// Argo CD's own objects.
    objects: Vec<&'a Value>,
    /// What its Applications deploy, each with whether the root itself does.
    deployed: Vec<(Deployed<'a>, bool)>,
}

/// An object or a Helm release, and the destination that it goes to.
type Deployed<'a> = (&'a str, ObjectKey);

/// Joins the Argo CDs that each root was given, and adds what the rules need besides.
pub fn complete(deployment: &mut Deployment) {
    let joined = joined(deployment);
    let adopt = |one: &mut Application, origin: Origin| {
        let instance = joined[&one.instance.name].clone();
        if one.cluster == one.instance.name {
            one.cluster = instance.name.clone();
        }
        one.instance = instance;
        // A finding about what nobody wrote goes to its owner.
        one.owner.call = origin.or(one.object.origin);
    };
    for one in &mut deployment.applications {
        adopt(one, one.name().origin);
        if one.cluster.is_empty() {
            one.cluster = one
                .instance
                .name
                .replacen(IN_CLUSTER_NAME, place(one), 1)
                .into();
        }
    }
    (deployment.sets.iter_mut()).for_each(|set| adopt(&mut set.template, set.object.origin));
    for one in &mut deployment.objects {
        one.instance = joined[&one.instance.name].clone();
        one.owner.call = one.object.origin;
    }
    for (old, clusters) in std::mem::take(&mut deployment.clusters) {
        let Some(name) = joined.get(&old).map(|it| &it.name) else {
            continue;
        };
        let all = (deployment.clusters.entry(name.clone())).or_insert_with(|| own_clusters(name));
        for known in clusters.all().iter().filter(|it| it.is_by_repository) {
            all.register(name, known.argocd.clone(), true);
        }
    }
    add_namesakes(deployment);
}

/// The cluster of an Application, as its destination has it.
fn place(application: &Application) -> &str {
    let destination = application.destination();
    match destination["name"]
        .as_str()
        .unwrap_or(destination["server"].text())
    {
        _ if application.cluster == application.instance.name => IN_CLUSTER_NAME,
        "" | IN_CLUSTER_NAME => "no cluster",
        other => other,
    }
}

/// The Argo CD of each root, by the name of the one that it had to itself.
fn joined(deployment: &Deployment) -> HashMap<Str, Arc<Instance>> {
    let home = |tree: &Tree<'_>| tree.instance.namespace.clone();
    let mut groups = of_one_argocd(trees(deployment), home, |it| it.file, clash);
    groups.sort_by_key(|group| Reverse(group.iter().map(|it| it.objects.len()).sum::<usize>()));
    let mut joined = HashMap::new();
    for (rank, group) in groups.iter().enumerate() {
        let mut instance = Instance::clone(group[0].instance);
        // Messages have this name, so the usual one should outlast a change to the roots.
        instance.name = match rank {
            0 => IN_CLUSTER_NAME.into(),
            _ => format!("{IN_CLUSTER_NAME} of {}", instance.name).into(),
        };
        let instance = Arc::new(instance);
        joined.extend(
            group
                .iter()
                .map(|it| (it.instance.name.clone(), instance.clone())),
        );
    }
    joined
}

fn trees(deployment: &Deployment) -> Vec<Tree<'_>> {
    let applications = deployment.applications.iter();
    let applications = applications.map(|it| (&it.instance, &it.object, &it.via, Some(it)));
    let others = (deployment.objects.iter()).map(|it| (&it.instance, &it.object, &it.via, None));
    let mut trees = BTreeMap::new();
    for (instance, object, via, application) in applications.chain(others) {
        let tree = trees.entry(&instance.name).or_insert(Tree {
            instance,
            file: "",
            objects: Vec::new(),
            deployed: Vec::new(),
        });
        let is_root = *via == Via::Root;
        if is_root {
            tree.file = object.origin.data().map_or("", |at| at.file);
        }
        tree.objects.extend(argocd_kind(object).map(|_| object));
        let deployed = application.into_iter().flat_map(deployed);
        tree.deployed.extend(deployed.map(|it| (it, is_root)));
    }
    trees.into_values().collect()
}

fn deployed(application: &Application) -> impl Iterator<Item = Deployed<'_>> {
    let releases = application.sources.iter().filter_map(|source| {
        let metadata = object! { "name": application.release(source) };
        Some(application.key(&object! { "kind": source.published_chart()?, "metadata": metadata }))
    });
    let objects = application.objects().filter(|it| argocd_kind(it).is_none());
    let keys = objects.map(|it| application.key(it)).chain(releases);
    keys.map(|key| (place(application), key))
}

/// Whether they seem to be for several Argo CDs.
fn clash(trees: &[Tree<'_>]) -> bool {
    let (mut names, mut holders) = (HashMap::new(), HashMap::new());
    trees.iter().enumerate().any(|(at, tree)| {
        // A project that a root needs is often applied before it is synced.
        let shares_a_name = tree.objects.iter().any(|object| {
            let key = (object["kind"].text(), object["metadata"]["name"].text());
            let (first, twin) = *names.entry(key).or_insert((at, *object));
            first != at && (key.0 != PROJECT || twin["spec"] != object["spec"])
        });
        // Each environment's cluster has the same objects. But roots in one folder are applied together.
        shares_a_name
            || tree.deployed.iter().any(|(deployed, is_roots)| {
                let folder = is_roots.then(|| RepoPath::parent(tree.file));
                let (first, its) = *holders.entry(deployed).or_insert((at, folder));
                first != at && (folder.is_none() || its != folder)
            })
    })
}

/// Only one of the Applications that share a name is followed, and `duplicate-application` needs all.
fn add_namesakes(deployment: &mut Deployment) {
    let key =
        |instance: &Instance, it: &Value| (instance.name.clone(), instance.qualified_name(it));
    let all = deployment.applications.iter();
    let followed = HashMap::<_, _>::from_iter(all.map(|it| (key(&it.instance, &it.object), it)));
    let mut namesakes = Vec::new();
    for parent in &deployment.applications {
        for object in (parent.objects()).filter(|it| argocd_kind(it) == Some(APPLICATION)) {
            let mut object = object.clone();
            let namespace = parent.key(&object).namespace;
            object.entry("metadata").set("namespace", &namespace);
            // A root that syncs a copy of itself is meant to.
            if followed
                .get(&key(&parent.instance, &object))
                .is_some_and(|first| {
                    first.via != Via::Root
                        && first.name().origin != object["metadata"]["name"].origin
                })
            {
                let instance = parent.instance.clone();
                namesakes.push(Application::new(instance, object, parent.as_parent()));
            }
        }
    }
    deployment.applications.extend(namesakes);
}
