//! What a merge does to each object.

use argosmith::prelude::*;
use argosmith_cli::commands::plan::{COMMENT_LIMIT, human, json, markdown};
use argosmith_cli::tree::Tree;
use argosmith_cli::tree::compare::{Action, Comparison, compare};
use argosmith_tests::{Case, ci, fleet, snapshot_of};

use crate::merges::{annotated, definition, deployment, disk, merges, object};
use crate::support::*;

/// The plan for a fleet whose folders change, as if it had been rendered.
fn between(mut case: Case, before: Tree, after: Tree) -> Comparison {
    for path in before.keys() {
        case = case.file(
            path,
            &object("v1", "ConfigMap", &path.replace('/', "."), ""),
        );
    }
    let tree = tree(case);
    let [before, after] = [before, after].map(|files| snapshot_of(tree.clone(), files));
    let mut plan = compare(&before, &after);
    plan.is_rendered = true;
    plan
}

fn folder(name: &str, namespace: &str) -> App {
    let source = directory!(path = name);
    app!(name, clusters = [ci()], namespace, source)
}

/// The files of the apps `a` and `b`.
fn files(a: &[&str], b: &[&str]) -> Tree {
    let text = |objects: &[&str]| objects.join("\n---\n").replace("NAME", "acme");
    Tree::from([
        ("a/all.yaml".into(), text(a)),
        ("b/all.yaml".into(), text(b)),
    ])
}

fn two_apps() -> Case {
    fleet![folder("a", "shop"), folder("b", "shop")]
}

