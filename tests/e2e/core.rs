//! What all output rests on: Go's readers, Go's parsers, and the sets that deliver pools.

use std::collections::BTreeSet;
use std::fs;

use argosmith::prelude::*;
use argosmith_cli::tree::{BARRIER, BARRIER_TEXT};
use argosmith_lab::Lab;
use argosmith_model::{Cron, Quantity, Value, object};
use argosmith_rules::config::{BYTES_IN_ROOT_STATUS, BYTES_IN_SET_STATUS};
use argosmith_tests::{Random, awkward_strings, ci, fleet, standard};

/// The values that a chart is given for a values file; none if Helm refuses the file.
fn seen_by_helm(lab: &Lab, values: &str) -> Option<Value> {
    let chart = lab.folder().join("echo");
    fs::create_dir_all(chart.join("templates")).unwrap();
    let echo = "json: {{ toJson .Values | toString | printf \"%x\" | quote }}\n";
    for (path, text) in [
        ("Chart.yaml", "apiVersion: v2\nname: echo\nversion: 1.0.0\n"),
        ("templates/echo.yaml", echo),
        ("../given.yaml", values),
    ] {
        fs::write(chart.join(path), text).unwrap();
    }
    let mut helm = lab.command("helm");
    helm.arg("template").arg(&chart).arg("--values");
    let output = helm.arg(chart.join("../given.yaml")).output().unwrap();
    let rendered = String::from_utf8(output.stdout).unwrap();
    let hex = rendered.split('"').nth(1)?;
    let json: Vec<_> = (0..hex.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
        .collect();
    Some(serde_json::from_slice(&json).unwrap())
}

/// Scalars near the borders between text, numbers, booleans, dates and null.
fn doubtful_scalars() -> BTreeSet<String> {
    let random = &mut Random(4);
    let pieces = [
        "0",
        "0",
        "1",
        "7",
        "8",
        "9",
        "10",
        "21789",
        "308",
        "e",
        "e",
        "E",
        "_",
        ".",
        ".",
        "+",
        "-",
        "0x",
        "0X",
        "0o",
        "0O",
        "0b",
        "0B",
        "a",
        "F",
        "p",
        ":3",
        "2001-01-02",
        "T10:20:30Z",
        "9223372036854775807",
        "inf",
        "nan",
    ];
    let mut all: BTreeSet<_> = (0..12_000).map(|_| random.text(&pieces, 5)).collect();
    for word in "y n yes no on off true false null ~ .inf -.inf +.inf .nan infinity = <<".split(' ')
    {
        for _ in 0..40 {
            let case = |c: char| random.pick(&[c, c.to_ascii_uppercase()]);
            all.insert(word.chars().map(case).collect());
        }
    }
    // These are syntax.
    all.retain(|text| text != "-" && !text.starts_with(':'));
    let tags = [
        "!!str", "!!int", "!!float", "!!bool", "!!null", "!!binary", "!own", "!",
    ];
    for text in ["1", "'1'", "1.5", "yes", "~", "aGk="] {
        all.extend(tags.map(|tag| format!("{tag} {text}")));
    }
    all
}

#[test]
#[ignore = "needs Helm and Kubernetes: cargo xtask e2e"]
fn a_values_file_means_to_helm_what_it_means_to_us_and_so_does_our_copy() {
    let lab = Lab::kubernetes();
    let forms = |text: String| [format!("  - {text}\n"), format!("  - {text}: 1\n")];
    let (taken, refused): (Vec<_>, Vec<_>) = doubtful_scalars()
        .into_iter()
        .flat_map(forms)
        .partition(|item| argosmith_yaml::read(item).is_ok());
    assert!(taken.len() > 10_000 && refused.len() < 150, "{refused:?}");
    for item in refused {
        assert_eq!(
            seen_by_helm(&lab, &format!("items:\n{item}")),
            None,
            "{item}"
        );
    }

    let written = format!("items:\n{}", taken.concat());
    let chart = helm!(
        repo = "https://charts.example.com",
        chart = "echo",
        version = "1.0.0"
    );
    let app = app!(
        name = "echo",
        clusters = [ci()],
        namespace = "echo",
        source = chart,
        values = "echo.yaml"
    );
    let tree = fleet![app]
        .file("config/echo.yaml", &written)
        .clean()
        .tree();
    let ours = argosmith_yaml::read(&written).unwrap().remove(0);
    for text in [&written, &tree["ci/values/ci/echo.yaml"]] {
        let seen = seen_by_helm(&lab, text).expect("Helm takes what we take");
        let differs = |(at, item): (usize, &String)| {
            let (ours, seen) = (&ours["items"][at], &seen["items"][at]);
            // serde_json may round a float's last bit the other way.
            let is_close = match [ours, seen].map(|number| number.to_string().parse::<f64>()) {
                [Ok(ours), Ok(seen)] => (ours - seen).abs() <= ours.abs() * 1e-15,
                _ => ours == seen,
            };
            (!is_close).then(|| format!("{} is {ours} to us and {seen} to Helm", item.trim()))
        };
        let differences: Vec<_> = taken.iter().enumerate().filter_map(differs).collect();
        assert!(differences.is_empty(), "{differences:#?}");
    }
}

#[test]
#[ignore = "needs Helm and Kubernetes: cargo xtask e2e"]
fn helm_and_the_api_server_read_every_string_as_it_was_written() {
    let (lab, strings) = (Lab::kubernetes(), awkward_strings(3000));
    let keyed = Value::map(strings.iter().map(|text| (text, text)));
    let values = object! { "items": strings.clone(), "keyed": keyed };
    let seen = seen_by_helm(&lab, &argosmith_yaml::write(&values)).unwrap();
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
