//! Whatever a commit breaks, the next one mends, with nobody at the cluster.

use argosmith::prelude::*;
use argosmith_cli::tree::Tree;
use argosmith_lab::{Controller, Lab, NEVER_READY, Repo, Run};
use argosmith_tests::{fleet, standard};
use serde_json::{Value, json};

const LONG_AGO: &str = "2020-01-01T00:00:00Z";
const CHARTS: &str = "https://charts.acme.example";

/// A StatefulSet, and a Job if `hook` names the phase for one.
const TEMPLATE: &str = r#"
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: {{ .Release.Name }}}
spec:
  replicas: {{ eq .Chart.Version "2.0.0" | ternary -1 1 }}
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}}
    spec: {containers: [{name: main, image: {{ .Values.image | default "good" }}}]}
{{- with .Values.hook }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $.Release.Name }}
  annotations: {argocd.argoproj.io/hook: {{ . }}}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: {{ $.Values.image | default "good" }}}]}
{{- end }}
"#;

fn web(name: &str) -> App {
    app!(
        name = name,
        clusters = [argosmith_tests::ci()],
        namespace = "shop",
        source = helm!(repo = CHARTS, chart = "web", version = "1.0.0"),
    )
}

/// A fleet with ARC, a pool in the default set and an Argo CD that manages itself.
fn tree(apps: Vec<App>) -> Tree {
    fleet![runner_pool!(name = "linux", ..standard()), apps]
        .clean()
        .tree()
}

struct Site<'lab> {
    lab: &'lab Lab,
    repo: Repo<'lab>,
    good: Tree,
}

