//! An ApplicationSet, and what can be told of one whose Applications cannot be worked out.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use argosmith_argocd::{
    Around, Checkout, Clusters, File, KnownCluster, ProblemKind, Set, Via, expand,
};
use argosmith_model::credential::redacted;
use argosmith_model::{Value, object};
use serde::Serialize;

use super::app::{App, Inputs};
use super::instance::InstanceState;

/// An ApplicationSet.
pub struct SetState {
    /// The whole object.
    pub object: Value,
    /// What syncs it.
    pub via: Via,
    /// The parameters of each cluster, folder and file that its generators select.
    pub selected: BTreeMap<(&'static str, String), String>,
    /// Present if its Applications cannot all be worked out offline.
    pub unseen: Option<Unseen>,
}

/// What is known in place of a set's Applications.
pub struct Unseen {
    /// Why they cannot be worked out.
    pub cause: String,
    /// The files that they are likely to render.
    pub(crate) files: Vec<Arc<File>>,
    /// The template, once for each cluster that it may deploy to.
    pub stand_ins: Vec<App>,
}

impl SetState {
    pub(super) fn new(
        set: &Set,
        around: &Around,
        clusters: &Clusters,
        checkout: &Checkout,
    ) -> Self {
        let mut state = SetState {
            object: set.object.clone(),
            via: set.via.clone(),
            selected: BTreeMap::new(),
            unseen: None,
        };
        state.select(&set.object["spec"]["generators"], around);
        state.unseen = set.unseen().map(|problem| Unseen {
            cause: match problem.kind {
                // These messages quote templates and parameters.
                ProblemKind::Generator => "a generator fails".into(),
                ProblemKind::Template => "its template fails".into(),
                _ => redacted(&problem.message).into(),
            },
            files: state.files(set, checkout),
            stand_ins: stand_ins(set, clusters),
        });
        state
    }

    /// Its template.
    pub fn template(&self) -> &Value {
        &self.object["spec"]["template"]
    }

    /// Runs each cluster and Git generator alone, so that no other can keep it from answering.
    fn select(&mut self, generators: &Value, around: &Around) {
        for entry in generators.items() {
            self.select(&entry["matrix"]["generators"], around);
            self.select(&entry["merge"]["generators"], around);
            let (clusters, git) = (&entry["clusters"], &entry["git"]);
            if !clusters.is_null() {
                let selector = Some(&clusters["selector"]).filter(|one| !is_templated(one));
                let generator = object! { "clusters": object! { "selector": selector } };
                self.probe("cluster", "{{ .name }}", generator, around);
            }
            for (key, kind, name) in [
                ("directories", "folder", "{{ .path.path }}"),
                ("files", "file", "{{ .path.path }}/{{ .path.filename }}"),
            ] {
                if !git[key].is_null() {
                    let mut body = Value::map(["repoURL", "revision"].map(|key| (key, &git[key])));
                    body.set(key, git[key].map_text(&widened));
                    self.probe(kind, name, object! { "git": body }, around);
                }
            }
        }
    }

    fn probe(&mut self, kind: &'static str, name: &str, generator: Value, around: &Around) {
        let metadata = object! { "name": name, "annotations": object! { "all": "{{ toJson . }}" } };
        let spec = object! {
            "goTemplate": true,
            "generators": [generator],
            "template": object! { "metadata": metadata },
        };
        for found in expand(&object! { "spec": spec }, around).applications {
            let metadata = &found["metadata"];
            let key = (kind, metadata["name"].text().into());
            *self.selected.entry(key).or_default() += metadata["annotations"]["all"].text();
        }
    }

    fn files(&self, set: &Set, checkout: &Checkout) -> Vec<Arc<File>> {
        let inputs = Inputs::of(&set.template);
        let mut files = [inputs.manifests, inputs.values, inputs.opaque].concat();
        for (_, folder) in self.selected.keys().filter(|(kind, _)| *kind == "folder") {
            files.extend(checkout.files(folder).unwrap_or_default());
        }
        files
    }
}

fn stand_ins(set: &Set, clusters: &Clusters) -> Vec<App> {
    let destination = set.template.destination();
    let is_open = is_templated(&destination["name"]) || is_templated(&destination["server"]);
    let namespace = Some(&destination["namespace"]).filter(|one| !is_templated(one));
    let stand_in = |cluster: &KnownCluster| {
        let mut application = set.template.clone();
        let destination = object! { "name": &cluster.argocd.name, "namespace": namespace };
        application
            .object
            .entry("spec")
            .set("destination", destination);
        application.cluster = cluster.name.clone();
        let mut app = App::new(application);
        app.name = app.via.to_string();
        app
    };
    match is_open {
        true => clusters.all().iter().map(stand_in).collect(),
        false => Vec::from_iter(clusters.find(destination).map(stand_in)),
    }
}

fn is_templated(value: &Value) -> bool {
    value.to_string().contains("{{")
}

/// A Git pattern with `*` for each part that another generator fills in.
fn widened(pattern: &str) -> Option<String> {
    let (start, rest) = pattern.split_once("{{")?;
    let (_, rest) = rest.split_once("}}")?;
    let rest = widened(rest).unwrap_or_else(|| rest.into());
    Some(format!("{start}*{rest}"))
}

/// A set whose Applications a plan or a graph cannot show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct UnseenSet {
    /// Its name.
    pub name: String,
    /// The cluster whose Argo CD has it.
    pub cluster: String,
    /// Why its Applications cannot be worked out.
    pub cause: String,
}

impl UnseenSet {
    /// The sentence that tells of it.
    pub fn note(&self) -> String {
        format!("cannot see the Applications of {self}")
    }
}

impl fmt::Display for UnseenSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "set {} on {}: {}", self.name, self.cluster, self.cause)
    }
}

/// Each such set of these instances.
pub fn unseen_sets(instances: &BTreeMap<String, InstanceState>) -> Vec<UnseenSet> {
    let mut found = Vec::new();
    for instance in instances.values() {
        found.extend(instance.sets.iter().filter_map(|(name, set)| {
            Some(UnseenSet {
                name: name.clone(),
                cluster: instance.name.clone(),
                cause: set.unseen.as_ref()?.cause.clone(),
            })
        }));
    }
    found
}
