//! What each cluster will hold: the one index that the rules on objects share.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::ops::Range;

use argosmith_argocd::hook::Step;
use argosmith_argocd::object::{group, is_cluster_scoped};
use argosmith_argocd::{Application, Deployment, Set};
use argosmith_model::Value;
use argosmith_plan::arc::Pool;

use super::gaps::Gap;
use super::needs::Need;
use super::offers::Offer;
use super::unseen::Unseen;

pub(super) const CRD: &str = "CustomResourceDefinition";
/// Stands for every namespace, or every name.
pub(super) const ANY: &str = "*";

/// A deployment, with its objects sorted by cluster.
pub struct Inventory<'a> {
    pub(crate) deployment: &'a Deployment,
    /// Only those that are given an object, or said to have something that restricts pods.
    clusters: BTreeMap<&'a str, Contents<'a>>,
}

/// What one cluster will hold.
#[derive(Default)]
pub(crate) struct Contents<'a> {
    pub name: &'a str,
    pub(super) applications: Vec<&'a Application>,
    /// What it is said to have besides.
    pub(super) existing: &'a [Value],
    /// Every object that Argo CD would ever apply.
    pub held: Vec<Held<'a>>,
    /// The config's pools, whose pods are made later.
    pub(super) pools: Vec<&'a Pool>,
    by_namespace: HashMap<&'a str, Vec<usize>>,
    /// The CRDs, by group and kind.
    definitions: HashMap<(&'a str, &'a str), &'a Value>,
    /// By kind, namespace and name.
    pub(super) offers: HashMap<(&'a str, &'a str, Cow<'a, str>), Vec<Offer<'a>>>,
    pub(super) needs: Vec<Need<'a>>,
    pub(super) gaps: OnceCell<Vec<Gap>>,
    pub(super) unseen: Unseen<'a>,
    /// The sets of every Argo CD.
    pub(super) sets: &'a [Set],
    /// Whether it may hold objects that nobody has named.
    pub(super) is_partial: bool,
    /// Whether its Argo CD may lack the health check that has a wave wait for an Application.
    pub(super) may_not_wait: bool,
}

/// An object of an Application.
pub(crate) struct Held<'a> {
    pub application: &'a Application,
    pub object: &'a Value,
    pub group: &'a str,
    pub kind: &'a str,
    /// Empty if it is in none.
    pub namespace: &'a str,
    pub name: &'a str,
    pub step: Step,
    /// The places of all of its Application's objects.
    siblings: Range<usize>,
}

impl<'a> Inventory<'a> {
    pub(crate) fn of(deployment: &'a Deployment) -> Self {
        let mut clusters = BTreeMap::<_, Contents<'_>>::new();
        for one in &deployment.applications {
            let labels = &one.object["spec"]["syncPolicy"]["managedNamespaceMetadata"];
            if !one.cluster.is_empty() && (one.objects().next().is_some() || !labels.is_null()) {
                clusters.entry(one.cluster.as_str()).or_default();
            }
        }
        let restricts = |it: &Value| !it["spec"].is_null() || !it["metadata"]["labels"].is_null();
        for (name, platform) in &deployment.platforms {
            if platform.existing.iter().any(restricts) {
                clusters.entry(name.as_str()).or_default();
            }
        }
        if !clusters.is_empty() {
            for one in &deployment.applications {
                if let Some(contents) = clusters.get_mut(one.cluster.as_str()) {
                    contents.applications.push(one);
                }
            }
            let hidden = deployment.hiding_applications();
            for (name, contents) in &mut clusters {
                (contents.name, contents.sets) = (name, &deployment.sets);
                let platform = deployment.platforms.get(*name);
                contents.existing = platform.map_or(&[], |platform| &platform.existing);
                contents.fill(&hidden);
            }
        }
        Inventory {
            deployment,
            clusters,
        }
    }

    /// The same, with each pool among the contents of its cluster.
    pub(crate) fn with_pools(mut self, pools: &'a [Pool]) -> Self {
        for pool in pools {
            if let Some(contents) = self.clusters.get_mut(pool.place().0) {
                contents.pools.push(pool);
            }
        }
        self
    }

    /// The same, for clusters that may hold anything else too.
    pub(crate) fn partial(mut self, has_application_health: bool) -> Self {
        for contents in self.clusters.values_mut() {
            (contents.is_partial, contents.may_not_wait) = (true, !has_application_health);
        }
        self
    }

