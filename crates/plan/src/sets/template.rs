//! A set's `template`, made of an app.

use std::sync::Arc;

use argosmith_argocd::Via;
use argosmith_model::apps::{App, SyncPolicy, Workload};
use argosmith_model::sets::{ApplicationSet, Piece, param, param_expr, pieces};
use argosmith_model::{Declared, Kind, Origin, Owner, Setting, Value, object};

use super::generator::gives_clusters;
use super::text::templated;
use crate::Plan;
use crate::apps::{Draft, PlannedCluster};

/// The fields of an app that need it to be known at compile time, and what to do without them.
const NOT_FOR_SETS: [(&str, &str); 8] = [
    (
        "objects",
        "put the objects in a folder, and use `directory!`",
    ),
    ("render", "remove it, or declare the apps themselves"),
    (
        "after",
        "order the whole set with its `wave`, or declare the apps themselves",
    ),
    ("wave", "order the whole set with its `wave`"),
    (
        "on",
        "give the differences as parameters, with a `merge_generator!`",
    ),
    ("enabled", "remove the set's `#[declare]` to switch it off"),
    (
        "app_namespace",
        "remove it: Applications are in their set's namespace",
    ),
    ("public_secrets", "remove it"),
];

/// `home` is the cluster whose Argo CD runs the set. Null if the set has no `template`.
pub(super) fn lower(
    plan: &mut Plan,
    set: &Declared<ApplicationSet>,
    home: &Arc<PlannedCluster>,
) -> Value {
    let Some(app) = set.template.get().map(|template| &template.0) else {
        return Value::NULL;
    };
    let owner = &set.owner;
    check_fields(plan, owner, app);
    let fixed = fixed_cluster(plan, owner, app, home);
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
    let sources = app
        .source
        .get()
        .into_iter()
        .chain(app.sources.items().iter().map(|source| &source.value));
    let mut sources = plan.sources(owner, app, sources, &home.instance, None);
    sources
        .iter_mut()
        .for_each(|source| drop_folder(source, &home.instance.folder));
    for source in &sources {
        refuse_nulls(plan, owner, "", &source["helm"]["valuesObject"]);
    }
    let draft = Draft {
        name: app
            .app_name
            .value()
            .or(Value::from(name).at(app.name.origin())),
        delivery: &app.delivery(),
        sync: &SyncPolicy::default(),
        cluster,
        namespace: app.namespace.value(),
        sources,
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
    plan.patch(owner, &app.patch, "an app", &["application", "values"])
        .application
        .apply(&mut application);
    templated(&object! { "metadata": &application["metadata"], "spec": &application["spec"] })
        .at(app.origin())
}

/// The ApplicationSet controller drops them, and so the chart's default would stay.
fn refuse_nulls(plan: &mut Plan, owner: &Owner, path: &str, values: &Value) {
    for (key, value) in values.entries() {
        let path = format!("{path}{}", key.replace('.', "\\."));
        if value.is_null() {
            let message = format!(
                "Argo CD drops a `null` from a set's values, so the chart would keep its default for `{path}`"
            );
            let help = format!(
                "remove it; to drop the default, give the chart `parameters = [({path:?}, \"null\")]`"
            );
            plan.problem("template-field", owner, value.origin, message, help);
        }
        refuse_nulls(plan, owner, &format!("{path}."), value);
    }
}

fn check_fields(plan: &mut Plan, owner: &Owner, app: &App) {
    for (field, help) in NOT_FOR_SETS {
        let written = app.lookup(field).filter(|given| given.has_value());
        let is_idle = |value: Value| value == (field == "enabled");
        if let Some(origin) = written
            .filter(|given| !is_idle(given.export()))
            .and_then(|given| given.written_at())
        {
            let message = format!(
                "Argo CD makes a set's Applications itself, so `{field}` would have no effect"
            );
            plan.problem("template-field", owner, origin, message, help);
        }
    }
    let mut missing = Vec::new();
    // The set decides on the clusters.
    app.visit(Origin::NONE, &mut |seen| match seen {
        argosmith_model::Seen::Missing(origin, kind, field) if field.name != "clusters" => {
            missing.push((origin, kind.name, field.name))
        }
        _ => {}
    });
    for (origin, kind, field) in missing {
        let message =
            format!("`{kind}!` needs `{field}`: without it the set can make no Application");
        plan.problem(
            "missing-field",
            owner,
            origin,
            message,
            format!("add `{field} = …`; it may hold `param(\"…\")`"),
        );
    }
}

/// The one cluster that the template's `clusters` names, if it has that field.
fn fixed_cluster(
    plan: &mut Plan,
    owner: &Owner,
    app: &App,
    home: &PlannedCluster,
) -> Option<Arc<PlannedCluster>> {
    let targets = app.clusters.get()?.items();
    let clusters: Vec<_> = targets
        .iter()
        .flat_map(|target| plan.clusters_of(target))
        .collect();
    let (message, help) = match &clusters[..] {
        [one] if one.instance.name == home.name => return Some(one.clone()),
        [other] => (
            format!(
                "the Argo CD on `{}` does not know the cluster `{}`, so it could not deploy there",
                home.name, other.name
            ),
            format!("say `managed_by` the cluster `{}`", other.instance.name),
        ),
        several => (
            format!(
                "a template makes one Application of each result, and this names {} clusters",
                several.len()
            ),
            "remove `clusters`, and choose them with a `cluster_generator!`".to_owned(),
        ),
    };
    plan.problem(
        "template-field",
        owner,
        app.clusters.origin(),
        message,
        help,
    );
    None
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
