//! Compares two snapshots, with the objects that Helm and Kustomize make of each.
//!
//! It starts from the apps whose inputs differ, and renders another only if its files suggest that
//! it bears on them: see [`Lead`].

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use argosmith_argocd::{Application, Job, Renderer, Rendering, Source, Via};
use argosmith_plan::handover::without_secrets;
use argosmith_tree::Snapshot;
use argosmith_tree::compare::{
    Comparison, Lead, Rendered, Subject, Unrendered, compare_rendered, leads,
};
use argosmith_tree::state::{App, InstanceState, rendered_instances};

use super::clusters::{Apis, Clusters};
use crate::repository::render::{
    Capabilities, Context, Examination, Failure, ToolRenderer, in_parallel,
};

const CRD: &str = "CustomResourceDefinition";

/// An Application: the name of its Argo CD, and its own.
pub type Id = (String, String);
/// The old and the new version of each Application.
type Pairs<'a> = BTreeMap<Id, [Option<&'a App>; 2]>;

/// Says what merging `after` over `before` would do to each object. An app that cannot be rendered
/// is compared by its files, and is among the result's `unrendered`.
pub fn compare(
    before: &Snapshot,
    after: &Snapshot,
    clusters: &Clusters,
    context: &Context,
) -> Result<Comparison> {
    compare_through(BTreeSet::new(), before, after, clusters, context)
}

/// The same, with `parents` rendered even if they do not change: the Applications that they make may.
pub fn compare_through(
    parents: BTreeSet<Id>,
    before: &Snapshot,
    after: &Snapshot,
    clusters: &Clusters,
    context: &Context,
) -> Result<Comparison> {
    let declared = |application: &Application| clusters.declared(application);
    let side = |snapshot| Side::new(snapshot, context, &declared);
    let mut run = Run {
        sides: [side(before)?, side(after)?],
        clusters,
        wanted: parents,
        given_up: BTreeSet::new(),
        followed: BTreeSet::new(),
        unrendered: Vec::new(),
    };
    while run.round() {}
    let rendered = Rendered {
        before: &run.sides[0],
        after: &run.sides[1],
        existing: &|app| clusters.existing(app).to_vec(),
    };
    let mut comparison = compare_rendered(before, after, rendered);
    comparison.unrendered = run.unrendered;
    Ok(comparison)
}

/// One version, and what has been rendered of it.
struct Side<'a> {
    snapshot: &'a Snapshot,
    tools: ToolRenderer<'a>,
    /// By Application and the place of the source, each with the APIs that it was told of.
    done: HashMap<(Id, usize), (Examination, Apis)>,
    /// By cluster. They only grow, so that the rounds end.
    apis: BTreeMap<String, Apis>,
}

impl Renderer for Side<'_> {
    fn render(&self, jobs: &[Job<'_>]) -> Vec<Option<Rendering>> {
        let known = |job: &Job<'_>| {
            let mut sources = job.application.sources.iter();
            let at = sources.position(|it| std::ptr::eq(it, job.source))?;
            let (examination, _) = self.done.get(&(id(job.application), at))?;
            Some(Rendering::Whole(
                examination.objects.as_deref().ok()?.into(),
            ))
        };
        jobs.iter().map(known).collect()
    }
}

impl<'a> Side<'a> {
    fn new(
        snapshot: &'a Snapshot,
        context: &'a Context,
        declared: &'a (dyn Fn(&Application) -> Capabilities + Sync),
    ) -> Result<Self> {
        Ok(Side {
            snapshot,
            tools: ToolRenderer::new(context, &snapshot.checkout, declared)?,
            done: HashMap::new(),
            apis: BTreeMap::new(),
        })
    }
}

struct Run<'a> {
    sides: [Side<'a>; 2],
    clusters: &'a Clusters,
    /// The apps whose objects are needed.
    wanted: BTreeSet<Id>,
    /// Those that cannot be had in both versions, and so are taken from neither.
    given_up: BTreeSet<Id>,
    /// Each with its cluster.
    followed: BTreeSet<(String, Lead)>,
    unrendered: Vec<Unrendered>,
}

