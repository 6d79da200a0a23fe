//! The real API server and `argosmith-kube` judge the same objects, each with one seeded change.

mod applying;
mod mutate;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use argosmith_argocd::object::{argocd_kind, unlisted};
use argosmith_argocd::{Application, Deployment, Instance, Platform, Rendering, Source, Via};
use argosmith_lab::{Lab, Run};
use argosmith_model::object;
use argosmith_tests::{Random, repository};
use serde_json::{Value, json};

const MUTATIONS: usize = 2000;
/// A larger object is judged as it is, but is too slow to send again and again.
const MOST_BYTES: usize = 30_000;
const CRD: &str = "CustomResourceDefinition";

/// An object, how it is sent, and what the API server has against it.
struct Trial {
    object: Value,
    is_server_side: bool,
    change: String,
    refusal: Option<String>,
}

#[test]
#[ignore = "needs Kubernetes and Helm: cargo xtask e2e"]
fn the_api_server_agrees_on_mutated_objects() {
    let lab = Lab::kubernetes();
    let objects = corpus(&lab);
    let definitions = install_definitions(&lab, &objects);
    let originals = objects
        .into_iter()
        .filter_map(|it| ask(&lab, it, true, "no change".into()));
    let originals = Vec::from_iter(originals);
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for Trial {
        object, refusal, ..
    } in &originals
    {
        match refusal {
            Some(refusal) => println!("the server refuses this {}: {refusal}", object["kind"]),
            None if object.to_string().len() > MOST_BYTES => {}
            None => by_kind
                .entry(object["kind"].to_string())
                .or_default()
                .push(object),
        }
    }
    // A kind is drawn by the root of its size, so that neither RBAC nor the rare kinds crowd out the rest.
    let weight = |all: &Vec<&Value>| {
        (all.iter().map(|it| it.to_string().len()).sum::<usize>() / 500).isqrt() + 1
    };
    let urn = Vec::from_iter(by_kind.values().flat_map(|all| vec![all; weight(all)]));
    let seed = env::var("ARGOSMITH_E2E_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut random, mut trials) = (Random(seed), Vec::new());
    while trials.len() < MUTATIONS {
        let alike = random.pick(&urn);
        let (mut object, donor) = (random.pick(alike).clone(), random.pick(alike));
        let is_server_side = random.below(2) == 0;
        if let Some(change) = mutate::mutate(&mut object, donor, &mut random) {
            trials.extend(ask(&lab, object, is_server_side, change));
        }
    }

    let version: Value = serde_json::from_str(&lab.kubectl(&["get", "--raw=/version"])).unwrap();
    let compare = |trials| {
        disagreements(
            version["gitVersion"].as_str().unwrap(),
            &definitions,
            trials,
        )
    };
    let (unchanged, (missed, wronged)) = (compare(&originals), compare(&trials));
    let invalid = trials.iter().filter(|it| it.refusal.is_some()).count();
    println!(
        "{} objects of {} kinds; of {MUTATIONS} mutations the server refuses {invalid}; we miss {} and wrongly refuse {}",
        originals.len(),
        by_kind.len(),
        missed.len(),
        wronged.len()
    );
    println!(
        "missed:\n{}",
        [&unchanged.0[..], &missed].concat().join("\n")
    );
    let wronged = [unchanged.1, wronged].concat();
    assert!(
        wronged.is_empty(),
        "valid, and refused:\n{}",
        wronged.join("\n")
    );
    assert!(missed.len() * 100 <= MUTATIONS);
    assert!(
        (MUTATIONS / 4..MUTATIONS * 3 / 4).contains(&invalid),
        "too few of one outcome"
    );
}

/// `None` if the answer depends on what else the cluster has, such as a pod's ServiceAccount.
fn ask(lab: &Lab, object: Value, is_server_side: bool, change: String) -> Option<Trial> {
    // Applying a CRD that is installed would be judged as a change to it.
    let is_server_side = is_server_side && object["kind"] != CRD;
    // Applying puts the name in the URL.
    let name = object["metadata"]["name"].as_str().unwrap_or_default();
    let is_server_side = is_server_side && !name.is_empty() && !name.contains('/');
    let refusal = match lab.dry_run(&object, is_server_side) {
        (403, _) => return None,
        // Only a valid object gets as far as being there already.
        (200..300 | 409, _) => None,
        (_, answer) => {
            let status = serde_json::from_str::<Value>(&answer).unwrap_or_default();
            Some(
                status["message"]
                    .as_str()
                    .unwrap_or(&answer)
                    .chars()
                    .take(400)
                    .collect(),
            )
        }
    };
    Some(Trial {
        object,
        is_server_side,
        change,
        refusal,
    })
}

/// The invalid objects that we accept, and the valid ones that we refuse.
fn disagreements(
    version: &str,
    definitions: &[Value],
    trials: &[Trial],
) -> (Vec<String>, Vec<String>) {
    let own =
        |object: &Value| serde_json::from_value::<argosmith_model::Value>(object.clone()).unwrap();
    let platform = Platform {
        kubernetes_version: version.into(),
        existing: definitions.iter().map(own).collect(),
        ..Platform::default()
    };
    let mut deployment = Deployment::default();
    deployment
        .platforms
        .extend(["lab", "crds", "argocd"].map(|name| (name.into(), platform.clone())));
    for trial in trials {
        let option = if trial.is_server_side {
            "ServerSideApply=true"
        } else {
            "Replace=true"
        };
        let policy = object! { "syncOptions": argosmith_model::Value::list([option]) };
        let spec = object! { "spec": object! { "syncPolicy": policy } };
        // A changed CRD must not be the one that other objects are held to, and an Application that
        // nobody has read could install any.
        let name = match argocd_kind(&own(&trial.object)) {
            _ if trial.object["kind"] == CRD => "crds",
            Some(_) => "argocd",
            None => "lab",
        };
        let instance = Instance {
            name: name.into(),
            ..Instance::default()
        };
        let mut application = Application::new(Arc::new(instance), spec, Via::Root);
        let mut source = Source::default();
        source.rendering = Some(Rendering::Whole([own(&trial.object)].into()));
        application.sources.push(source);
        application.cluster = name.into();
        deployment.applications.push(application);
    }
    let refusals = argosmith_kube::validate(&deployment).refusals;
    let (mut missed, mut wronged) = (Vec::new(), Vec::new());
    for (index, trial) in trials.iter().enumerate() {
        let Trial {
            object,
            is_server_side,
            change,
            ..
        } = trial;
        let what = format!(
            "{} {}, server-side: {is_server_side}, {change}",
            object["kind"], object["metadata"]["name"]
        );
        match (
            &trial.refusal,
            refusals.iter().find(|it| it.application == index),
        ) {
            (Some(theirs), None) => missed.push(format!("{what}\n    {theirs}")),
            (None, Some(ours)) => wronged.push(format!("{what}\n    {}", ours.message)),
            _ => {}
        }
    }
    (missed, wronged)
}

fn install_definitions(lab: &Lab, objects: &[Value]) -> Vec<Value> {
    let mut by_name = BTreeMap::new();
    for definition in objects.iter().filter(|it| it["kind"] == CRD) {
        let spec = &definition["spec"];
        let is_of_it = |it: &Value| {
            let group = it["apiVersion"]
                .as_str()
                .and_then(|it| it.split('/').next());
            it["kind"] == spec["names"]["kind"] && group == spec["group"].as_str()
        };
        if objects.iter().any(is_of_it) {
            let mut definition = definition.clone();
            // No webhook runs here.
            definition["spec"]
                .as_object_mut()
                .unwrap()
                .remove("conversion");
            by_name.insert(definition["metadata"]["name"].to_string(), definition);
        }
    }
    let definitions = Vec::from_iter(by_name.into_values());
    lab.apply(&json!({"apiVersion": "v1", "kind": "List", "items": definitions}).to_string());
    for definition in &definitions {
        let spec = &definition["spec"];
        let version = spec["versions"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["served"] == true);
        let api = format!(
            "{}/{}",
            spec["group"].as_str().unwrap(),
            version.unwrap()["name"].as_str().unwrap()
        );
        let probe = json!({"apiVersion": api, "kind": spec["names"]["kind"]});
        lab.wait("the CRDs", || lab.dry_run(&probe, false).0 != 404);
    }
    definitions
}

/// Our own objects, those of the examples and of the lab's charts, and those of `ARGOSMITH_E2E_OBJECTS`.
fn corpus(lab: &Lab) -> Vec<Value> {
    let root = repository();
    let mut folders =
        Vec::from(["tests/e2e/objects", "examples/platform/addons"].map(|it| root.join(it)));
    folders.extend(
        ["platform/manifests/hub", "runners/manifests/east"]
            .map(|it| root.join("examples").join(it).join("rendered")),
    );
    folders.push(root.join("examples/platform/manifests/hub/argocd"));
    folders.extend(env::var_os("ARGOSMITH_E2E_OBJECTS").map(PathBuf::from));
    let mut texts = Vec::from_iter(folders.iter().flat_map(|folder| yaml_files(folder)));
    let arc = "oci://ghcr.io/actions/actions-runner-controller-charts/gha-runner-scale-set";
    let pool = root.join("examples/runners/manifests/east/values/east/acme-docker.yaml");
    for chart in [
        format!("{arc}-controller --version=0.14.2"),
        format!("{arc} --version=0.14.2 --values={}", pool.display()),
        "argo-cd --repo=https://argoproj.github.io/argo-helm --version=9.5.21".into(),
    ] {
        let arguments = ["template", "lab", "--include-crds", "--kube-version=1.34.0"];
        texts.push(
            lab.command("helm")
                .args(arguments)
                .args(chart.splitn(3, ' '))
                .run(),
        );
    }
    let documents = texts
        .iter()
        .flat_map(|text| argosmith_yaml::read(text).unwrap());
    let objects = documents.flat_map(|it| unlisted(&it).to_vec());
    let in_default = |mut object: argosmith_model::Value| {
        object.entry("metadata").remove("namespace");
        // Argo CD never sends a chart's tests.
        if object["metadata"]["annotations"].is_map() {
            object
                .entry("metadata")
                .entry("annotations")
                .remove("helm.sh/hook");
        }
        serde_json::to_value(object).unwrap()
    };
    objects
        .filter(|it| !it["kind"].is_null())
        .map(in_default)
        .collect()
}

/// The text of each YAML file at or below `path`, in the order of their names.
fn yaml_files(path: &Path) -> Vec<String> {
    if path.is_file() {
        let is_yaml = path.extension().is_some_and(|it| it == "yaml");
        return Vec::from_iter(is_yaml.then(|| fs::read_to_string(path).unwrap()));
    }
    let mut below = Vec::from_iter(path.read_dir().unwrap().map(|it| it.unwrap().path()));
    below.sort();
    below.iter().flat_map(|it| yaml_files(it)).collect()
}
