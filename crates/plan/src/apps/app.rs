//! An app on one cluster.

use argosmith_argocd::{Application, Via};
use argosmith_model::apps::{App, Source, SyncPolicy};
use argosmith_model::review::Policy;
use argosmith_model::{AnyField, Kind, Origin, Value};

use super::render::{RENDERS_FACT, Render, is_rendered};
use super::{Draft, Placed, order, source};
use crate::{Content, Plan};

/// An app on one cluster.
pub struct PlannedApp {
    /// What was declared, and where it runs.
    pub placed: Placed<App>,
    /// Its objects that are written in Rust.
    pub objects: Vec<Value>,
    /// The sources that `generate` renders, as an Application would have them. Only for policies.
    pub rendered: Vec<Value>,
    /// What it comes after: a place in [`super::Lowered::apps`], and the reference that says so.
    pub after: Vec<(usize, Origin)>,
    /// Its place in [`Plan::applications`].
    pub application: usize,
}

pub(super) fn place(plan: &mut Plan) {
    // `namespace = unset` says that each object names its own.
    let complete = |app: &App| match app.namespace.written_at() {
        Some(_) if !app.namespace.is_set() => app.clone().namespace("default", Origin::NONE),
        _ => app.clone(),
    };
    for placed in plan.placed_with(complete) {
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
        let patch = self.patch(owner, &app.patch, "an app", &["application", "values"]);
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

    let help =
        "add `source =` a `helm!`, `kustomize!`, `directory!` or `plugin!`, or list its `objects`";
    if sources.iter().all(|source| source.get("ref").is_some())
        && !app.patch.get().is_some_and(patches_a_source)
    {
        plan.problem(
            "app-without-source",
            owner,
            Origin::NONE,
            "this app has no source, so Argo CD would refuse its Application",
            help,
        );
    } else if !source::all(app).any(|source| matches!(source, Source::Helm(_))) {
        // A prototype's or an environment's values are for whichever apps have a chart.
        let own = app
            .layers()
            .into_iter()
            .find(|layer| layer.origin() == owner.call);
        if let Some(own) = own.filter(|own| own.values.is_set()) {
            let message = "this app has no chart, so nothing would read these values";
            plan.problem(
                "values-without-chart",
                owner,
                own.values.origin(),
                message,
                "remove them, or give the app a `helm!` source",
            );
        }
    }
    sources
}

fn rendered_sources(plan: &mut Plan, placed: &Placed<App>) -> Vec<Value> {
    if plan.fleet.all::<Policy>().next().is_none() {
        return Vec::new();
    }
    let (app, instance) = (&placed.workload, &placed.cluster.instance);
    let rendered = source::all(app).filter(|source| is_rendered(app, source));
    // Rendering has reported their faults.
    let reported = plan.problems.len();
    let sources = plan.sources(&placed.owner, app, rendered, instance, None);
    plan.problems.truncate(reported);
    sources
}

fn patches_a_source(patch: &argosmith_model::Patch) -> bool {
    patch
        .application
        .patches()
        .any(|patch| !(patch["spec"]["source"].is_null() && patch["spec"]["sources"].is_null()))
}
