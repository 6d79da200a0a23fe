//! What Argo CD should delete and will not, because the project no longer permits it.
//!
//! Argo CD drops each live object that the project forbids before it prunes or cascades
//! (`IsLiveResourcePermitted`). It asks the project as it is then, which is the new one.

use std::collections::BTreeSet;

use argosmith_argocd::object::is_cluster_scoped;
use argosmith_argocd::{Cluster, Project};
use argosmith_model::{Value, object};

use super::comparer::Placed;
use super::fate::Versions;

/// The group and kind of what ARC's pool chart makes.
const POOL_KINDS: [(&str, &str); 4] = [
    ("actions.github.com", "AutoscalingRunnerSet"),
    ("rbac.authorization.k8s.io", "Role"),
    ("rbac.authorization.k8s.io", "RoleBinding"),
    ("", "ServiceAccount"),
];

/// How much of an app goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    /// The plain manifests that its new version lacks.
    Manifests,
    /// Those, and what its charts and other tools make.
    Everything,
}

/// The project that judges the deletion, and what it forbids that the old one permitted.
pub(super) fn forbidden(placed: Placed<'_>, extent: Extent) -> (&str, BTreeSet<String>) {
    let (app, Versions { old, new }) = (placed.app, placed.versions);
    let judged = placed.heir().unwrap_or(app);
    let mut lost = BTreeSet::new();
    // A project that the repository did not hold is taken to have permitted everything.
    let before = old.projects.get(app.project());
    let before = before.map_or_else(permissive, |project| project.object.clone());
    let after = new.projects.get(judged.project());
    let Some(after) = after.filter(|after| after.object["spec"] != before["spec"]) else {
        return (judged.project(), lost);
    };
    let (before, after) = (Project::new(&before), Project::new(&after.object));

    let from = complete(old.cluster(app.destination()));
    let to = match new.clusters.find(judged.destination()).is_some() {
        true => complete(new.cluster(judged.destination())),
        false => from.clone(),
    };
    let (namespaces, kinds) = load(placed, extent, before.object(), after.object());
    for namespace in namespaces {
        if before.permits_destination(&from, namespace)
            && !after.permits_destination(&to, namespace)
        {
            lost.insert(match after.mentions(&to) {
                true => format!("namespace {namespace} is no longer permitted"),
                false => format!("cluster {} is no longer permitted", app.cluster),
            });
        }
    }
    for kind in kinds {
        if kind.is_permitted(&before) && !kind.is_permitted(&after) {
            lost.insert(kind.loss());
        }
    }
    let home = app.object["metadata"]["namespace"].text();
    if placed.heir().is_none()
        && !["", &*new.namespace].contains(&home)
        && after.permits_application_in(home) == Some(false)
    {
        lost.insert(format!(
            "Applications in namespace {home} are no longer permitted, so it hangs in deletion"
        ));
    }
    (judged.project(), lost)
}

/// A kind of object that goes, or a pattern of kinds.
struct Kind<'a> {
    group: &'a str,
    kind: &'a str,
    /// The object's name, if it is in no namespace.
    cluster_wide: Option<&'a str>,
    /// If not, the app only may have such an object.
    is_certain: bool,
}

impl Kind<'_> {
    fn is_permitted(&self, project: &Project) -> bool {
        match self.cluster_wide {
            Some(name) => project.permits_cluster_object(self.group, self.kind, name),
            None => project.permits_namespaced_kind(self.group, self.kind),
        }
    }

    fn loss(&self) -> String {
        let scope = if self.cluster_wide.is_some() {
            "cluster-wide"
        } else {
            "namespaced"
        };
        match self.kind {
            kind if self.is_certain => format!("kind {kind} is no longer permitted"),
            "*" => format!("may hold {scope} kinds that are no longer permitted"),
            kind => format!("may hold a {scope} {kind}, which is no longer permitted"),
        }
    }
}

/// The namespaces and kinds of what goes.
fn load<'a>(
    placed: Placed<'a>,
    extent: Extent,
    before: &'a Value,
    after: &'a Value,
) -> (BTreeSet<&'a str>, Vec<Kind<'a>>) {
    let (app, heir) = (placed.app, placed.heir());
    let (mut namespaces, mut kinds) = (BTreeSet::new(), Vec::new());
    for (key, object) in app.objects() {
        let goes = match heir {
            Some(heir) => !heir.objects().contains_key(key) && heir.prunes(object),
            None => app.cascades_to(object),
        };
        if !goes {
            continue;
        }
        let kind = |cluster_wide: bool, is_certain| Kind {
            group: &key.group,
            kind: &key.kind,
            cluster_wide: cluster_wide.then_some(&*key.name),
            is_certain,
        };
        kinds.push(kind(key.namespace.is_empty(), true));
        if !key.namespace.is_empty() {
            namespaces.insert(&*key.namespace);
            // Only its CRD says where such an object lives.
            if is_cluster_scoped(object).is_none() && object["metadata"]["namespace"].is_null() {
                kinds.push(kind(true, false));
            }
        }
    }
    if extent == Extent::Manifests || app.inputs.unseen.is_empty() {
        return (namespaces, kinds);
    }

    let (before, after) = (&before["spec"], &after["spec"]);
    match app.namespace() {
        "" => {
            let patterns = before["destinations"].items().iter();
            let patterns = patterns.map(|destination| destination["namespace"].text());
            namespaces.extend(patterns.filter(|pattern| !pattern.starts_with('!')));
        }
        namespace => _ = namespaces.insert(namespace),
    }
    let namespaced = |(group, kind), is_certain| Kind {
        group,
        kind,
        cluster_wide: None,
        is_certain,
    };
    if app.pool().is_some() {
        kinds.extend(POOL_KINDS.map(|kind| namespaced(kind, true)));
        return (namespaces, kinds);
    }
    // Only a tool knows the kinds of such an app, so any kind that is taken away may be one.
    if before["namespaceResourceWhitelist"].is_null() {
        kinds.push(namespaced(("*", "*"), false));
    }
    for (cluster_wide, list) in [
        (true, &before["clusterResourceWhitelist"]),
        (true, &after["clusterResourceBlacklist"]),
        (false, &before["namespaceResourceWhitelist"]),
        (false, &after["namespaceResourceBlacklist"]),
    ] {
        kinds.extend(list.items().iter().map(|entry| Kind {
            cluster_wide: cluster_wide.then_some(entry["name"].text()),
            ..namespaced((entry["group"].text(), entry["kind"].text()), false)
        }));
    }
    (namespaces, kinds)
}

/// The project `default` as Argo CD creates it.
fn permissive() -> Value {
    object! { "spec": object! {
        "destinations": [object! { "server": "*", "namespace": "*" }],
        "clusterResourceWhitelist": [object! { "group": "*", "kind": "*" }],
    } }
}

/// A registered cluster has a name and a server, which `*` matches, even if neither is known here.
fn complete(mut cluster: Cluster) -> Cluster {
    for part in [&mut cluster.name, &mut cluster.server] {
        if part.is_empty() {
            *part = "unknown.invalid".into();
        }
    }
    cluster
}
