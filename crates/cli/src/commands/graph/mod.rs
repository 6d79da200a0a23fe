//! `graph`: the fleet from each root down to its pools, by cluster and in the order of syncing.

mod build;
mod fold;
mod mermaid;
mod tree;

use std::fmt;

use anyhow::{Result, anyhow};
use argosmith_tree::{Snapshot, state};

use crate::project::Project;
use crate::style::{count, note};
use crate::{Outcome, manifests};

/// How a graph is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A tree for the terminal
    #[default]
    Tree,
    /// A Mermaid flowchart, which GitHub shows in a `mermaid` code block
    Mermaid,
}

/// What to draw, and how.
#[derive(Debug, Default, clap::Args)]
pub struct Options {
    /// How to draw it
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Only what runs on this cluster
    #[arg(long, value_name = "NAME")]
    pub cluster: Option<String>,
    /// Only this app, pool or set, and the way to it
    #[arg(long, value_name = "NAME")]
    pub app: Option<String>,
    /// Fold nothing, however large the fleet is
    #[arg(long)]
    pub all: bool,
}

pub(super) fn run(options: &Options) -> Result<Outcome> {
    let project = Project::find()?;
    let snapshot = manifests::snapshot(&mut project.evaluate()?)?;
    anstream::print!("{}", draw(&snapshot, options)?);
    Ok(Outcome::Clean)
}

/// Draws what a snapshot deploys.
pub fn draw(snapshot: &Snapshot, options: &Options) -> Result<String> {
    let instances = state::instances(snapshot);
    let mut unseen = state::unseen_sets(&instances);
    let mut roots = build::roots(&instances, options).map_err(|error| match unseen.first() {
        Some(set) => anyhow!("{error}\n{}", note(&set.note()).trim_end()),
        None => error,
    })?;
    // Such a set may deploy to any cluster, so only `--app` makes it beside the point.
    unseen.retain(|set| options.app.as_ref().is_none_or(|app| *app == set.name));
    // About two screens of a terminal, and what GitHub's column still shows legibly.
    let most_nodes = match options.format {
        Format::Tree => 120,
        Format::Mermaid => 48,
    };
    if !options.all {
        roots = fold::fold(&roots, most_nodes);
    }
    Ok(match options.format {
        Format::Tree => tree::draw(&roots, &unseen),
        Format::Mermaid => mermaid::draw(&roots, &unseen),
    })
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Root,
    Cluster,
    App,
    Set,
    Pool,
}

#[derive(Clone)]
struct Node {
    kind: Kind,
    name: String,
    /// What to say about it, a few words each.
    facts: Vec<String>,
    /// Its sync wave, where a parent Application syncs it.
    wave: Option<i64>,
    /// Of all the pools at or below it.
    capacity: Capacity,
    /// Whether it stands for several.
    folded: bool,
    children: Vec<Node>,
}

impl Node {
    fn new(kind: Kind, name: &str, children: Vec<Node>) -> Node {
        Node {
            kind,
            name: name.into(),
            facts: Vec::new(),
            wave: None,
            capacity: children.iter().map(|child| child.capacity).sum(),
            folded: false,
            children,
        }
    }

    /// Its facts and its capacity.
    fn caption(&self) -> Vec<String> {
        let pools = (self.kind != Kind::Pool).then(|| count(self.capacity.pools, "pool") + ", ");
        let capacity = format!("{}{}", pools.unwrap_or_default(), self.capacity);
        let capacity = (self.capacity.pools > 0).then_some(capacity);
        capacity.into_iter().chain(self.facts.clone()).collect()
    }
}

#[derive(Clone, Copy, Default)]
struct Capacity {
    pools: usize,
    min: i64,
    max: i64,
    unbounded: bool,
    takes_jobs: bool,
}

impl std::iter::Sum for Capacity {
    fn sum<I: Iterator<Item = Capacity>>(parts: I) -> Capacity {
        parts.fold(Capacity::default(), |a, b| Capacity {
            pools: a.pools + b.pools,
            min: a.min.saturating_add(b.min),
            max: a.max.saturating_add(b.max),
            unbounded: a.unbounded || b.unbounded,
            takes_jobs: a.takes_jobs || b.takes_jobs,
        })
    }
}

impl fmt::Display for Capacity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.max {
            _ if self.unbounded => write!(f, "{} or more runners", self.min),
            _ if !self.takes_jobs => f.write_str("drained"),
            max => write!(f, "{} to {max} runners", self.min),
        }
    }
}
