//! What a plan says of apps whose sources are in the repository.

use argosmith::prelude::*;
use argosmith_cli::tree::compare::{Comparison, compare};
use argosmith_cli::tree::{Snapshot, Tree};
use argosmith_tests::fleet;

use crate::support::*;

pub const AUTOMATED: &str = "syncPolicy: {automated: {prune: true}}";

pub fn spec(source: &str, namespace: &str, sync: &str) -> String {
    format!(
        "{{project: ci, source: {{{source}}}, destination: {{name: in-cluster, namespace: '{namespace}'}}, {sync}}}"
    )
}

pub fn folder(path: &str) -> String {
    format!("repoURL: '{REPO}', targetRevision: main, path: '{path}'")
}

pub fn application(name: &str, source: &str, sync: &str) -> String {
    format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {},
          metadata: {{name: {name}, finalizers: [resources-finalizer.argocd.argoproj.io]}}}}",
        spec(source, "shop", sync)
    )
}

pub fn object(kind: &str, name: &str, rest: &str) -> String {
    format!("---\n{{apiVersion: v1, kind: {kind}, metadata: {{name: {name}}}, {rest}}}\n")
}

/// A fleet whose root also syncs `objects`, in a repository with `files`.
pub fn version(objects: &[&str], files: &[(&str, &str)]) -> Snapshot {
    let mut tree = tree(fleet![]);
    tree.insert("ci/argocd/own.yaml".into(), objects.join("\n---\n"));
    argosmith_tests::snapshot_of(
        tree,
        files
            .iter()
            .map(|(path, text)| (path.to_string(), text.to_string()))
            .collect::<Tree>(),
    )
}

/// The plan for an edit of the one file of the app `web`.
pub fn edit(sync: &str, before: &str, after: &str) -> Comparison {
    let web = application("web", &folder("apps/web"), sync);
    compare(
        &version(&[&web], &[("apps/web/all.yml", before)]),
        &version(&[&web], &[("apps/web/all.yml", after)]),
    )
}

#[test]
fn an_edited_manifest_updates_its_app() {
    let web = |replicas| {
        object(
            "Deployment",
            "web",
            &format!("spec: {{replicas: {replicas}}}"),
        )
    };
    assert_eq!(
        lines(&edit(AUTOMATED, &web(2), &web(3))),
        ["updated: web on ci: Deployment shop/web replicas 2 → 3"]
    );
    change(&edit("", &web(2), &web(3)), "updated-on-sync");
}

#[test]
fn a_pruned_object_is_a_destruction_unless_git_holds_all_of_it() {
    let [service, claim, settings] = [
        ("Service", "web"),
        ("PersistentVolumeClaim", "data"),
        ("ConfigMap", "settings"),
    ]
    .map(|(kind, name)| object(kind, name, ""));
    let all = [&*service, &claim, &settings].concat();
    assert_eq!(
        lines(&edit(AUTOMATED, &all, &service)),
        [
            "objects-deleted: web on ci: PersistentVolumeClaim shop/data is deleted",
            "updated: web on ci: ConfigMap shop/settings is removed",
        ]
    );
    change(
        &edit("syncPolicy: {automated: {}}", &all, &service),
        "left-running",
    );
    let guarded = all.replace(
        "{name: data}",
        "{name: data, annotations: {argocd.argoproj.io/sync-options: Prune=false}}",
    );
    change(&edit(AUTOMATED, &guarded, &service), "left-running");
}

#[test]
fn an_object_that_changes_app_is_a_disruption() {
    let apps = ["web", "db"].map(|name| application(name, &folder(name), AUTOMATED));
    let claim = object("PersistentVolumeClaim", "data", "");
    let held_by = |file| version(&[&apps[0], &apps[1]], &[(file, &claim)]);
    let plan = compare(&held_by("web/data.yaml"), &held_by("db/data.yaml"));
    assert_eq!(
        change(&plan, "objects-handed-over").summary,
        "PersistentVolumeClaim shop/data moves to db"
    );
}

