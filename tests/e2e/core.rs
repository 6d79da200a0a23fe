//! What all output rests on: Go's readers, Go's parsers, and the sets that deliver pools.

use std::fs;

use argosmith::prelude::*;
use argosmith_cli::tree::{BARRIER, BARRIER_TEXT};
use argosmith_lab::{Lab, Run};
use argosmith_model::{Cron, Quantity, Value, object};
use argosmith_rules::config::{BYTES_IN_ROOT_STATUS, BYTES_IN_SET_STATUS};
use argosmith_tests::{Random, awkward_strings, ci, fleet, standard};

#[test]
#[ignore = "needs Helm and Kubernetes: cargo xtask e2e"]
fn helm_and_the_api_server_read_every_string_as_it_was_written() {
    let (lab, strings) = (Lab::kubernetes(), awkward_strings(3000));
    let keyed = Value::map(strings.iter().map(|text| (text, text)));
    let values = object! { "items": strings.clone(), "keyed": keyed };
    let chart = lab.folder().join("echo");
    fs::create_dir_all(chart.join("templates")).unwrap();
    fs::write(
        chart.join("Chart.yaml"),
        "apiVersion: v2\nname: echo\nversion: 1.0.0\n",
    )
    .unwrap();
    fs::write(
        chart.join("templates/echo.yaml"),
        "json: {{ toJson .Values | toString | printf \"%x\" | quote }}\n",
    )
    .unwrap();
    fs::write(chart.join("given.yaml"), argosmith_yaml::write(&values)).unwrap();
    let rendered = lab
        .command("helm")
        .arg("template")
        .arg(&chart)
        .arg("--values")
        .arg(chart.join("given.yaml"))
        .run();
    let hex = rendered.split('"').nth(1).unwrap();
    let json: Vec<_> = (0..hex.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
        .collect();
    let seen: Value = serde_json::from_slice(&json).unwrap();
    for (text, item) in strings.iter().zip(seen["items"].items()) {
        assert_eq!(
            (item.as_str(), seen["keyed"][text.as_str()].as_str()),
            (Some(&**text), Some(&**text))
        );
    }

    // Server-side apply refuses these however they are written, and so does `control-character`.
    let refused = |text: &String| text.contains(|c| ('\u{7f}'..='\u{9f}').contains(&c));
    let strings: Vec<_> = strings.into_iter().filter(|text| !refused(text)).collect();
    let data = Value::map(
        strings
            .iter()
            .enumerate()
            .map(|(index, text)| (format!("k{index}"), text)),
    );
    let metadata = object! { "name": "strings", "namespace": "default" };
    lab.apply(&argosmith_yaml::write(
        &object! { "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": &data },
    ));
    let stored = lab.get("ConfigMap", "default/strings").unwrap();
    for (key, text) in data.entries() {
        assert_eq!(stored["data"][key.as_str()], text.text());
    }
}

/// Asks the API server about each text in one call; `object` makes an object of a name and a text.
fn accepted(lab: &Lab, texts: &[String], object: impl Fn(Value, &str) -> Value) -> Vec<bool> {
    let metadata = |index| object! { "name": format!("case-{index}"), "namespace": "default" };
    let objects: Vec<_> = texts
        .iter()
        .enumerate()
        .map(|(index, text)| object(metadata(index), text))
        .collect();
    let file = lab.folder().join("cases.yaml");
    fs::write(&file, argosmith_yaml::write_all(&objects)).unwrap();
    let created = lab
        .command("kubectl")
        .args([
            "create",
            "--dry-run=server",
            "--validate=false",
            "--filename",
        ])
        .arg(file)
        .output()
        .unwrap();
    let created = String::from_utf8(created.stdout).unwrap();
    (0..texts.len())
        .map(|index| created.contains(&format!("/case-{index} created")))
        .collect()
}

#[test]
#[ignore = "needs Kubernetes: cargo xtask e2e"]
fn quantities_and_schedules_are_judged_as_the_api_server_judges_them() {
    let (lab, random) = (Lab::kubernetes(), &mut Random(3));
    // Go also takes a quantity with no digit, such as "Ki", for zero; we want the digit.
    let mut quantity = || {
        random.text(&["1", "25", "0.5", "+", "."], 2)
            + "1"
            + &random.text(
                &["", "", "m", "k", "K", "Mi", "Gi", "B", "e3", "E", "i", "."],
                2,
            )
    };
    let quantities: Vec<_> = (0..150).map(|_| quantity()).collect();
    let verdicts = accepted(&lab, &quantities, |metadata, text| {
        object! { "apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": object! { "hard": object! { "cpu": text } } }
    });
    assert!(verdicts.contains(&true) && verdicts.contains(&false));
    for (text, verdict) in quantities.iter().zip(verdicts) {
        assert_eq!(Quantity::CHECK(text).is_ok(), verdict, "{text:?}");
    }

    let odd = [
        "0", "7", "12", "31", "60", "?", "1-5", "5-1", "*/2", "3/2", "*/0", "1,2", "mon", "JAN",
        "mon-fri", "L", "1-", "1-2-3",
    ];
    let mut schedule = || {
        let mut fields = ["*"; 5];
        fields[random.below(5)] = random.pick(&odd);
        fields[random.below(5)] = random.pick(&odd);
        fields.join(" ")
    };
    let schedules: Vec<_> = (0..150).map(|_| schedule()).collect();
    let verdicts = accepted(&lab, &schedules, |metadata, text| {
        let pod = object! { "restartPolicy": "Never", "containers": [object! { "name": "a", "image": "a" }] };
        let job = object! { "spec": object! { "template": object! { "spec": pod } } };
        object! { "apiVersion": "batch/v1", "kind": "CronJob", "metadata": metadata, "spec": object! { "schedule": text, "jobTemplate": job } }
    });
    assert!(verdicts.contains(&true) && verdicts.contains(&false));
    for (text, verdict) in schedules.iter().zip(verdicts) {
        assert_eq!(Cron::CHECK(text).is_ok(), verdict, "{text:?}");
    }
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn a_set_delivers_each_pools_own_application_and_an_unfinished_tree_prunes_nothing() {
    let noted = |notes: Vec<(String, String)>| {
        runner_pool!(name = "noted", app_annotations = notes, ..standard())
    };
    let numbered = awkward_strings(60).into_iter().zip(0..);
    let notes: Vec<_> = numbered
        .map(|(text, index)| (format!("note-{index}"), text))
        .filter(|note| {
            fleet![noted(vec![note.clone()])]
                .check()
                .findings
                .is_empty()
        })
        .collect();
    assert!(notes.len() > 100);
    let tree = |with_manual: bool| {
        fleet![
            cluster!(argocd = argocd!(self_managed = false), ..ci()),
            runner_pool!(name = "plain", ..standard()),
            runner_pool!(
                name = "manual",
                enabled = with_manual,
                sync = sync!(automated = false),
                ..standard()
            ),
            noted(notes.clone()),
        ]
        .clean()
    };
    let (lab, checked) = (Lab::argocd(), tree(true));
    let repo = lab.repo("https://github.com/acme/gitops");
    repo.replace("manifests", checked.tree())
        .commit("Add the fleet");
    lab.namespace("arc-runners");
    lab.apply(&repo.read("manifests/ci/install/argocd-cm.yaml"));
    lab.apply(&repo.read("manifests/ci/bootstrap.yaml"));
    for name in ["plain", "manual", "noted"] {
        let live = lab.wait_for("Application", &format!("argocd/{name}"));
        assert_eq!(
            live["spec"],
            serde_json::to_value(&checked.application(name)["spec"]).unwrap()
        );
    }
    let live = lab.wait_synced("noted");
    for (key, text) in &notes {
        assert_eq!(live["metadata"]["annotations"][key], *text);
    }

    let root = lab.wait_until("Application", "argocd/bootstrap", |root| {
        root["status"]["operationState"]["phase"] == "Succeeded"
    });
    let largest = |list: &serde_json::Value| {
        list.as_array()
            .unwrap()
            .iter()
            .map(|entry| entry.to_string().len())
            .max()
            .unwrap()
    };
    let in_root = largest(&root["status"]["resources"])
        + largest(&root["status"]["operationState"]["syncResult"]["resources"]);
    let set = lab.wait_until("ApplicationSet", "argocd/github-runners", |set| {
        set["status"]["resources"][0]["health"].is_object()
    });
    let in_set = largest(&set["status"]["resources"]);
    println!("bytes of status for one entry: {in_root} in a root, {in_set} in a set");
    assert!(in_root <= BYTES_IN_ROOT_STATUS && in_set <= BYTES_IN_SET_STATUS);

    repo.replace("manifests", tree(false).tree())
        .write(format!("manifests/ci/{BARRIER}"), BARRIER_TEXT)
        .commit("Commit half a run");
    lab.wait_until("Application", "argocd/bootstrap", |root| {
        root["status"]["conditions"]
            .to_string()
            .contains("UNFINISHED.yaml")
    });
    assert!(
        lab.get("Application", "argocd/manual")
            .is_some_and(|manual| manual["metadata"]["deletionTimestamp"].is_null())
    );
    repo.replace("manifests", tree(false).tree())
        .commit("Finish the run");
    lab.wait_gone("Application", "argocd/manual");
}
