//! Brings a Secret's operator and store forward, where the root would wait for the Secret first.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_argocd::object::{WAVE, sync_wave};
use argosmith_argocd::{Application, Via};
use argosmith_model::apps::Source;
use argosmith_model::{Str, Value};

use super::{Provision, SecretUse};
use crate::apps::{IGNORE_HEALTH, PlannedApp};
use crate::{Plan, settings, wave};

/// What the name of an operator's app, chart or folder holds.
const OPERATORS: [(&str, Provision); 3] = [
    ("external-secrets", Provision::ExternalSecrets),
    ("sealed-secrets", Provision::File),
    ("sops-secrets", Provision::File),
];

pub(crate) fn finish(plan: &mut Plan) {
    for instance in plan.instances.keys().cloned().collect::<Vec<_>>() {
        let mut earliest = i64::MAX;
        // The other clusters first: their apps may need credentials that Argo CD's own one provides.
        let (own, others): (Vec<_>, Vec<_>) = (plan.clusters.values())
            .filter(|cluster| cluster.instance.name == instance)
            .map(|cluster| cluster.name.clone())
            .partition(|cluster| *cluster == instance);
        for cluster in &others {
            earliest = earliest.min(bring_forward(plan, cluster, wave::CREDENTIALS));
        }
        let credentials = earliest.saturating_sub(1).min(wave::CREDENTIALS);
        for cluster in &own {
            earliest = earliest.min(bring_forward(plan, cluster, credentials));
        }
        if earliest == i64::MAX {
            continue;
        }
        // What those apps need goes ahead of them. In the same wave, they would see it only minutes later.
        let ahead = earliest.saturating_sub(1);
        let objects = plan.deployment.objects.iter_mut();
        for one in objects.filter(|one| one.instance.name == instance) {
            match one.object["kind"].text() {
                "AppProject" | "Secret" => no_later_than(&mut one.object, ahead),
                "ExternalSecret" => no_later_than(&mut one.object, credentials),
                _ => false,
            };
        }
        for &index in &plan.secrets.applications {
            let application = &mut plan.deployment.applications[index];
            if application.instance.name == instance {
                no_later_than(&mut application.object, earliest);
            }
        }
        plan.secrets.earliest_wave.insert(instance, earliest);
    }
}

/// Moves the suppliers of a cluster's Secrets, and what they come after. Returns the earliest wave
/// that it gave, or `i64::MAX`.
fn bring_forward(plan: &mut Plan, cluster: &Str, credentials: i64) -> i64 {
    let uses = plan.secrets.uses.iter();
    let mut by_provider: BTreeMap<Provision, Vec<&SecretUse>> = BTreeMap::new();
    for (_, used) in uses.filter(|((on, _, _), _)| on == cluster) {
        if let Some(provider @ (Provision::ExternalSecrets | Provision::File)) = used.provider() {
            by_provider.entry(provider).or_default().push(used);
        }
    }
    let mut moves = Vec::new();
    for (provider, secrets) in by_provider {
        let suppliers = suppliers(plan, cluster, provider);
        let supplies =
            |index: usize| (suppliers.iter()).any(|app| plan.apps.apps[*app].application == index);
        let namespaces: BTreeSet<&str> = secrets.iter().map(|used| used.namespace.text()).collect();
        let readers = plan
            .deployment
            .applications
            .iter()
            .enumerate()
            .filter(|(index, one)| {
                one.cluster == *cluster
                    && is_waited_for(one)
                    && namespaces.contains(one.namespace())
                    && !supplies(*index)
            });
        let for_argocd = secrets.iter().any(|used| !used.labels.is_null());
        let needed = readers
            .map(|(_, one)| sync_wave(&one.object))
            .chain(for_argocd.then_some(credentials))
            .min();
        moves.extend(
            needed
                .into_iter()
                .flat_map(|wave| suppliers.iter().map(move |app| (*app, wave))),
        );
    }
    let mut earliest = i64::MAX;
    while let Some((app, wave)) = moves.pop() {
        let app = &plan.apps.apps[app];
        if no_later_than(
            &mut plan.deployment.applications[app.application].object,
            wave,
        ) {
            earliest = earliest.min(wave);
            let before = wave.saturating_sub(1);
            moves.extend(app.after.iter().map(|(earlier, _)| (*earlier, before)));
        }
    }
    earliest
}

fn is_waited_for(application: &Application) -> bool {
    application.via == Via::Root
        && application.object["metadata"]["annotations"][IGNORE_HEALTH] != "true"
}

/// The apps on a cluster that install the provider's operator or hold one of its stores.
fn suppliers(plan: &Plan, cluster: &Str, provider: Provision) -> Vec<usize> {
    let is_store = |object: &Value| object["kind"].text().ends_with("SecretStore");
    let with_store: BTreeSet<&str> = settings::deployed(plan)
        .filter(|(one, object)| one.cluster == *cluster && is_store(object))
        .filter(|_| provider == Provision::ExternalSecrets)
        .map(|(one, _)| one.name().text())
        .collect();
    let supplies = |app: &PlannedApp| {
        let is_operator = names(app).any(|name| {
            (OPERATORS.iter()).any(|(part, of)| *of == provider && name.contains(part))
        });
        is_operator
            || with_store.contains(plan.deployment.applications[app.application].name().text())
    };
    let apps = plan.apps.apps.iter().enumerate();
    apps.filter(|(_, app)| app.placed.cluster.name == *cluster && supplies(app))
        .map(|(index, _)| index)
        .collect()
}

/// Of the app, and of its charts and folders.
fn names(app: &PlannedApp) -> impl Iterator<Item = &str> {
    let sources = crate::apps::sources_of(&app.placed.workload).flat_map(|source| match source {
        Source::Helm(helm) => [helm.chart.text(), helm.path.text()],
        Source::Kustomize(kustomize) => [kustomize.path.text(), ""],
        Source::Directory(directory) => [directory.path.text(), ""],
        _ => ["", ""],
    });
    sources.chain([app.placed.name.as_str()])
}

/// Returns whether the object moved.
fn no_later_than(object: &mut Value, latest: i64) -> bool {
    let is_later = sync_wave(object) > latest;
    if is_later {
        let annotations = object.entry("metadata").entry("annotations");
        annotations.set(WAVE, latest.to_string());
    }
    is_later
}
