//! Makes one Argo CD of the roots that seem to be applied to one, so that the rules see them together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use argosmith_argocd::object::{APPLICATION, PROJECT, argocd_kind};
use argosmith_argocd::{Application, Deployment, IN_CLUSTER_NAME, Instance, Via};
use argosmith_model::{Origin, Str, Value};

use crate::repository::of_one_argocd;

/// A root, and the objects of Argo CD's that it is or leads to.
struct Tree<'a> {
    instance: &'a Arc<Instance>,
    file: &'a str,
    objects: Vec<&'a Value>,
}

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
            let destination = one.destination();
            let place = destination["name"].clone().or(&destination["server"]);
            one.cluster = format!("{} of {}", place.text(), one.instance.name).into();
        }
    }
    (deployment.sets.iter_mut()).for_each(|set| adopt(&mut set.template, set.object.origin));
    for one in &mut deployment.objects {
        one.instance = joined[&one.instance.name].clone();
        one.owner.call = one.object.origin;
    }
    for (old, clusters) in std::mem::take(&mut deployment.clusters) {
        if let Some(instance) = joined.get(&old) {
            deployment
                .clusters
                .entry(instance.name.clone())
                .or_insert(clusters);
        }
    }
    add_namesakes(deployment);
}

/// The Argo CD of each root, by the name of the one that it had to itself.
fn joined(deployment: &Deployment) -> HashMap<Str, Arc<Instance>> {
    let applications = deployment.applications.iter();
    let applications = applications.map(|it| (&it.instance, &it.object, &it.via));
    let others = deployment.objects.iter();
    let mut trees = BTreeMap::new();
    for (instance, object, via) in
        applications.chain(others.map(|it| (&it.instance, &it.object, &it.via)))
    {
        let (file, objects) = ("", Vec::new());
        let tree = trees.entry(&instance.name).or_insert(Tree {
            instance,
            file,
            objects,
        });
        tree.objects.extend(argocd_kind(object).map(|_| object));
        if *via == Via::Root {
            tree.file = object.origin.data().map_or("", |at| at.file);
        }
    }
    let home = |tree: &Tree<'_>| tree.instance.namespace.clone();
    let mut groups = of_one_argocd(trees.into_values().collect(), home, |it| it.file, clash);
    groups.sort_by_key(|group| Reverse(group.iter().map(|it| it.objects.len()).sum::<usize>()));
    let mut joined = HashMap::new();
    for (rank, group) in groups.iter().enumerate() {
        let mut instance = Instance::clone(group[0].instance);
        // Messages have this name, so it should outlast a change to the roots.
        if rank == 0 {
            instance.name = IN_CLUSTER_NAME.into();
        }
        let instance = Arc::new(instance);
        joined.extend(
            group
                .iter()
                .map(|it| (it.instance.name.clone(), instance.clone())),
        );
    }
    joined
}

/// Whether two of them have one name. A project that a root needs is often applied before it is synced.
fn clash(trees: &[Tree<'_>]) -> bool {
    let mut met = HashMap::new();
    let numbered = trees.iter().enumerate();
    let mut all = numbered.flat_map(|(at, tree)| tree.objects.iter().map(move |it| (at, *it)));
    all.any(|(at, object)| {
        let key = (object["kind"].text(), object["metadata"]["name"].text());
        let (first, twin) = *met.entry(key).or_insert((at, object));
        first != at && (key.0 != PROJECT || twin["spec"] != object["spec"])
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
