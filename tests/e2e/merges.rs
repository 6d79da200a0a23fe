//! `plan --render` against a real Argo CD: each object's fate is the one that was foretold.

#[path = "../review/merges.rs"]
mod table;

use argosmith::prelude::*;
use argosmith_argocd::object::ObjectKey;
use argosmith_cli::objects::{self, Clusters};
use argosmith_cli::tree::Tree;
use argosmith_cli::tree::compare::{Action, ObjectChange, compare};
use argosmith_lab::Lab;
use argosmith_tests::{ci, fleet, github, snapshot_of, standard};
use serde_json::{Value, json};

use self::table::{Merge, annotated, merges, object};

#[test]
#[ignore = "needs Kubernetes, Argo CD and Helm: cargo xtask e2e"]
fn argo_cd_does_to_each_object_what_the_plan_says() {
    let merges = merges();
    let files = [0, 1].map(|at| Tree::from_iter(merges.iter().flat_map(|it| it.files(at, true))));
    let cluster = cluster!(argocd = argocd!(self_managed = false), arc = unset, ..ci());
    let apps = Vec::from_iter(merges.iter().map(|it| it.app(true)));
    let case = (files[0].iter()).fold(fleet![cluster, apps], |it, (path, text)| {
        it.file(path, text)
    });
    let tree = case.check().tree();

    let lab = Lab::argocd();
    let repo = lab.repo("https://github.com/acme/gitops");
    let commit = |files: &Tree| {
        for (path, text) in files {
            repo.write(path, text);
        }
        repo.replace("manifests", tree.clone()).commit("Merge")
    };
    commit(&files[0]);
    lab.apply(&tree["ci/install/argocd-cm.yaml"]);
    lab.apply(&tree["ci/bootstrap.yaml"]);

    let [before, after] = files.clone().map(|it| snapshot_of(tree.clone(), it));
    let context = crate::apps::context(&lab, repo.path());
    let plan = objects::compare(&before, &after, &Clusters::default(), &context).unwrap();
    let foretold = Vec::from_iter(merges.iter().map(|merge| {
        let worst = plan.changes.iter().find(|it| it.subject.name == merge.name);
        let app = plan.objects.iter().find(|it| it.application == merge.name);
        let change = &app.unwrap().changes[0];
        assert_eq!(
            (worst.unwrap().verdict.name, change.action, change.restarts),
            (merge.verdict, merge.action, merge.restarts),
            "{}",
            merge.name
        );
        change
    }));

    for merge in &merges {
        lab.wait_synced(merge.name);
    }
    bind_claims(&lab);
    let old = Vec::from_iter(foretold.iter().map(|it| live(&lab, &it.key).unwrap()));
    assert!(admits_pods(&lab, "account", "robot"));
    let revision = commit(&files[1]);
    let mut wrong = Vec::new();
    for ((merge, change), old) in merges.iter().zip(foretold).zip(old) {
        let refusal = refusal(&lab, merge, change, &revision);
        let new =
            live(&lab, &change.key).filter(|it| it["metadata"]["deletionTimestamp"].is_null());
        let action = match &new {
            _ if refusal.is_some() => Action::Refuse,
            None => Action::Delete,
            Some(new) if new["metadata"]["uid"] != old["metadata"]["uid"] => Action::Replace,
            Some(new) if content(new) == content(&old) => Action::Leave,
            Some(_) => Action::Update,
        };
        let restarts = new.is_some_and(|new| {
            new["kind"] != "Job" && new["spec"]["template"] != old["spec"]["template"]
        });
        if (action, restarts) != (change.action, change.restarts) {
            wrong.push(format!(
                "{}: {action:?}, {restarts}, {refusal:?}",
                merge.name
            ));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    lab.wait("pods to be refused for want of their account", || {
        !admits_pods(&lab, "account", "robot")
    });
    let service = lab.get("Service", "unbalanced/web").unwrap();
    assert!(service["spec"]["ports"][0]["nodePort"].is_null());
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn what_one_app_drops_is_lost_to_another() {
    let map = |name| object("v1", "ConfigMap", name, "");
    let held = annotated(&map("held"), "argocd.argoproj.io/sync-options: Prune=false");
    let policy = |name, pool| {
        let labels = format!("{{actions.github.com/scale-set-name: {pool}}}");
        let spec = format!("spec: {{podSelector: {{matchLabels: {labels}}}}}");
        object("networking.k8s.io/v1", "NetworkPolicy", name, &spec)
    };
    let (guard, idle) = (policy("guard", "linux"), policy("idle", "windows"));
    let (moved, [a, b]) = (map("moved"), ["a", "b"].map(map));
    let files = |giver: &[&str], heir: &[&str]| {
        let file = |name, objects: &[&str]| (format!("{name}/all.yaml"), objects.join("\n---\n"));
        Tree::from([file("giver", giver), file("heir", heir)])
    };
    let files = [
        files(&[&a, &moved, &held, &guard, &idle], &[&b]),
        files(&[&a], &[&b, &moved, &held]),
    ];
    let app = |name| {
        let source = directory!(path = name);
        app!(name, clusters = [ci()], namespace = "arc-runners", source)
    };
    let case = fleet![
        cluster!(argocd = argocd!(self_managed = false), ..ci()),
        secret!(provider = Provider::Person, ..github()),
        runner_pool!(name = "linux", ..standard()),
        app("giver"),
        app("heir")
    ];
    let case = (files[0].iter()).fold(case, |it, (path, text)| it.file(path, text));
    let tree = case.check().tree();
    let [before, after] = files.clone().map(|it| snapshot_of(tree.clone(), it));
    let changes = compare(&before, &after).changes;
    let mut said = Vec::from_iter(
        (changes.iter().filter(|it| it.verdict.name != "updated")).map(|it| it.line()),
    );
    said.sort();
    assert_eq!(
        said,
        [
            "giver on ci: ConfigMap arc-runners/moved moves to heir",
            "linux on ci: NetworkPolicy arc-runners/guard no longer guards it"
        ]
    );

    let lab = Lab::argocd();
    let repo = lab.repo("https://github.com/acme/gitops");
    let commit = |version: usize, app: &str| {
        let path = format!("{app}/all.yaml");
        repo.write(&path, &files[version][&path]);
        repo.replace("manifests", tree.clone()).commit("Merge");
    };
    commit(0, "giver");
    commit(0, "heir");
    lab.apply(&tree["ci/install/argocd-cm.yaml"]);
    lab.apply(&tree["ci/bootstrap.yaml"]);
    for name in ["giver", "heir", "linux"] {
        lab.wait_synced(name);
    }
    let uid = |name: &str| {
        lab.wait_for("ConfigMap", &format!("arc-runners/{name}"))["metadata"]["uid"].clone()
    };
    let old = ["moved", "held"].map(uid);
    // The two race. This is the order in which the old owner wins.
    commit(1, "giver");
    lab.wait_gone("ConfigMap", "arc-runners/moved");
    lab.wait_gone("NetworkPolicy", "arc-runners/guard");
    commit(1, "heir");
    assert_ne!(uid("moved"), old[0]);
    assert_eq!(uid("held"), old[1]);
    // ARC copies this label from the scale set to each runner.
    let pool = lab.wait_for("AutoscalingRunnerSet", "arc-runners/linux");
    assert_eq!(
        pool["metadata"]["labels"]["actions.github.com/scale-set-name"],
        "linux"
    );
}

/// Waits until Argo CD has done what it will about `revision`, and gives what the API server refused.
fn refusal(lab: &Lab, merge: &Merge, change: &ObjectChange, revision: &str) -> Option<String> {
    let refusal = |app: &Value| {
        let operation = &app["status"]["operationState"];
        let message = operation["message"].as_str()?;
        let is_refusal = message.contains("is invalid") || message.contains("is forbidden");
        (is_refusal && message.contains(&change.key.name)).then(|| message.to_owned())
    };
    let app = lab.wait_until("Application", &format!("argocd/{}", merge.name), |app| {
        let (status, operation) = (&app["status"], &app["status"]["operationState"]);
        let is_done =
            operation["syncResult"]["revision"] == revision && operation["phase"] == "Succeeded";
        // No sync starts for an object that Argo CD may not prune, or does not know as its own.
        let is_idle = status["sync"]["revision"] == revision
            && (!merge.sync.prune.is(true)
                || merge.verdict == "crd-dropped" && status["sync"]["status"] == "Synced");
        is_done || is_idle || refusal(app).is_some()
    });
    refusal(&app)
}

fn live(lab: &Lab, key: &ObjectKey) -> Option<Value> {
    if key.kind == "Disk" {
        // Several groups have this kind.
        let (group, namespace) = (&key.group, &key.namespace);
        let path = format!("--raw=/apis/{group}/v1/namespaces/{namespace}/disks");
        let all: Value = serde_json::from_str(&lab.kubectl(&["get", &path])).unwrap();
        return all["items"].get(0).cloned();
    }
    let name = format!("{}/{}", key.namespace, key.name);
    lab.get(&key.kind, name.trim_start_matches('/'))
}

fn content(object: &Value) -> Value {
    let mut object = object.clone();
    (object["metadata"], object["status"]) = (Value::Null, Value::Null);
    object
}

/// No volume controller runs here, and only a bound claim can grow.
fn bind_claims(lab: &Lab) {
    for claim in lab.list("PersistentVolumeClaim") {
        let namespace = claim["metadata"]["namespace"].as_str().unwrap();
        let status = json!({"phase": "Bound", "capacity": claim["spec"]["resources"]["requests"]});
        let name = format!("{namespace}/data");
        lab.patch_status("PersistentVolumeClaim", &name, status);
    }
}

fn admits_pods(lab: &Lab, namespace: &str, account: &str) -> bool {
    let spec =
        json!({"serviceAccountName": account, "containers": [{"name": "a", "image": "a:1"}]});
    let metadata = json!({"name": "a", "namespace": namespace});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec});
    lab.validate(&pod.to_string()).is_ok()
}
