//! An AutoscalingRunnerSet that is written out in full, as the release of ARC's chart that gives it.

use argosmith_model::{Value, object};
use argosmith_plan::arc::{controller_name, value_behind};

use super::chart::{self, ARC_CHARTS, Release};
use super::credentials;
use super::item::{Pool, inline_credential};
use super::object::Object;
use super::tree::Parent;
use crate::commands::import::note::Note;

/// The pool that takes `scale_set` over from `holder`, in a new Application called `name`.
///
/// `controller` is the Application and the release of its cluster's ARC, if the repository has it.
pub fn pool(
    scale_set: &Object,
    holder: &Parent,
    name: &str,
    controller: Option<&(Value, Release)>,
) -> Result<Pool, Note> {
    let (object, at) = (&scale_set.value, scale_set.value.origin);
    if let Some(obstacle) = &scale_set.obstacle {
        return Err(obstacle.clone());
    }
    if let Some(at) = credentials::find(object) {
        return Err(inline_credential(at));
    }
    let mut values = values(scale_set)?;
    let held = &holder.application.value;
    let namespace =
        (object["metadata"]["namespace"].clone()).or(&held["spec"]["destination"]["namespace"]);
    let companion = |kind: &str, suffix: &str| {
        let name = format!("{}-gha-rs-{suffix}", scale_set.name());
        let is_there = |it: &Object| ["", namespace.text()].contains(&it.namespace());
        (holder.objects()).find(|it| it.kind() == kind && it.name() == name && is_there(it))
    };
    let binding = companion("RoleBinding", "manager");
    let mut objects = vec![scale_set];
    objects.extend(companion("Role", "manager").into_iter().chain(binding));

    let pod = values.entry("template").entry("spec");
    match companion("ServiceAccount", "no-permission") {
        Some(account) if pod["serviceAccountName"] == account.name() => {
            pod.remove("serviceAccountName");
            objects.push(account);
        }
        // Left out, it would become the chart's own.
        _ if pod["serviceAccountName"].is_null() => pod.set("serviceAccountName", "default"),
        _ => {}
    }

    let account = match (binding, controller) {
        (Some(binding), _) => {
            let subject = &binding.value["subjects"][0];
            object! { "name": &subject["name"], "namespace": &subject["namespace"] }
        }
        (None, Some((application, release))) => object! {
            "name": release.values["serviceAccount"]["name"].clone().or(controller_name(&release.name, &release.values)),
            "namespace": release.values["namespaceOverride"].clone().or(&application["spec"]["destination"]["namespace"]),
        },
        (None, None) => return Err(Note::new(at, "the import does not hold its controller")),
    };
    values.set("controllerServiceAccount", account);

    let controller = controller.map(|(_, release)| release);
    let version = (object["metadata"]["labels"]["app.kubernetes.io/version"].clone())
        .or(controller.map(|it| &it.version));
    if version.is_null() {
        return Err(Note::new(
            at,
            "nothing tells which version of ARC it is for",
        ));
    }
    let mut destination = held["spec"]["destination"].clone();
    destination.set("namespace", &namespace);
    // With no finalizer, a roll-back can delete the Application and keep the pool.
    let application = object! {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": object! { "name": name, "labels": &held["metadata"]["labels"] },
        "spec": object! {
            "project": &held["spec"]["project"],
            "destination": destination,
            "syncPolicy": &held["spec"]["syncPolicy"],
            "ignoreDifferences": &held["spec"]["ignoreDifferences"],
        },
    };
    let placed = |object: &Object| {
        let mut object = object.clone();
        object.value.entry("metadata").set("namespace", &namespace);
        object
    };
    Ok(Pool {
        application: application.at(at),
        release: Release {
            chart: chart::POOL,
            repository: controller
                .map_or(ARC_CHARTS, |it| &it.repository)
                .to_owned(),
            version: Value::from(version.scalar_text()).at(version.origin),
            name: scale_set.name().to_owned(),
            wrapper: None,
            values,
            further: Vec::new(),
            obstacle: None,
            misspelt: None,
        },
        chart_secret: None,
        has_own_docker: false,
        written: objects.into_iter().map(placed).collect(),
    })
}

fn values(scale_set: &Object) -> Result<Value, Note> {
    let mut values = object! {}.at(scale_set.value.origin);
    for (key, value) in scale_set.value["spec"].entries() {
        let Some(name) = value_behind(key) else {
            return Err(Note::new(value.origin, format!("it sets `{key}`")));
        };
        values.set(name, value);
    }
    let known_as = &values["runnerScaleSetName"];
    if !known_as.is_null() && known_as.text().replace('_', "-") != scale_set.name() {
        let reason = "the chart would rename it to its `runnerScaleSetName`";
        return Err(Note::new(known_as.origin, reason));
    }
    for part in ["labels", "annotations"] {
        let is_charts = |key: &str| {
            let named = [
                "name",
                "instance",
                "version",
                "component",
                "managed-by",
                "part-of",
            ];
            key == "helm.sh/chart"
                || key.starts_with("actions.github.com/")
                || (key.strip_prefix("app.kubernetes.io/")).is_some_and(|it| named.contains(&it))
        };
        let all = scale_set.value["metadata"][part].entries().iter();
        let own = all.filter(|(key, _)| !is_charts(key)).cloned();
        values.set(part, Value::map(own).non_empty());
    }
    Ok(values)
}