    pub(crate) fn clusters(&self) -> impl Iterator<Item = &Contents<'a>> {
        self.clusters.values()
    }

    /// Whether one of an Application's objects is in no namespace; `None` if no CRD says.
    pub(crate) fn is_cluster_scoped(&self, of: &Application, object: &Value) -> Option<bool> {
        match self.clusters.get(of.cluster.as_str()) {
            Some(contents) => contents.is_cluster_scoped(object),
            None => is_cluster_scoped(object),
        }
    }
}

impl<'a> Contents<'a> {
    fn fill(&mut self, hidden: &HashSet<&str>) {
        let deployed = self.applications.iter().flat_map(|one| one.objects());
        for crd in (self.existing.iter().chain(deployed)).filter(|it| it["kind"] == CRD) {
            let spec = &crd["spec"];
            let kind = (spec["group"].text(), spec["names"]["kind"].text());
            self.definitions.insert(kind, crd);
        }
        self.unseen.namespaces.insert("kube-system");
        for application in self.applications.clone() {
            self.hold(application);
            let instance = &application.instance;
            if instance.name == self.name {
                self.unseen.namespaces.insert(&instance.namespace);
            }
            self.unseen.is_everywhere |= hidden.contains(instance.name.as_str());
            for source in &application.sources {
                if source.unseen().is_some() || source.problems_met().next().is_some() {
                    self.unseen.add(application, source);
                }
            }
        }
        self.add_offers();
        self.add_needs();
    }

    fn hold(&mut self, application: &'a Application) {
        let applied = |object| Some((object, Step::of(object)?));
        let objects = Vec::from_iter(application.objects().filter_map(applied));
        let siblings = self.held.len()..self.held.len() + objects.len();
        for (object, step) in objects {
            let metadata = &object["metadata"];
            let is_cluster_scoped = (self.is_cluster_scoped(object))
                .unwrap_or_else(|| application.key(object).namespace.is_empty());
            let namespace = match metadata["namespace"].text() {
                _ if is_cluster_scoped => "",
                "" => application.namespace(),
                own => own,
            };
            let name = metadata.get("name").unwrap_or(&metadata["generateName"]);
            let neighbours = self.by_namespace.entry(namespace).or_default();
            neighbours.push(self.held.len());
            self.held.push(Held {
                application,
                object,
                group: group(object),
                kind: object["kind"].text(),
                namespace,
                name: name.text(),
                step,
                siblings: siblings.clone(),
            });
        }
    }

    /// The CRD of an object's kind.
    pub(super) fn definition(&self, object: &Value) -> Option<&'a Value> {
        let kind = (group(object), object["kind"].text());
        self.definitions.get(&kind).copied()
    }

    fn is_cluster_scoped(&self, object: &Value) -> Option<bool> {
        let by_crd = || Some(self.definition(object)?["spec"]["scope"].as_str()? == "Cluster");
        is_cluster_scoped(object).or_else(by_crd)
    }

    /// The objects in a namespace, or with an empty one those in none.
    pub(super) fn inside(&self, namespace: &str) -> impl Iterator<Item = &Held<'a>> + Clone {
        let places = self.by_namespace.get(namespace).into_iter().flatten();
        places.map(|place| &self.held[*place])
    }

    /// All objects of the Application that has this one.
    pub(super) fn siblings(&self, held: &Held<'_>) -> &[Held<'a>] {
        &self.held[held.siblings.clone()]
    }

    /// Whether something that cannot be seen may put objects in this namespace, or in none.
    pub(super) fn is_unseen(&self, namespace: &str) -> bool {
        self.unseen.covers(namespace)
    }

    /// The labels of a namespace, from each thing that gives it some.
    pub(crate) fn namespace_labels(&self, namespace: &'a str) -> Value {
        let mut labels = Value::map([("kubernetes.io/metadata.name", namespace)]);
        for offer in self.offers_of("Namespace", "", namespace) {
            for (key, value) in offer.labels.entries() {
                labels.set(key, value);
            }
        }
        labels
    }
}

impl Held<'_> {
    /// Whether it is of this kind of Kubernetes' core group.
    pub(super) fn is_core(&self, kind: &str) -> bool {
        self.kind == kind && self.group.is_empty()
    }
}

impl fmt::Display for Held<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} `{}`", self.kind, self.name)
    }
}
