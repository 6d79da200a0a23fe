//! A deployment as plain data, for the command line.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use argosmith_argocd::{
    Application, Deployment, Instance, Platform, Problem, ProblemKind, Reader, Rendering, Set,
    Source, Via,
};
use argosmith_model::{Origin, Str, Value, apps};
use serde::{Deserialize, Serialize};

use crate::Plan;
use crate::apps::{PlannedApp, sources_of};

/// What the command line needs to render a deployment and to validate its objects.
#[derive(Serialize, Deserialize)]
pub struct Inventory {
    /// In the deployment's order.
    pub applications: Vec<Listed>,
    /// The template of each set whose Applications are not known, with the set's name and why.
    pub unseen_sets: Vec<(Listed, Str, String)>,
    /// The data of each argocd-cm that the fleet writes.
    pub settings: BTreeMap<Str, Value>,
    /// The namespace, repository and revision of each Argo CD.
    instances: BTreeMap<Str, (Str, Value, Value)>,
    platforms: BTreeMap<Str, Platform>,
}

/// One Application.
#[derive(Serialize, Deserialize)]
pub struct Listed {
    instance: Str,
    cluster: Str,
    object: Value,
    /// Each source, with its plain objects and whether it has no others.
    sources: Vec<(Value, Vec<Value>, bool)>,
    /// The sources that `generate` renders into the first one's folder.
    pub committed: Vec<Value>,
    /// That folder, under `manifests/`.
    pub folder: String,
    /// The paths of values that are not to be reported as unknown.
    pub extra_keys: Vec<String>,
}

impl Listed {
    fn of(application: &Application, app: Option<&PlannedApp>) -> Listed {
        let source = |source: &Source| {
            let objects = source.objects().cloned().collect();
            (source.spec.clone(), objects, source.unseen().is_none())
        };
        let mut listed = Listed {
            instance: application.instance.name.clone(),
            cluster: application.cluster.clone(),
            object: application.object.clone(),
            sources: application.sources.iter().map(source).collect(),
            committed: Vec::new(),
            folder: String::new(),
            extra_keys: Vec::new(),
        };
        if let Some(PlannedApp {
            placed, rendered, ..
        }) = app
        {
            listed.committed = rendered.clone();
            listed.folder = placed.cluster.rendered_path(&placed.name);
            for source in sources_of(&placed.workload) {
                if let apps::Source::Helm(chart) = source {
                    let keys = chart.extra_keys.items().iter();
                    listed
                        .extra_keys
                        .extend(keys.map(|key| key.value.to_string()));
                }
            }
        }
        listed
    }

    /// Its Application, unread, with the sources that `generate` renders after its own.
    pub fn as_written(&self, application: &Application) -> Application {
        with_sources(application, &self.committed)
    }
}

fn with_sources(application: &Application, more: &[Value]) -> Application {
    let mut all = application.clone();
    if !more.is_empty() {
        let sources = [application.written_sources(), more].concat();
        all.object.entry("spec").set("sources", sources);
    }
    all
}

impl Inventory {
    /// The JSON of that of `plan`.
    pub fn encode(plan: &Plan) -> serde_json::Result<Vec<u8>> {
        let deployment = &plan.deployment;
        let apps: HashMap<_, _> = plan
            .apps
            .apps
            .iter()
            .map(|it| (it.application, it))
            .collect();
        let templates = deployment.sets.iter().map(|set| &set.template);
        let instance = |Application { instance: it, .. }: &Application| {
            let place = (it.namespace.clone(), it.repo.clone(), it.revision.clone());
            (it.name.clone(), place)
        };
        let unseen = |set: &Set| {
            let (name, why) = (set.object["metadata"]["name"].text(), set.unseen()?);
            Some((
                Listed::of(&set.template, None),
                name.into(),
                why.message.clone(),
            ))
        };
        serde_json::to_vec(&Inventory {
            applications: (deployment.applications.iter().enumerate())
                .map(|(at, one)| Listed::of(one, apps.get(&at).copied()))
                .collect(),
            unseen_sets: deployment.sets.iter().filter_map(unseen).collect(),
            settings: (deployment.settings.iter())
                .map(|(name, it)| (name.clone(), it.settings.clone()))
                .collect(),
            instances: deployment
                .applications
                .iter()
                .chain(templates)
                .map(instance)
                .collect(),
            platforms: deployment.platforms.clone(),
        })
    }

    /// Reads that.
    pub fn decode(json: &[u8]) -> serde_json::Result<Inventory> {
        serde_json::from_slice(json)
    }

    /// The deployment, as far as its objects go. A root has no sources in it.
    pub fn deployment(&self) -> Deployment {
        let instance = |(name, (namespace, repo, revision)): (&Str, &(Str, Value, Value))| {
            let instance = Instance {
                name: name.clone(),
                namespace: namespace.clone(),
                repo: repo.clone(),
                revision: revision.clone(),
                ..Instance::default()
            };
            (name.clone(), Arc::new(instance))
        };
        let instances: HashMap<_, _> = self.instances.iter().map(instance).collect();
        let source = |(spec, objects, is_whole): &(Value, Vec<Value>, bool)| {
            let mut source = Source::default();
            source.spec = spec.clone();
            source.rendering = Some(match is_whole {
                true => Rendering::Whole(objects.as_slice().into()),
                false => Rendering::Partial(objects.as_slice().into()),
            });
            source
        };
        let application = |it: &Listed| Application {
            cluster: it.cluster.clone(),
            sources: it.sources.iter().map(source).collect(),
            ..Application::new(
                instances[&it.instance].clone(),
                it.object.clone(),
                Via::Root,
            )
        };
        let set = |(template, _, why): &(Listed, Str, String)| Set {
            object: Value::NULL,
            via: Via::Root,
            template: application(template),
            problems: vec![Problem {
                kind: ProblemKind::Unknowable,
                origin: Origin::NONE,
                message: why.clone(),
                help: String::new(),
            }],
        };
        Deployment {
            applications: self.applications.iter().map(application).collect(),
            sets: self.unseen_sets.iter().map(set).collect(),
            platforms: self.platforms.clone(),
            ..Deployment::default()
        }
    }
}

impl Plan {
    /// Each Application that `generate` renders for, by its place, as [`Listed::as_written`] has it.
    pub fn read_as_written(&self) -> BTreeMap<usize, Application> {
        let rendered = self.apps.apps.iter().filter(|app| !app.rendered.is_empty());
        let written = |app: &PlannedApp| {
            let application = &self.deployment.applications[app.application];
            (app.application, with_sources(application, &app.rendered))
        };
        let mut all: BTreeMap<_, _> = rendered.map(written).collect();
        Reader::new(&self.checkouts, None).read_sources(all.values_mut());
        all
    }
}