impl<'lab> Site<'lab> {
    /// Applies the root. The API server refuses version 2.0.0 of the chart.
    fn install(lab: &'lab Lab, apps: Vec<App>) -> Site<'lab> {
        let (chart, charts) = (lab.folder(), lab.folder());
        std::fs::create_dir(chart.join("templates")).unwrap();
        std::fs::write(chart.join("templates/web.yaml"), TEMPLATE).unwrap();
        for version in ["1.0.0", "2.0.0"] {
            let metadata = format!("apiVersion: v2\nname: web\nversion: {version}\n");
            std::fs::write(chart.join("Chart.yaml"), metadata).unwrap();
            lab.command("helm")
                .current_dir(&charts)
                .arg("package")
                .arg(&chart)
                .run();
        }
        lab.serve_charts(CHARTS, charts);
        let (repo, good) = (lab.repo("https://github.com/acme/gitops"), tree(apps));
        repo.replace("manifests", good.clone())
            .commit("Add the fleet");
        lab.namespace("arc-runners");
        lab.apply(&good["ci/install/argocd-cm.yaml"]);
        lab.apply(&good["ci/bootstrap.yaml"]);
        Site { lab, repo, good }
    }

    /// Sets a field of an Application's chart source. Only the root can bring that to the cluster.
    fn edit(&self, application: &str, field: &str, value: Value) {
        let (file, pointer) = match application {
            "linux" => (
                "applicationsets/github-runners".into(),
                "/spec/template/spec",
            ),
            name => (format!("applications/{name}"), "/spec"),
        };
        let path = format!("manifests/ci/argocd/{file}.yaml");
        let object = argosmith_yaml::read(&self.repo.read(&path))
            .unwrap()
            .remove(0);
        let mut object = serde_json::to_value(object).unwrap();
        let source = match object.pointer_mut(pointer).unwrap() {
            spec if spec["source"].is_object() => &mut spec["source"],
            spec => &mut spec["sources"][0],
        };
        match field {
            "version" => source["targetRevision"] = value,
            _ => source["helm"]["valuesObject"][field] = value,
        }
        self.repo.write(path, object.to_string());
    }

    /// Commits the edits, and waits until each of those Applications shows the harm.
    fn spoil(&self, edits: &[(&str, &str, Value)], is_harmed: impl Fn(&Value) -> bool) {
        for (application, field, value) in edits {
            self.edit(application, field, value.clone());
        }
        self.repo.commit("Break something");
        for (application, ..) in edits {
            self.lab
                .wait_until("Application", &format!("argocd/{application}"), &is_harmed);
        }
    }

    /// Makes an Application look as if it had been Progressing for years, once the root waits for it.
    fn pass_the_deadline(&self, application: &str) {
        self.lab.wait_health(application, "Progressing");
        self.lab
            .wait_until("Application", "argocd/bootstrap", |root| {
                let results =
                    root["status"]["operationState"]["syncResult"]["resources"].as_array();
                let is_awaited =
                    |it: &Value| it["name"] == application && it["hookPhase"] == "Running";
                results.is_some_and(|results| results.iter().any(is_awaited))
            });
        self.lab.wait_synced(application);
        let status = json!({"status": {"health": {"lastTransitionTime": LONG_AGO}}});
        self.lab
            .patch("Application", &format!("argocd/{application}"), status);
    }

    fn revert(&self) {
        self.repo
            .replace("manifests", self.good.clone())
            .commit("Revert");
        self.settle();
    }

    /// The root is Synced only once every Application is as Git has it.
    fn settle(&self) {
        for application in ["bootstrap", "arc-controller", "web", "linux", "argocd"] {
            self.lab.wait_healthy(application);
        }
        self.lab.wait_until("Application", "argocd/linux", |pool| {
            let chart = &pool["status"]["sync"]["comparedTo"]["sources"][0];
            chart["targetRevision"] == "0.14.2" && chart["helm"]["valuesObject"].is_null()
        });
        self.lab.wait_healthy("linux");
    }
}

// Each test breaks the last wave first, since a broken one keeps the root from those after it.

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn a_slow_install_keeps_its_order_and_a_missing_chart_version_is_reverted() {
    let lab = Lab::argocd();
    lab.pause(Controller::Workloads);
    let site = Site::install(&lab, vec![web("web")]);
    site.pass_the_deadline("arc-controller");
    lab.wait_until("Application", "argocd/bootstrap", |root| {
        root["status"]["operationState"]["retryCount"].as_i64() > Some(1)
    });
    assert!(lab.list("ApplicationSet").is_empty());
    assert_eq!(lab.get("Application", "argocd/web"), None);
    lab.resume(Controller::Workloads);
    site.settle();

    let fails = |it: &Value| it["status"]["conditions"][0]["type"] == "ComparisonError";
    for wave in [&["argocd"][..], &["web", "linux"], &["arc-controller"]] {
        let edits: Vec<_> = (wave.iter())
            .map(|name| (*name, "version", json!("99.0.0")))
            .collect();
        site.spoil(&edits, fails);
    }
    site.revert();
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn a_refused_object_is_reverted() {
    let lab = Lab::argocd();
    let site = Site::install(&lab, vec![web("web")]);
    site.settle();

    let retries = |it: &Value| {
        it["status"]["operationState"]["retryCount"].as_i64() > Some(0)
            && it["status"]["sync"]["status"] == "OutOfSync"
    };
    let sidecar = json!({"extraContainers": [{"name": "Not A Name", "image": "good"}]});
    site.spoil(&[("argocd", "repoServer", sidecar)], retries);
    site.repo.write(
        "manifests/ci/argocd/applications/added.yaml",
        &tree(vec![web("added")])["ci/argocd/applications/added.yaml"],
    );
    let edits = [
        ("web", "version", json!("2.0.0")),
        ("added", "version", json!("2.0.0")),
        ("linux", "labels", json!({"team": "not a label"})),
    ];
    site.spoil(&edits, retries);
    site.spoil(&[("arc-controller", "replicaCount", json!(-1))], retries);
    site.revert();
    assert_eq!(lab.get("Application", "argocd/added"), None);
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn a_workload_that_never_gets_ready_is_reverted_after_the_deadline() {
    let lab = Lab::argocd();
    // Their own syncs wait: for a Job, and for a StatefulSet.
    let hooked = [
        ("before", "PreSync", "Job"),
        ("after", "PostSync", "StatefulSet"),
    ];
    let mut apps = vec![web("web")];
    apps.extend(hooked.map(|(name, hook, _)| {
        let unwatched = [("argocd.argoproj.io/ignore-healthcheck", "true")];
        app!(
            values = values!({ "hook": hook }),
            app_annotations = unwatched,
            ..web(name)
        )
    }));
    let site = Site::install(&lab, apps);
    site.settle();

    for (name, hook, _) in hooked {
        lab.wait_healthy(name);
        let values = json!({"hook": hook, "image": NEVER_READY});
        site.repo.write(
            format!("manifests/ci/values/ci/{name}.yaml"),
            values.to_string(),
        );
    }
    let is_stuck = |it: &Value| it["status"]["health"]["status"] == "Progressing";
    let sidecar = json!({"extraContainers": [{"name": "sidecar", "image": NEVER_READY}]});
    site.spoil(&[("argocd", "repoServer", sidecar)], is_stuck);
    site.edit("linux", "runnerGroup", json!("missing"));
    site.spoil(&[("web", "image", json!(NEVER_READY))], is_stuck);
    let pool = "arc-runners/linux";
    lab.wait_until("AutoscalingRunnerSet", pool, |set| {
        set["spec"]["runnerGroup"] == "missing"
    });
    lab.patch_status("AutoscalingRunnerSet", pool, json!({"phase": "Pending"}));
    site.pass_the_deadline("web");
    site.spoil(
        &[("arc-controller", "priorityClassName", json!(NEVER_READY))],
        is_stuck,
    );
    site.pass_the_deadline("arc-controller");
    for (name, _, kind) in hooked {
        let workload = lab.wait_until(kind, &format!("shop/{name}"), |it| {
            let has_status = it["status"]["active"] == 1 || it["status"]["observedGeneration"] == 2;
            it["spec"].to_string().contains(NEVER_READY) && has_status
        });
        let mut managers = workload["metadata"]["managedFields"].clone();
        for manager in managers.as_array_mut().unwrap() {
            manager["time"] = json!(LONG_AGO);
            // The API server drops a change of the times alone.
            manager["manager"] = json!(format!("earlier-{}", manager["manager"].as_str().unwrap()));
        }
        lab.patch(
            kind,
            &format!("shop/{name}"),
            json!({"metadata": {"managedFields": managers}}),
        );
    }

    site.repo
        .replace("manifests", site.good.clone())
        .commit("Revert");
    lab.wait_until("AutoscalingRunnerSet", pool, |set| {
        set["spec"]["runnerGroup"].is_null()
    });
    lab.patch_status("AutoscalingRunnerSet", pool, json!({"phase": "Running"}));
    site.settle();
    for (name, _, kind) in hooked {
        lab.wait_healthy(name);
        let workload = lab.wait_for(kind, &format!("shop/{name}"));
        assert!(!workload["spec"].to_string().contains(NEVER_READY));
    }
}
