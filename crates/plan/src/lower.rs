//! The order of lowering.

use std::sync::Arc;

use argosmith_argocd::{Instance, Repository, Via};
use argosmith_model::{Fleet, Owner, Value};

use crate::{
    Content, Plan, apps, arc, checkouts, clusters, install, platforms, review, secrets, sets,
    settings,
};

/// Lowers `fleet`, whose config crate is in `config_folder`.
pub fn lower(mut fleet: Fleet, config_folder: &str, files: Arc<dyn Repository>) -> Plan {
    fleet.sort();
    let mut plan = Plan {
        fleet: Arc::new(fleet),
        config_folder: config_folder.into(),
        instances: Default::default(),
        clusters: Default::default(),
        deployment: Default::default(),
        apps: Default::default(),
        arc: Default::default(),
        secrets: Default::default(),
        sets: Default::default(),
        settings: Default::default(),
        outputs: Vec::new(),
        facts: Default::default(),
        unreadable: Vec::new(),
        paths_outside: Vec::new(),
        idle_patches: Vec::new(),
        remarks: None,
        files,
        checkouts: Default::default(),
    };
    // Discovered apps join the fleet, and are ordinary apps from then on.
    sets::discover(&mut plan);
    clusters::instances(&mut plan);
    apps::answer_from_git(&mut plan);
    clusters::lower(&mut plan);
    // Secrets decide who owns a namespace, so every use is known before an Application is made.
    arc::place(&mut plan);
    apps::place(&mut plan);
    settings::place(&mut plan);
    secrets::lower(&mut plan);
    arc::lower(&mut plan);
    apps::lower(&mut plan);
    sets::lower(&mut plan);
    settings::lower(&mut plan);
    install::lower(&mut plan);
    // Order and projects need every Application, and the pools' sets need the final ones.
    apps::finish(&mut plan);
    arc::finish(&mut plan);
    install::finish(&mut plan);
    checkouts::read_sources(&mut plan);
    settings::finish(&mut plan);
    secrets::finish(&mut plan);
    platforms::lower(&mut plan);
    review::lower(&mut plan);
    emit_root_objects(&mut plan);
    plan
}

/// One file for each object, so that unrelated changes touch different files.
fn emit_root_objects(plan: &mut Plan) {
    let applications = plan
        .deployment
        .applications
        .iter()
        .filter(|application| application.via == Via::Root);
    let files: Vec<_> = applications
        .map(|one| root_file(&one.instance, &one.object, &one.owner))
        .chain(
            plan.deployment
                .objects
                .iter()
                .map(|one| root_file(&one.instance, &one.object, &one.owner)),
        )
        .collect();
    for (path, owner, object) in files {
        plan.emit(path, &owner, Content::Yaml(vec![object]));
    }
}

fn root_file(instance: &Instance, object: &Value, owner: &Owner) -> (String, Owner, Value) {
    let folder = match object["kind"].text() {
        "AppProject" => "projects".into(),
        kind => format!("{}s", kind.to_lowercase()),
    };
    let path = format!(
        "{}/argocd/{folder}/{}.yaml",
        instance.name,
        object["metadata"]["name"].text()
    );
    (path, owner.clone(), object.clone())
}
