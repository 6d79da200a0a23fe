//! A set's `template`, made of an app.

use std::sync::Arc;

use argosmith_argocd::Via;
use argosmith_model::apps::{SyncPolicy, Workload};
use argosmith_model::sets::{ApplicationSet, Piece, param, param_expr, pieces};
use argosmith_model::{Declared, Kind, Value, object};

use super::generator::gives_clusters;
use super::text::templated;
use crate::apps::{Draft, sources_of};
use crate::clusters::PlannedCluster;
use crate::{Patched, Plan};

/// `home` is the cluster whose Argo CD runs the set. Null if the set has no `template`.
/// Its sources come with it.
pub(super) fn lower(
    plan: &mut Plan,
    set: &Declared<ApplicationSet>,
    home: &Arc<PlannedCluster>,
) -> (Value, Vec<Value>) {
    let Some(app) = set.template.get().map(|template| &template.0) else {
        return Default::default();
    };
    let owner = &set.owner;
    let fixed = match &plan.targets(&app.clusters)[..] {
        [one] if one.instance.name == home.name => Some(one.clone()),
        _ => None,
    };
    let from_generator =
        fixed.is_none() && set.generators.items().iter().any(|one| gives_clusters(one));
    let destination = set
        .destination
        .value()
        .or(from_generator.then(|| param("name")));
    let cluster = fixed.as_ref().unwrap_or(home);

    let name = format!(
        "{}{}",
        app.app_prefix.text(),
        cluster.qualify(app.name.text())
    );
    let mut sources = plan.sources(owner, app, sources_of(app), &home.instance, None);
    sources
        .iter_mut()
        .for_each(|source| drop_folder(source, &home.instance.folder));
    let draft = Draft {
        name: app
            .app_name
            .value()
            .or(Value::from(name).at(app.name.origin())),
        delivery: &app.delivery(),
        sync: &SyncPolicy::default(),
        cluster,
        namespace: app.namespace.value(),
        sources: sources.clone(),
        wave: None,
        via: Via::Root,
        owner,
    };
    let mut application = plan.unpatched_application(draft).object;
    application.entry("metadata").remove("namespace");
    if !destination.is_null() {
        let spec = application.entry("spec");
        spec.set(
            "project",
            app.project
                .value()
                .or(project_of(plan, home, destination.text())),
        );
        spec.set(
            "destination",
            object! { "name": destination, "namespace": &app.namespace },
        );
    }
    if set.server.is_set() {
        let destination = object! { "server": &set.server, "namespace": &app.namespace };
        application.entry("spec").set("destination", destination);
    }
    plan.patch(owner, &app.patch, Patched::App, &["application", "values"])
        .application
        .apply(&mut application);
    let template =
        templated(&object! { "metadata": &application["metadata"], "spec": &application["spec"] });
    (template.at(app.origin()), sources)
}

/// The default project of the cluster that is called `destination` once the set is rendered.
fn project_of(plan: &Plan, home: &PlannedCluster, destination: &str) -> Value {
    let mut clusters = plan
        .clusters
        .values()
        .filter(|cluster| cluster.instance.name == home.name);
    let pipeline = match pieces(destination)[..] {
        [Piece::Literal(name)] => {
            let named = clusters.find(|cluster| cluster.argocd_name() == name);
            return named
                .map_or(&home.project_name, |cluster| &cluster.project_name)
                .text()
                .into();
        }
        [Piece::Parameter(field)] if !field.contains(' ') => field.to_owned(),
        ref several => {
            let argument = |piece: &Piece<'_>| match piece {
                Piece::Literal(text) => format!(" {}", Value::from(*text)),
                Piece::Parameter(pipeline) => format!(" ({pipeline})"),
            };
            format!(
                "(print{})",
                several.iter().map(argument).collect::<String>()
            )
        }
    };
    let exceptions = clusters.filter(|cluster| cluster.argocd_name() != cluster.project_name);
    let pairs: String = exceptions
        .map(|cluster| format!(" {} {}", cluster.argocd_name(), cluster.project_name))
        .collect();
    match pairs.is_empty() {
        true => param_expr(&pipeline).into(),
        false => param_expr(&format!(
            "get (dict{pairs}) {pipeline} | default {pipeline}"
        ))
        .into(),
    }
}

/// A Git generator's `path.path` starts at the repository's root, and so has `folder` in it already.
fn drop_folder(source: &mut Value, folder: &str) {
    let path = source["path"]
        .text()
        .strip_prefix(folder)
        .and_then(|path| path.strip_prefix('/'));
    let from_git = |path: &&str| matches!(pieces(path)[..], [Piece::Parameter(first), ..] if first.ends_with(".path.path"));
    if let Some(path) = path.filter(from_git) {
        let path = Value::from(path).at(source["path"].origin);
        source.set("path", path);
    }
}
