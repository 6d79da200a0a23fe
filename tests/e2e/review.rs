//! `plan` against a real Argo CD: what it calls destroyed is deleted, and the rest keeps its UID.

use std::collections::BTreeMap;

use argosmith::prelude::*;
use argosmith_cli::tree::Tree;
use argosmith_cli::tree::compare::{Impact, compare};
use argosmith_lab::Lab;
use argosmith_tests::{ci, fleet, github, standard};

const SCALE_SET: &str = "AutoscalingRunnerSet";

fn pool(name: &str, most: i64) -> RunnerPool {
    runner_pool!(name = name, runners = 0..=most, ..standard())
}

fn tree(pools: Vec<RunnerPool>) -> Tree {
    let cluster = cluster!(argocd = argocd!(self_managed = false), ..ci());
    fleet![
        cluster,
        secret!(provider = Provider::Person, ..github()),
        pools
    ]
    .check()
    .tree()
}

/// The verdict on each pool, and whether it is a destruction.
fn verdicts(before: &Tree, after: &Tree) -> BTreeMap<String, (&'static str, bool)> {
    let [before, after] =
        [before, after].map(|tree| argosmith_tests::snapshot_of(tree.clone(), Tree::new()));
    let mut verdicts = BTreeMap::new();
    // A subject's worst change comes first.
    for change in compare(&before, &after)
        .changes
        .into_iter()
        .filter(|change| change.subject.kind != "label")
    {
        let verdict = (
            change.verdict.name,
            change.verdict.impact == Impact::Destruction,
        );
        verdicts.entry(change.subject.name).or_insert(verdict);
    }
    verdicts
}

