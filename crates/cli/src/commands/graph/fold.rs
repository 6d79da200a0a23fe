//! Folding long runs of siblings into one node, until a graph can be taken in.

use std::collections::BTreeMap;

use super::{Kind, Node};

/// How many siblings of a kind stay apart.
#[derive(Clone, Copy)]
struct Limits {
    pools: usize,
    /// Apps and sets. At zero, a cluster is drawn without its contents.
    apps: usize,
    /// Clusters and roots.
    clusters: usize,
}

/// The least folded form that has at most `most` nodes, or else the most folded.
pub(super) fn fold(roots: &[Node], most: usize) -> Vec<Node> {
    const ALL: usize = usize::MAX;
    // Pools go first, since a fleet's pools differ least.
    let open = [(ALL, ALL), (12, 40), (4, 20), (1, 12), (1, 6), (1, 4)];
    let open = open.map(|(pools, apps)| Limits {
        pools,
        apps,
        clusters: ALL,
    });
    let closed = [ALL, most - 2, most / 2, 5].map(|clusters| Limits {
        pools: 0,
        apps: 0,
        clusters,
    });
    let has_several = roots.iter().map(|root| root.children.len()).sum::<usize>() > 1;

    let mut folded = Vec::new();
    for limits in open
        .into_iter()
        .chain(closed.into_iter().filter(|_| has_several))
    {
        folded = siblings(roots, limits);
        if size(&folded) <= most {
            break;
        }
    }
    folded
}

fn size(nodes: &[Node]) -> usize {
    nodes.iter().map(|node| 1 + size(&node.children)).sum()
}

fn siblings(nodes: &[Node], limits: Limits) -> Vec<Node> {
    let mut by_kind: BTreeMap<Kind, Vec<&Node>> = BTreeMap::new();
    nodes
        .iter()
        .for_each(|node| by_kind.entry(node.kind).or_default().push(node));
    let mut shown = Vec::new();
    for (kind, nodes) in by_kind {
        let (limit, noun) = match kind {
            Kind::Pool => (limits.pools, "pools"),
            Kind::App => (limits.apps, "apps"),
            Kind::Set => (limits.apps, "sets"),
            Kind::Cluster => (limits.clusters, "clusters"),
            Kind::Root => (limits.clusters, "Argo CD instances"),
        };
        let closed = kind == Kind::Cluster && limits.apps == 0;
        let (apart, rest) = nodes.split_at(if nodes.len() > limit {
            limit - 1
        } else {
            nodes.len()
        });
        shown.extend(apart.iter().map(|node| Node {
            name: node.name.clone(),
            facts: node.facts.clone(),
            children: if closed {
                Vec::new()
            } else {
                siblings(&node.children, limits)
            },
            ..**node
        }));
        if let Some(first) = rest.first() {
            let more = if apart.is_empty() { "" } else { "more " };
            shown.push(Node {
                wave: first
                    .wave
                    .filter(|_| rest.iter().all(|node| node.wave == first.wave)),
                capacity: rest.iter().map(|node| node.capacity).sum(),
                folded: true,
                ..Node::new(kind, &format!("{} {more}{noun}", rest.len()), Vec::new())
            });
        }
    }
    shown.sort_by_key(|node| (node.wave.is_none(), node.wave));
    shown
}