#[test]
fn removing_the_owner_of_a_namespace_names_its_other_tenants() {
    let [web, db] = ["web", "db"].map(|name| application(name, &folder(name), AUTOMATED));
    let manifests =
        object("Namespace", "shop", "") + &object("CustomResourceDefinition", "carts", "");
    let files = [("web/all.yaml", &*manifests)];
    let plan = compare(&version(&[&web, &db], &files), &version(&[&db], &files));
    assert_eq!(
        change(&plan, "app-removed").details,
        [
            "deletes Namespace shop",
            "deletes what db runs in namespace shop"
        ]
    );
}

#[test]
fn removing_a_parent_cascades_to_its_children() {
    let parent = application("team", &folder("team"), AUTOMATED);
    let child = application("web", &folder("web"), AUTOMATED);
    let child = child.replace("name: web,", "name: web, namespace: argocd,");
    let files = [("team/web.yaml", &*child)];
    let plan = compare(&version(&[&parent], &files), &version(&[], &files));
    assert_eq!(
        lines(&plan),
        [
            "app-removed: team on ci: removed",
            "app-removed: web on ci: removed"
        ]
    );
}

#[test]
fn a_chart_has_versions_values_and_a_release() {
    let chart = |chart: &str, version_of: &str, helm: &str| {
        let source = format!(
            "repoURL: 'https://charts.example.com', chart: {chart}, targetRevision: {version_of}, helm: {{{helm}}}"
        );
        version(&[&application("db", &source, AUTOMATED)], &[])
    };
    let before = chart("redis", "1.0.0", "valuesObject: {replicas: 1}");
    let bumped = compare(&before, &chart("redis", "1.1.0", "values: 'replicas: 2'"));
    assert_eq!(
        lines(&bumped),
        ["not-rendered: db on ci: replicas 1 → 2, chart version 1.0.0 → 1.1.0 (not rendered)"]
    );
    let renamed = compare(
        &before,
        &chart(
            "redis",
            "1.0.0",
            "releaseName: cache, valuesObject: {replicas: 1}",
        ),
    );
    assert_eq!(
        lines(&renamed),
        ["release-renamed: db on ci: release db → cache"]
    );
    change(
        &compare(&before, &chart("valkey", "1.0.0", "")),
        "source-replaced",
    );
}

#[test]
fn a_kustomization_is_compared_by_file() {
    let web = application("web", &folder("web"), AUTOMATED);
    let with = |patch| {
        version(
            &[&web],
            &[
                ("web/kustomization.yaml", "patches: [{path: patch.yaml}]"),
                ("web/patch.yaml", patch),
            ],
        )
    };
    assert_eq!(
        lines(&compare(&with("a: 1"), &with("a: 2"))),
        ["not-rendered: web on ci: web/patch.yaml changes (not rendered)"]
    );
}

#[test]
fn of_a_long_list_only_the_changed_item_is_named() {
    let with = |size: u32| {
        object(
            "Function",
            "web",
            &format!("spec: {{args: [{}, --size={size}]}}", "x".repeat(200)),
        )
    };
    assert_eq!(
        change(&edit(AUTOMATED, &with(1), &with(2)), "updated").summary,
        "Function shop/web args[1] changes"
    );
}

#[test]
fn objects_beside_a_chart_are_told_apart_from_it() {
    let with_claim = || {
        app!(
            objects = [manifest("v1", "PersistentVolumeClaim")],
            ..chart("web")
        )
    };
    let change = |before: App, after: App| lines(&plan(fleet![before], fleet![after]));
    assert_eq!(
        change(chart("web"), with_claim()),
        ["updated: web on ci: PersistentVolumeClaim web/main is added"]
    );
    assert_eq!(
        change(with_claim(), chart("web")),
        ["objects-deleted: web on ci: PersistentVolumeClaim web/main is deleted"]
    );
    assert_eq!(
        change(
            with_claim(),
            app!(source = helm!(release_name = "site"), ..with_claim())
        ),
        ["release-renamed: web on ci: release web → site"]
    );
    assert_eq!(
        change(with_claim(), app!(source = unset, ..with_claim())),
        ["objects-deleted: web on ci: source web is removed"]
    );
}

