//! An ApplicationSet, and what can be told of one whose Applications cannot be worked out.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use argosmith_argocd::{IN_CLUSTER_NAME, IN_CLUSTER_SERVER, ProblemKind, expand};
use argosmith_model::{RepoPath, Value, object};
use serde::Serialize;

use super::app::{App, Owner};
use super::instance::Instance;
use super::sources::Generated;
use crate::review::harmless::without_credentials;
use crate::review::snapshot::Document;
use crate::review::text::{printable, wrapped};

/// An ApplicationSet.
pub struct Set {
    pub object: Value,
    pub owner: Owner,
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
    pub(in crate::review) files: Vec<Rc<Document>>,
    /// The template, once for each cluster that it may deploy to.
    pub stand_ins: Vec<App>,
}

impl Set {
    /// The set, and those of its Applications that can be worked out.
    pub(super) fn read(
        instance: &str,
        name: &str,
        (object, owner): (Value, Owner),
        around: &Generated,
    ) -> (Set, Vec<Value>) {
        let expansion = expand(&object, around);
        let mut set = Set {
            object,
            owner,
            selected: BTreeMap::new(),
            unseen: None,
        };
        set.select(&set.object["spec"]["generators"].clone(), around);
        set.unseen = expansion.incomplete().map(|problem| Unseen {
            cause: match problem.kind {
                // These messages quote templates and parameters.
                ProblemKind::Generator => "a generator fails".into(),
                ProblemKind::Template => "its template fails".into(),
                _ => without_credentials(&problem.message).into(),
            },
            files: set.files(around),
            stand_ins: set.stand_ins(instance, name, around),
        });
        (set, expansion.applications)
    }

    pub fn template(&self) -> &Value {
        &self.object["spec"]["template"]
    }

    /// Runs each cluster and Git generator alone, so that no other can keep it from answering.
    fn select(&mut self, generators: &Value, around: &Generated) {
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

    fn probe(&mut self, kind: &'static str, name: &str, generator: Value, around: &Generated) {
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

    fn files(&self, around: &Generated) -> Vec<Rc<Document>> {
        let (inputs, checkout) = (around.home.inputs(self.template()), &around.home.checkout);
        let mut files = [inputs.manifests, inputs.values, inputs.opaque].concat();
        for (_, folder) in self.selected.keys().filter(|(kind, _)| *kind == "folder") {
            let file = |name: &String| checkout.file(&RepoPath::join([&**folder, name]));
            files.extend(checkout.below(folder).iter().filter_map(file));
        }
        files
    }

    fn stand_ins(&self, instance: &str, name: &str, around: &Generated) -> Vec<App> {
        let destination = &self.template()["spec"]["destination"];
        let is_open = is_templated(&destination["name"]) || is_templated(&destination["server"]);
        let namespace = Some(&destination["namespace"]).filter(|one| !is_templated(one));
        let remote = around
            .clusters
            .iter()
            .filter(|one| one.server != IN_CLUSTER_SERVER);
        let local = around
            .clusters
            .iter()
            .find(|one| one.server == IN_CLUSTER_SERVER);
        let local = (
            instance,
            local.map_or(IN_CLUSTER_NAME, |one| &*one.name),
            IN_CLUSTER_SERVER,
        );
        let inputs = around.home.inputs(self.template());
        let stand_in = |(cluster, alias, _): (&str, &str, &str)| {
            let mut object = self.template().clone();
            let destination = object! { "name": alias, "namespace": namespace };
            object.entry("spec").set("destination", destination);
            let (title, owner) = (format!("set {name}"), Owner::Set(name.into()));
            let mut app = App::new(title, object, owner, inputs.clone());
            app.cluster = cluster.into();
            app
        };
        remote
            .map(|one| (&*one.name, &*one.name, &*one.server))
            .chain([local])
            .filter(|(_, alias, server)| {
                is_open || destination["name"] == *alias || destination["server"] == *server
            })
            .map(stand_in)
            .collect()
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
    /// The line that tells of it in a terminal.
    pub fn note(&self) -> String {
        wrapped(
            "note: ",
            &printable(&format!("cannot see the Applications of {self}")),
        )
    }
}

impl fmt::Display for UnseenSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "set {} on {}: {}", self.name, self.cluster, self.cause)
    }
}

/// Each such set of these instances.
pub fn unseen_sets(instances: &BTreeMap<String, Instance>) -> Vec<UnseenSet> {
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