/// The UID of each object of a kind, by name.
fn uids(lab: &Lab, kind: &str) -> BTreeMap<String, String> {
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let objects = lab.list(kind);
    objects
        .iter()
        .map(|object| {
            (
                text(&object["metadata"]["name"]),
                text(&object["metadata"]["uid"]),
            )
        })
        .collect()
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn argo_cd_does_what_the_plan_says() {
    let kept = runner_pool!(set = "kept", deletion = Deletion::Keep, ..pool("kept", 6));
    let first = tree(vec![
        pool("grown", 1),
        pool("removed", 2),
        pool("misnamed", 3),
        pool("moved", 4),
        pool("regrouped", 5),
        kept,
    ]);
    let staying = vec![
        pool("grown", 9),
        pool("renamed", 3),
        runner_pool!(set = "other", ..pool("regrouped", 5)),
    ];
    let moved = runner_pool!(namespace = "elsewhere", ..pool("moved", 4));
    let second = tree([staying.clone(), vec![moved]].concat());
    let predicted = verdicts(&first, &second);
    let names: Vec<_> = predicted
        .iter()
        .map(|(pool, (verdict, _))| (pool.as_str(), *verdict))
        .collect();
    assert_eq!(
        names,
        [
            ("grown", "updated"),
            ("kept", "left-running"),
            ("misnamed", "renamed"),
            ("moved", "moved-to-namespace"),
            ("regrouped", "moved-to-set"),
            ("removed", "pool-removed"),
        ]
    );

    let lab = Lab::argocd();
    let repo = lab.repo("https://github.com/acme/gitops");
    repo.replace("manifests", first.clone()).commit("Start");
    lab.apply(&first["ci/install/argocd-cm.yaml"]);
    lab.apply(&first["ci/bootstrap.yaml"]);
    for pool in predicted.keys() {
        lab.wait_healthy(pool);
    }
    let (before, applications) = (uids(&lab, SCALE_SET), uids(&lab, "Application"));

    repo.replace("manifests", second.clone())
        .commit("Change every pool");
    lab.wait("each destroyed scale set to be deleted", || {
        let live = lab.list(SCALE_SET);
        let mut destroyed = predicted.iter().filter(|(_, (_, destroyed))| *destroyed);
        destroyed.all(|(pool, _)| {
            live.iter()
                .all(|set| set["metadata"]["uid"] != before[pool])
        })
    });
    lab.wait_until(SCALE_SET, "arc-runners/grown", |set| {
        set["spec"]["maxRunners"] == 9
    });
    for pool in ["elsewhere/moved", "arc-runners/renamed"] {
        lab.wait_for(SCALE_SET, pool);
    }
    for application in ["argocd/kept", "argocd/removed", "argocd/misnamed"] {
        lab.wait_gone("Application", application);
    }
    let after = uids(&lab, SCALE_SET);
    for (pool, (verdict, destroyed)) in &predicted {
        assert_eq!(
            after.get(pool) != before.get(pool),
            *destroyed,
            "{pool} was {verdict}"
        );
    }
    assert_eq!(uids(&lab, "Application")["grown"], applications["grown"]);

    // The project stops permitting the namespace in the commit that removes the pool from it.
    lab.wait_healthy("moved");
    let mut third = tree(staying);
    let project = third.get_mut("ci/argocd/projects/ci.yaml").unwrap();
    *project = project.replace("namespace: \"*\"", "namespace: arc-*");
    assert_eq!(verdicts(&second, &third)["ci"], ("project-narrowed", true));
    repo.replace("manifests", third)
        .commit("Remove a pool and narrow its project");
    lab.wait_gone("Application", "argocd/moved");
    assert_eq!(
        uids(&lab, SCALE_SET)["moved"],
        after["moved"],
        "the pool is left running"
    );
}

/// Plain objects on a cluster whose default project is `project`.
fn shop(project: Project, kinds: &[(&str, &str)]) -> Tree {
    let object = |(api, kind): &(&str, &str)| values!({ "apiVersion": (*api), "kind": (*kind), "metadata": { "name": "shop" } });
    let objects: Vec<_> = kinds.iter().map(object).collect();
    let argocd = argocd!(self_managed = false);
    fleet![
        cluster!(argocd = argocd, arc = unset, project = project, ..ci()),
        app!(
            name = "shop",
            clusters = [ci()],
            namespace = "shop",
            objects = objects
        )
    ]
    .check()
    .tree()
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn a_project_that_goes_as_its_apps_move_must_be_pruned_last() {
    let named = |name: &str, prune_last: bool| {
        let off = (!prune_last).then_some("PruneLast=false");
        let annotation = ("argocd.argoproj.io/sync-options", off);
        shop(
            project!(name = name, annotations = [annotation]),
            &[("v1", "ConfigMap")],
        )
    };
    let (first, second, third) = (
        named("first", true),
        named("second", false),
        named("third", true),
    );
    assert_eq!(verdicts(&first, &second)["first"].0, "unused-removed");
    assert_eq!(verdicts(&second, &third)["second"].0, "project-in-use");

    let lab = Lab::argocd();
    let repo = lab.repo("https://github.com/acme/gitops");
    repo.replace("manifests", first.clone()).commit("Start");
    lab.apply(&first["ci/install/argocd-cm.yaml"]);
    lab.apply(&first["ci/bootstrap.yaml"]);
    lab.wait_healthy("shop");

    repo.replace("manifests", second).commit("Rename it");
    lab.wait_gone("AppProject", "argocd/first");
    lab.wait_healthy("bootstrap");

    repo.replace("manifests", third).commit("Rename it again");
    lab.wait_until("Application", "argocd/bootstrap", |root| {
        let message = root["status"]["operationState"]["message"].as_str();
        message.is_some_and(|text| {
            text.contains("waiting for deletion of argoproj.io/AppProject/second")
        })
    });
    // Nothing marks the end of a wait that has none.
    std::thread::sleep(std::time::Duration::from_secs(15));
    assert_eq!(
        lab.wait_for("Application", "argocd/shop")["spec"]["project"],
        "second"
    );
    assert!(lab.get("AppProject", "argocd/second").is_some());
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn an_app_that_stays_does_not_prune_what_its_project_forbids() {
    let kinds = [
        ("v1", "ConfigMap"),
        ("rbac.authorization.k8s.io/v1", "ClusterRole"),
    ];
    let first = shop(project!(), &kinds);
    let second = shop(project!(cluster_kinds = ["Namespace"]), &kinds[..1]);
    assert_eq!(verdicts(&first, &second)["ci"], ("project-narrowed", true));

    let lab = Lab::argocd();
    let repo = lab.repo("https://github.com/acme/gitops");
    repo.replace("manifests", first.clone()).commit("Start");
    lab.apply(&first["ci/install/argocd-cm.yaml"]);
    lab.apply(&first["ci/bootstrap.yaml"]);
    lab.wait_healthy("shop");

    // The root and the app race. This is the order in which the root wins.
    let (project, mut halfway) = ("ci/argocd/projects/ci.yaml", first);
    halfway.insert(project.into(), second[project].clone());
    repo.replace("manifests", halfway).commit("Narrow");
    lab.wait_until("AppProject", "argocd/ci", |project| {
        project["spec"]["clusterResourceWhitelist"][0]["kind"] == "Namespace"
    });
    let commit = repo.replace("manifests", second).commit("Remove the role");
    lab.wait_until("Application", "argocd/shop", |app| {
        let sync = &app["status"]["sync"];
        sync["revision"] == commit && sync["status"] == "Synced"
    });
    assert!(lab.get("ClusterRole", "shop").is_some());
}
