//! From what is deployed to the nodes of a graph.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use argosmith_argocd::Via;
use argosmith_argocd::object::sync_wave;
use argosmith_model::nearest;
use argosmith_tree::state::{App, InstanceState};

use super::{Capacity, Kind, Node, Options};

/// A node for each instance that has something to show.
pub(super) fn roots(
    instances: &BTreeMap<String, InstanceState>,
    options: &Options,
) -> Result<Vec<Node>> {
    let apps = || {
        instances
            .values()
            .flat_map(|instance| instance.apps.values())
    };
    known(
        "cluster",
        &options.cluster,
        apps().map(|app| app.cluster.as_str()),
    )?;
    let sets = instances.values().flat_map(|instance| instance.sets.keys());
    known(
        "app, pool or set",
        &options.app,
        apps().flat_map(names).chain(sets.map(String::as_str)),
    )?;

    let narrowed = options.cluster.is_some() || options.app.is_some();
    let roots = instances.values().map(|instance| root(instance, options));
    let roots: Vec<Node> = roots
        .filter(|root| !narrowed || !root.children.is_empty())
        .collect();
    if let (true, Some(cluster), Some(app)) = (roots.is_empty(), &options.cluster, &options.app) {
        bail!("`{app}` does not run on `{cluster}`");
    }
    Ok(roots)
}

fn known<'a>(
    what: &str,
    wanted: &Option<String>,
    names: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let Some(wanted) = wanted else { return Ok(()) };
    let names: BTreeSet<&str> = names.collect();
    match nearest(wanted, names.iter().copied()) {
        _ if names.contains(wanted.as_str()) => Ok(()),
        Some(name) => bail!("the fleet has no {what} `{wanted}`: did you mean `{name}`?"),
        None => {
            bail!("the fleet has no {what} `{wanted}`: `cargo xtask graph --all` shows what it has")
        }
    }
}

/// The names that find an app.
fn names(app: &App) -> impl Iterator<Item = &str> {
    [app.name.as_str(), app.short_name()]
        .into_iter()
        .chain(app.pool().map(|pool| &*pool.name))
}

fn root(instance: &InstanceState, options: &Options) -> Node {
    let mut builder = Builder {
        instance,
        apps: BTreeMap::new(),
        sets: BTreeMap::new(),
    };
    for app in instance.apps.values() {
        builder
            .apps
            .entry((&app.cluster, app.via.clone()))
            .or_default()
            .push(app);
    }
    let clusters: BTreeSet<&str> = builder.apps.keys().map(|(cluster, _)| *cluster).collect();
    // An owner is drawn in each cluster that it deploys to, and so are its own owners.
    let homeless = instance.sets.iter().filter(|(_, set)| set.unseen.is_some());
    let homeless =
        homeless.map(|(name, _)| (instance.name.as_str(), Via::Set(name.as_str().into())));
    for (cluster, mut owner) in builder
        .apps
        .keys()
        .cloned()
        .chain(homeless)
        .collect::<Vec<_>>()
    {
        while let Some(above) = match &owner {
            Via::Set(name) => Some(&instance.sets[name.as_str()].via),
            Via::App(name) => Some(&instance.apps[name.as_str()].via),
            Via::Root | Via::Bootstrap => None,
        } {
            builder
                .sets
                .entry((cluster, above.clone()))
                .or_default()
                .insert(owner);
            owner = above.clone();
        }
    }

    let shown = clusters
        .into_iter()
        .filter(|name| options.cluster.as_ref().is_none_or(|only| only == name));
    let cluster = |name| {
        Node::new(
            Kind::Cluster,
            name,
            builder.children(name, Via::Root, options.app.as_deref()),
        )
    };
    let mut clusters: Vec<Node> = shown
        .map(cluster)
        .filter(|node| !node.children.is_empty())
        .collect();
    clusters.sort_by_key(|node| node.name != instance.name);
    let mut root = Node::new(Kind::Root, &instance.root().name, clusters);
    root.facts
        .push(format!("root of Argo CD on {}", instance.name));
    root
}

/// What each owner has on each cluster.
struct Builder<'a> {
    instance: &'a InstanceState,
    apps: BTreeMap<(&'a str, Via), Vec<&'a App>>,
    /// Its sets, and its apps that own others.
    sets: BTreeMap<(&'a str, Via), BTreeSet<Via>>,
}

impl<'a> Builder<'a> {
    fn children(&self, cluster: &'a str, owner: Via, only: Option<&str>) -> Vec<Node> {
        let key = (cluster, owner);
        let mut apps = self.apps.get(&key).cloned().unwrap_or_default();
        let mut nodes = Vec::new();
        for below in self.sets.get(&key).into_iter().flatten() {
            match below {
                Via::Set(name) => nodes.extend(self.set(cluster, name, only)),
                Via::App(name) => apps.extend(
                    self.instance
                        .apps
                        .get(name.as_str())
                        .filter(|app| app.cluster != cluster),
                ),
                Via::Root | Via::Bootstrap => {}
            }
        }
        nodes.extend(
            apps.into_iter()
                .filter_map(|app| self.app(cluster, app, only)),
        );
        nodes.sort_by(|a, b| (a.wave, a.kind, &a.name).cmp(&(b.wave, b.kind, &b.name)));
        nodes
    }

    fn set(&self, cluster: &'a str, name: &str, only: Option<&str>) -> Option<Node> {
        let (set, only) = (&self.instance.sets[name], only.filter(|only| *only != name));
        let mut node = Node::new(
            Kind::Set,
            name,
            self.children(cluster, Via::Set(name.into()), only),
        );
        node.wave = Some(sync_wave(&set.object));
        node.facts.extend(
            set.unseen
                .as_ref()
                .map(|_| "apps known only to Argo CD".into()),
        );
        (only.is_none() || !node.children.is_empty()).then_some(node)
    }

    fn app(&self, cluster: &'a str, app: &App, only: Option<&str>) -> Option<Node> {
        let only = only.filter(|only| names(app).all(|name| name != *only));
        let children = self.children(cluster, Via::App(app.name.as_str().into()), only);
        if only.is_some() && children.is_empty() {
            return None;
        }
        let mut node = Node::new(Kind::App, &app.name, children);
        // Waves mean nothing between the Applications of a set.
        node.wave = (!matches!(app.via, Via::Set(_))).then(|| sync_wave(&app.object));
        if let Some(pool) = app.pool() {
            (node.kind, node.name) = (Kind::Pool, pool.name.clone());
            node.capacity = Capacity {
                pools: 1,
                min: pool.min(),
                max: pool.max().unwrap_or(0),
                unbounded: pool.max().is_none(),
                takes_jobs: !pool.is_drained(),
            };
            node.facts
                .extend(pool.scheduled.then(|| "on a schedule".into()));
            node.facts
                .extend(Some(pool.mode()).filter(|mode| mode != "none"));
        } else if let Some(version) = app.controller_version() {
            node.facts.push(format!("ARC controller {version}"));
        } else if let Some((chart, version)) = app.chart() {
            node.facts.push(format!("chart {chart} {version}"));
        }
        node.facts
            .extend((!app.is_automated()).then(|| "manual sync".into()));
        Some(node)
    }
}