#[test]
fn pinning_a_folder_to_a_tag_deletes_nothing() {
    let service = object("Service", "web", "");
    let at = |revision: &str| {
        let source = folder("apps/web").replace("main", revision);
        version(
            &[&application("web", &source, AUTOMATED)],
            &[("apps/web/a.yaml", &service)],
        )
    };
    assert_eq!(
        lines(&compare(&at("main"), &at("v1"))),
        ["not-rendered: web on ci: revision main → v1 (not rendered)"]
    );
}

#[test]
fn a_database_cluster_is_in_its_namespace() {
    let in_namespace = |namespace: &str| {
        let database = manifest("postgresql.cnpg.io/v1", "Cluster");
        fleet![app!(
            source = unset,
            objects = [database],
            namespace = namespace,
            ..chart("db")
        )]
    };
    assert_eq!(
        change(
            &plan(in_namespace("old"), in_namespace("new")),
            "moved-to-namespace"
        )
        .details,
        ["deletes Cluster old/main"]
    );
}

#[test]
fn a_path_that_leaves_the_repository_reads_nothing_in_it() {
    let web = application("web", &folder("../apps/web"), AUTOMATED);
    let with = |name| {
        version(
            &[&web],
            &[("apps/web/a.yaml", &object("Service", name, ""))],
        )
    };
    assert_eq!(lines(&compare(&with("a"), &with("b"))), [""; 0]);
}

#[test]
fn an_applications_own_settings_are_told_as_the_config_has_them() {
    let careful = app!(
        deletion = Deletion::Keep,
        sync = sync!(prune_last = true),
        ..chart("web")
    );
    assert_eq!(
        change(&plan(fleet![chart("web")], fleet![careful]), "updated").summary,
        "deletion cascade → keep, sync option PruneLast none → true"
    );
}

#[test]
fn an_app_that_holds_the_same_objects_under_a_new_name_is_renamed() {
    let role = manifest("rbac.authorization.k8s.io/v1", "ClusterRole");
    let named = |name| {
        fleet![app!(
            name = name,
            source = unset,
            objects = [role.clone()],
            ..chart("web")
        )]
    };
    let plan = plan(named("main"), named("viewers"));
    assert_eq!(lines(&plan), ["renamed: main on ci: renamed to viewers"]);
    assert_eq!(
        plan.changes[0].details,
        ["deletes ClusterRole main, unless viewers takes it over first"]
    );
}

#[test]
fn a_removed_app_names_the_source_that_only_a_tool_can_read() {
    let elsewhere = directory!(
        repo = "https://github.com/acme/web",
        revision = "v1",
        path = "k8s"
    );
    let plan = plan(fleet![app!(source = elsewhere, ..chart("web"))], fleet![]);
    assert_eq!(
        change(&plan, "app-removed").details,
        ["deletes the objects of source k8s"]
    );
}

#[test]
fn dropping_a_wrapper_chart_drops_its_templates() {
    let chart = "name: runners\ndependencies:\n- {name: gha-runner-scale-set, version: 0.14.2}";
    let files = [
        ("wrapper/Chart.yaml", chart),
        ("wrapper/templates/account.yaml", ""),
    ];
    let wrapped = runner_pool!(
        wrapper_chart = wrapper_chart!(path = "wrapper"),
        ..pool("linux")
    );
    let [before, after] = [wrapped, pool("linux")].map(|pool| with_files(fleet![pool], &files));
    change(&compare(&before, &after), "source-replaced");
}