#[test]
fn each_merge_has_its_verdict() {
    let mut wrong = Vec::new();
    for merge in merges() {
        let [before, after] = [0, 1].map(|version| merge.files(version, false));
        let plan = between(fleet![merge.app(false)], before, after);
        let first = &plan.objects[0].changes[0];
        let said = (plan.changes[0].verdict.name, first.action, first.restarts);
        if said != (merge.verdict, merge.action, merge.restarts) {
            wrong.push(format!("{}: {said:?} {:?}", merge.name, lines(&plan)));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_dropped_crd_names_its_resources_in_other_apps() {
    let (crd, disk) = (definition(), disk());
    let plan = between(two_apps(), files(&[&crd], &[&disk]), files(&[], &[&disk]));
    assert_eq!(
        change(&plan, "crd-dropped").details,
        [
            "pruning it deletes every Disk on the cluster",
            "pruning it deletes Disk shop/data of b"
        ]
    );
}

#[test]
fn a_renamed_claim_is_deleted_and_a_moved_one_handed_over() {
    let claim = |name| object("v1", "PersistentVolumeClaim", name, "");
    let before = || files(&[&claim("old")], &[]);
    let plan = between(two_apps(), before(), files(&[&claim("new")], &[]));
    let details = change(&plan, "objects-deleted").details.join("\n");
    assert!(details.contains("shop/new is a new object"), "{details}");
    let plan = between(two_apps(), before(), files(&[], &[&claim("old")]));
    change(&plan, "objects-handed-over");
    assert_eq!(plan.objects[0].changes[0].action, Action::Move);
}

#[test]
fn a_pool_misses_its_account_and_its_policy() {
    let account = object("v1", "ServiceAccount", "robot", "");
    let policy = |name, component| {
        let labels = format!("{{app.kubernetes.io/component: {component}}}");
        let spec = format!("spec: {{podSelector: {{matchLabels: {labels}}}}}");
        object("networking.k8s.io/v1", "NetworkPolicy", name, &spec)
    };
    let plan = |before: &[&str], after: &[&str]| {
        let pool = runner_pool!(service_account = "robot", ..pool("linux"));
        let case = fleet![pool, folder("a", "arc-runners"), folder("b", "shop")];
        between(case, files(before, &[]), files(after, &[]))
    };
    let (guard, other) = (policy("jobs", "runner"), policy("jobs", "cache"));
    assert_eq!(
        change(&plan(&[&account], &[]), "object-in-use").details,
        ["the pool linux uses it"]
    );
    for after in [&[][..], &[other.as_str()]] {
        assert_eq!(
            change(&plan(&[&guard], after), "pool-unguarded").line(),
            "linux on ci: NetworkPolicy arc-runners/jobs no longer guards it"
        );
    }
    let renamed = policy("runners", "runner");
    for harmless in [plan(&[&other], &[]), plan(&[&guard], &[&renamed])] {
        assert_eq!(harmless.changes.len(), 1, "{:?}", lines(&harmless));
        change(&harmless, "updated");
    }
}

#[test]
fn a_database_may_grow_and_not_shrink() {
    let database = |size: &str| {
        let spec = format!("spec: {{storage: {{size: {size}}}}}");
        files(
            &[&object("postgresql.cnpg.io/v1", "Cluster", "db", &spec)],
            &[],
        )
    };
    for (size, verdict) in [("1Gi", "volume-change-refused"), ("3072Mi", "updated")] {
        let plan = between(two_apps(), database("2Gi"), database(size));
        assert_eq!(plan.changes[0].verdict.name, verdict);
    }
}

#[test]
fn a_change_that_argo_cd_does_not_send_is_not_refused() {
    let job = |image| {
        let spec = format!("spec: {{template: {{spec: {{containers: [{{image: {image}}}]}}}}}}");
        object("batch/v1", "Job", "job", &spec)
    };
    let hook = |image| annotated(&job(image), "helm.sh/hook: pre-upgrade");
    let plan = between(
        two_apps(),
        files(&[&hook("a")], &[]),
        files(&[&hook("b")], &[]),
    );
    change(&plan, "updated");
    let ignored = ignore_difference!(
        group = "batch",
        kind = "Job",
        json_pointers = ["/spec/template"]
    );
    for (respects, verdict) in [(true, "updated"), (false, "change-refused")] {
        let app = app!(
            ignore_differences = [ignored.clone()],
            sync = sync!(respect_ignore_differences = respects),
            ..folder("a", "shop")
        );
        let [before, after] = ["a", "b"].map(|image| files(&[&job(image)], &[]));
        change(&between(fleet![app], before, after), verdict);
    }
}

#[test]
fn noise_is_folded_and_a_secrets_data_never_shown() {
    let version = |number: u32| {
        let labels = format!("a, labels: {{helm.sh/chart: web-{number}}}");
        let data = format!("immutable: true, stringData: {{replicas: hunter{number}}}");
        let template = format!("metadata: {{annotations: {{checksum/config: c{number}}}, labels");
        let web = (deployment().replace("metadata: {labels", &template))
            .replace("web:1", &format!("web:{number}"));
        let secret = object("v1", "Secret", "login", &data);
        files(&[&object("v1", "ConfigMap", &labels, ""), &web], &[&secret])
    };
    let plan = between(two_apps(), version(1), version(2));
    let text = plain(&human(&plan, "HEAD"));
    for line in [
        "~ Deployment shop/web restarts: image web:1 → web:2\n",
        "~ 1 object: only version labels or checksums\n",
        "! Secret shop/login is refused",
    ] {
        assert!(text.contains(line), "{text}");
    }
    for shown in [text, markdown(&plan, "HEAD"), json(&plan, "HEAD", None)] {
        assert!(!shown.contains("hunter") && !shown.contains("checksum/"));
    }
}

#[test]
fn a_comment_leads_with_the_verdicts_and_fits() {
    let names = Vec::from_iter((0..100).map(|number| format!("app-{number}")));
    let version = |value: &str| {
        let map = |number| {
            let data = format!("immutable: {}, data: {{a: {value}}}", number == 0);
            object("v1", "ConfigMap", &format!("map-{number:040}"), &data)
        };
        let text = Vec::from_iter((0..30).map(map)).join("\n---\n");
        Tree::from_iter(
            names
                .iter()
                .map(|it| (format!("{it}/a.yaml"), text.clone())),
        )
    };
    let apps = Vec::from_iter(names.iter().map(|name| folder(name, name)));
    let text = markdown(&between(fleet![apps], version("a"), version("b")), "HEAD");
    assert!(text.len() <= COMMENT_LIMIT, "{}", text.len());
    let at = |words: &str| text.find(words).unwrap_or_else(|| panic!("{text}"));
    assert!(at("data cannot change") < at("#### Objects"));
    assert!(at("#### Objects") < at("more do not fit in a comment.** `cargo xtask plan --render`"));
    let count = |tag: &str| text.matches(tag).count();
    assert_eq!(count("<details>"), count("</details>"));
}
