//! The objects that nothing in the repository syncs, and so somebody applies.
//!
//! Each is followed in an Argo CD of its own, since only what they lead to tells which go together.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use argosmith_argocd::object::{APPLICATION, argocd_kind};
use argosmith_argocd::{Application, Cluster, Clusters, Deployment, Instance, Object, Via};
use argosmith_model::{Origin, Str, Value, object};

/// By the name of the Argo CD that each is given.
#[derive(Default)]
pub struct Roots(BTreeMap<Str, Value>);

impl Roots {
    /// Those of `written` that no other leads to. `follow` reads what some roots deploy.
    pub fn among(written: Vec<Value>, follow: impl Fn(Deployment) -> Deployment) -> Roots {
        let numbered = written.iter().enumerate();
        let all = Roots(
            numbered
                .map(|(at, it)| (at.to_string().into(), it.clone()))
                .collect(),
        );
        let deployment = follow(all.deployment());
        let mut holders = HashMap::<_, BTreeSet<usize>>::new();
        for application in &deployment.applications {
            for object in application.objects().filter(|it| argocd_kind(it).is_some()) {
                let holders = holders.entry(likeness(object)).or_default();
                holders.extend(application.instance.name.parse::<usize>());
            }
        }
        let none = BTreeSet::new();
        let holders =
            Vec::from_iter((written.iter()).map(|it| holders.get(&likeness(it)).unwrap_or(&none)));
        // Of several that sync each other, the first stands for all.
        let is_root = |at: &usize| {
            (holders[*at].iter()).all(|other| other >= at && holders[*other].contains(at))
        };
        let roots = Vec::from_iter((0..written.len()).filter(is_root).map(|at| &written[at]));
        Roots::named(&roots)
    }

    fn named(roots: &[&Value]) -> Roots {
        let short = |root: &Value| match (argocd_kind(root), root["metadata"]["name"].text()) {
            (Some(APPLICATION), name) => name.to_owned(),
            (kind, name) => format!("{} {name}", kind.unwrap_or_default()),
        };
        let mut counts = HashMap::<_, usize>::new();
        (roots.iter()).for_each(|root| *counts.entry(short(root)).or_default() += 1);
        let mut named = BTreeMap::new();
        for root in roots {
            let mut name = short(root);
            if let Some(at) = root.origin.data().filter(|_| counts[&name] > 1) {
                name += &format!(" in {}", at.file);
            }
            while named.contains_key(name.as_str()) {
                name.push('\'');
            }
            named.insert(name.into(), (*root).clone());
        }
        Roots(named)
    }

    pub fn deployment(&self) -> Deployment {
        let mut deployment = Deployment::default();
        for (name, root) in &self.0 {
            let instance = add_instance(&mut deployment, name, root);
            add_root(&mut deployment, instance, root);
        }
        deployment
    }

    /// The same for a plan, which needs the Argo CDs of the `other` version too, and in each an
    /// Application that stands for whoever applies the root.
    pub fn beside(&self, other: &Roots) -> Deployment {
        let mut deployment = Deployment::default();
        let only_there = other.0.iter().filter(|it| !self.0.contains_key(it.0));
        for (name, root) in self.0.iter().chain(only_there) {
            let instance = add_instance(&mut deployment, name, root);
            let hand = object! { "metadata": object! { "name": "(by hand)" } };
            (deployment.applications).push(Application::new(
                instance.clone(),
                hand,
                Via::Bootstrap,
            ));
            if self.0.contains_key(name) {
                add_root(&mut deployment, instance, root);
            }
        }
        deployment
    }
}

/// What an object keeps on its way through a kustomization, as far as that tells it from others.
fn likeness(object: &Value) -> (&str, &str, Origin) {
    let name = object["metadata"]["name"].text();
    (object["kind"].text(), name, object["kind"].origin)
}

/// The clusters of an Argo CD on the cluster `name`, before the repository registers any.
pub fn own_clusters(name: &Str) -> Clusters {
    let mut clusters = Clusters::default();
    clusters.register(name, Cluster::local(), false);
    // A nameless one stands for those that are registered elsewhere.
    clusters.add(Str::default(), Cluster::default(), false);
    clusters
}

fn add_instance(deployment: &mut Deployment, name: &Str, root: &Value) -> Arc<Instance> {
    deployment.clusters.insert(name.clone(), own_clusters(name));
    let namespace = root["metadata"]["namespace"].as_str();
    Arc::new(Instance {
        name: name.clone(),
        namespace: namespace.unwrap_or("argocd").into(),
        ..Instance::default()
    })
}

fn add_root(deployment: &mut Deployment, instance: Arc<Instance>, root: &Value) {
    let (object, via) = (root.clone(), Via::Root);
    match argocd_kind(root) {
        Some(APPLICATION) => {
            (deployment.applications).push(Application::new(instance, object, via))
        }
        _ => deployment.objects.push(Object {
            instance,
            object,
            via,
            owner: Default::default(),
        }),
    }
}