impl Run<'_> {
    /// Renders what has turned out to be needed, and says whether there was any.
    fn round(&mut self) -> bool {
        let states =
            (self.sides.each_ref()).map(|side| rendered_instances(side.snapshot, Some(side)));
        let pairs = pairs(&states);
        for (id, pair) in &pairs {
            if !matches!(pair, [Some(old), Some(new)] if old.has_inputs_of(new)) {
                self.wanted.insert(id.clone());
            }
        }
        self.learn_apis(&pairs);
        // A lead may come from any object, so none is followed while some are missing.
        self.render(&pairs) || self.follow_leads(&pairs) && self.render(&pairs)
    }

    fn learn_apis(&mut self, pairs: &Pairs<'_>) {
        let all = || pairs.values().flatten().flatten();
        let changed = self
            .wanted
            .iter()
            .filter_map(|id| pairs.get(id))
            .flatten()
            .flatten();
        let changed = BTreeSet::from_iter(changed.map(|app| &app.cluster));
        // A cluster with nothing to render is spared the reading of its CRDs.
        let rendering = all().filter(|app| app.sources.iter().any(is_for_tool));
        let clusters = BTreeSet::from_iter(
            rendering
                .map(|app| &app.cluster)
                .filter(|it| changed.contains(it)),
        );
        for (at, side) in self.sides.iter_mut().enumerate() {
            for cluster in &clusters {
                side.apis.entry((*cluster).clone()).or_default();
            }
            for app in pairs.values().filter_map(|pair| pair[at]) {
                if let Some(apis) = side.apis.get_mut(&app.cluster) {
                    apis.learn(
                        app.objects_mentioning(CRD)
                            .chain(app.objects_mentioning("APIService")),
                    );
                }
            }
        }
    }

    /// Renders the sources of the wanted apps that are missing or outdated, if there are any.
    fn render(&mut self, pairs: &Pairs<'_>) -> bool {
        let mut has_rendered = false;
        // The new version finds in the cache what it shares with the old.
        for at in 0..2 {
            let side = &self.sides[at];
            let mut tasks = Vec::new();
            for id in self.wanted.difference(&self.given_up) {
                let pair = pairs.get(id).filter(|pair| are_comparable(pair));
                let Some(app) = pair.and_then(|pair| pair[at]) else {
                    continue;
                };
                for (index, source) in app
                    .sources
                    .iter()
                    .enumerate()
                    .filter(|(_, it)| is_for_tool(it))
                {
                    let (key, apis) = ((id.clone(), index), &side.apis[&app.cluster]);
                    let is_outdated = |(made, told): &(Examination, Apis)| {
                        self.clusters.is_outdated(app, made, told, apis)
                    };
                    if side.done.get(&key).is_none_or(is_outdated) {
                        let application: &Application = app;
                        tasks.push((
                            key,
                            Job {
                                application,
                                source,
                            },
                            apis.clone(),
                        ));
                    }
                }
            }
            let (tools, clusters) = (&side.tools, self.clusters);
            let results = in_parallel(
                &tasks,
                |(_, job, _)| job.application.qualified_name(),
                |(_, job, apis)| {
                    tools.examine_steadily(job, &clusters.served(job.application, apis))
                },
            );
            has_rendered |= !tasks.is_empty();
            for ((key, job, apis), examination) in tasks.into_iter().zip(results) {
                match (&examination.objects, pairs[&key.0][at]) {
                    (Err(failure), Some(app)) => self.give_up(app, job.source, failure, at == 0),
                    _ if self.given_up.contains(&key.0) => {}
                    _ => drop(self.sides[at].done.insert(key, (examination, apis))),
                }
            }
        }
        has_rendered
    }

    fn give_up(&mut self, app: &App, source: &Source, failure: &Failure, is_base: bool) {
        let own = id(app);
        for side in &mut self.sides {
            side.done.retain(|(id, _), _| *id != own);
        }
        self.given_up.insert(own);
        // What only Argo CD can render is marked as not rendered, like the work of a plugin.
        if !matches!(failure, Failure::Beyond(_)) {
            self.unrendered.push(Unrendered {
                subject: Subject::of(app),
                is_base,
                cause: without_secrets(source, &failure.to_string()),
            });
        }
    }

    /// The leads that are new, by cluster.
    fn new_leads(&mut self, pairs: &Pairs<'_>) -> BTreeMap<String, Vec<Lead>> {
        let mut found = Vec::new();
        for [old, new] in self.wanted.iter().filter_map(|id| pairs.get(id)) {
            if let Some(old) = old {
                found.extend(
                    leads(old, *new)
                        .into_iter()
                        .map(|it| (old.cluster.clone(), it)),
                );
            }
        }
        // A chart that looks for an API needs whichever brings it.
        for (at, side) in self.sides.iter().enumerate() {
            for ((id, _), (examination, _)) in &side.done {
                let Some(app) = pairs.get(id).and_then(|pair| pair[at]) else {
                    continue;
                };
                for group in examination.wanted_groups() {
                    let makers =
                        [CRD, "kind: APIService"].map(|kind| Lead::anywhere([group, kind]));
                    found.extend(makers.map(|it| (app.cluster.clone(), it)));
                }
            }
        }
        // And it changes when that API comes or goes.
        for (cluster, before) in &self.sides[0].apis {
            let groups = before.differing_groups(&self.sides[1].apis[cluster]);
            found.extend(
                groups.map(|group| (cluster.clone(), Lead::anywhere([group, ".APIVersions"]))),
            );
        }
        let mut new = BTreeMap::<_, Vec<_>>::new();
        for (cluster, lead) in found
            .into_iter()
            .filter(|it| self.followed.insert(it.clone()))
        {
            new.entry(cluster).or_default().push(lead);
        }
        new
    }

    /// Adds the apps that the new leads point to, and says whether there were any.
    fn follow_leads(&mut self, pairs: &Pairs<'_>) -> bool {
        let (leads, mut searches) = (self.new_leads(pairs), Vec::new());
        let others = pairs
            .iter()
            .filter(|(id, _)| !self.wanted.contains(id) && !self.given_up.contains(id));
        for (id, app) in others.filter_map(|(id, pair)| Some((id, pair[1]?))) {
            // What ARC's charts make of a pool is known from its values.
            let is_open =
                |it: &&Source| it.needs_rendering() && !it.is_contained() && app.pool().is_none();
            for source in app.sources.iter().filter(is_open) {
                let is_near = |lead: &&Lead| {
                    let namespace = lead.namespace.as_str();
                    namespace.is_empty()
                        || namespace == app.namespace()
                        || app.values().to_string().contains(&format!("{namespace:?}"))
                };
                let near = leads
                    .get(&app.cluster)
                    .into_iter()
                    .flatten()
                    .filter(is_near);
                let words = Vec::from_iter(near.map(|lead| &lead.words[..]));
                searches.extend((!words.is_empty()).then_some((id, source, words)));
            }
        }
        let tools = &self.sides[1].tools;
        let answers = in_parallel(
            &searches,
            |(id, ..)| id.1.clone(),
            |(_, source, words)| tools.mentions(source, words),
        );
        let count = self.wanted.len();
        for ((id, source, _), answer) in searches.into_iter().zip(answers) {
            match (answer, pairs[id][1]) {
                (Ok(true), _) => drop(self.wanted.insert(id.clone())),
                (Err(failure), Some(app)) => self.give_up(app, source, &failure, false),
                _ => {}
            }
        }
        self.wanted.len() > count
    }
}

/// What tells it from the others of every Argo CD.
pub fn id(application: &Application) -> Id {
    (
        application.instance.name.to_string(),
        application.qualified_name(),
    )
}

fn pairs(states: &[BTreeMap<String, InstanceState>; 2]) -> Pairs<'_> {
    let mut pairs = Pairs::new();
    for (at, instances) in states.iter().enumerate() {
        let apps = instances.values().flat_map(|it| it.apps.values());
        for app in apps.filter(|app| app.via != Via::Bootstrap) {
            pairs.entry(id(app)).or_default()[at] = Some(app);
        }
    }
    pairs
}

/// Whether Helm or Kustomize makes its objects, or has made them.
fn is_for_tool(source: &Source) -> bool {
    source.rendering.is_some() || source.needs_rendering()
}

/// An object that goes from a chart to a plugin would seem to be deleted.
fn are_comparable(pair: &[Option<&App>; 2]) -> bool {
    let beyond = |app: &App| {
        app.sources
            .iter()
            .filter(|it| it.unseen().is_some() && !is_for_tool(it))
            .count()
    };
    !matches!(pair, [Some(old), Some(new)] if beyond(old) != beyond(new))
}
