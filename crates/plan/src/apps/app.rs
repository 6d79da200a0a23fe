//! An app on one cluster.

use argosmith_argocd::{Application, Via};
use argosmith_model::apps::{App, SyncPolicy};
use argosmith_model::{Origin, Str, Value};

use super::render::{RENDERS_FACT, Render, is_rendered};
use super::{Draft, Placed, order, source};
use crate::{Content, Patched, Plan};

/// An app on one cluster.
pub struct PlannedApp {
    /// What was declared, and where it runs.
    pub placed: Placed<App>,
    /// Its objects that are written in Rust.
    pub objects: Vec<Value>,
    /// The sources that `generate` renders, as an Application would have them.
    pub rendered: Vec<Value>,
    /// What it comes after: a place in [`super::Lowered::apps`], and the reference that says so.
    pub after: Vec<(usize, Origin)>,
    /// The apps in its `after` that its Argo CD does not deploy.
    pub after_absent: Vec<(Str, Origin)>,
    /// Its place in the deployment's `applications`.
    pub application: usize,
}

pub(super) fn place(plan: &mut Plan) {
    for placed in plan.placed::<App>() {
        let objects = placed
            .workload
            .objects
            .items()
            .iter()
            .map(|object| object.value.value().clone());
        plan.apps.apps.push(PlannedApp {
            objects: objects.collect(),
            placed,
            rendered: Vec::new(),
            after: Vec::new(),
            after_absent: Vec::new(),
            application: 0,
        });
    }
}

pub(super) fn lower(plan: &mut Plan) {
    let mut apps = std::mem::take(&mut plan.apps.apps);
    let waves = order::waves(plan, &mut apps);
    let mut renders = Vec::new();
    for (
        PlannedApp {
            placed,
            objects,
            rendered,
            application,
            ..
        },
        wave,
    ) in apps.iter_mut().zip(waves)
    {
        let sources = sources(plan, placed, objects, &mut renders);
        let one = plan.assemble(placed, sources, wave);
        *rendered = rendered_sources(plan, placed);
        *application = plan.deployment.applications.len();
        plan.deployment.applications.push(one);
    }
    plan.apps.apps = apps;
    plan.fact(RENDERS_FACT, &renders);
}

impl Plan {
    fn assemble(&mut self, placed: &Placed<App>, sources: Vec<Value>, wave: i64) -> Application {
        let Placed {
            workload: app,
            cluster,
            owner,
            ..
        } = placed;
        let mut application = self.unpatched_application(Draft {
            name: placed.app_name.clone(),
            delivery: &placed.delivery,
            sync: &SyncPolicy::default(),
            cluster,
            namespace: app.namespace.value(),
            sources,
            wave: Some(wave),
            via: Via::Root,
            owner,
        });
        application
            .object
            .entry("metadata")
            .set("namespace", &app.app_namespace);
        let patch = self.patch(owner, &app.patch, Patched::App, &["application", "values"]);
        patch.application.apply(&mut application.object);
        application
    }
}

fn sources(
    plan: &mut Plan,
    placed: &Placed<App>,
    objects: &[Value],
    renders: &mut Vec<Render>,
) -> Vec<Value> {
    let Placed {
        workload: app,
        cluster,
        owner,
        name,
        ..
    } = placed;
    let as_written = source::all(app).filter(|source| !is_rendered(app, source));
    let values_path = cluster.values_path(name);
    let mut sources = plan.sources(
        owner,
        app,
        as_written,
        &cluster.instance,
        Some(&values_path),
    );
    let folder = cluster.rendered_path(name);
    let render = plan.render(placed);
    if render.is_some() || !objects.is_empty() {
        sources.insert(0, source::generated(&cluster.instance, &folder));
    }
    renders.extend(render);
    if !objects.is_empty() {
        plan.emit(
            format!("{folder}/objects.yaml"),
            owner,
            Content::Yaml(objects.to_vec()),
        );
    }
    sources
}

fn rendered_sources(plan: &mut Plan, placed: &Placed<App>) -> Vec<Value> {
    let (app, instance) = (&placed.workload, &placed.cluster.instance);
    let rendered = source::all(app).filter(|source| is_rendered(app, source));
    plan.sources(&placed.owner, app, rendered, instance, None)
}
