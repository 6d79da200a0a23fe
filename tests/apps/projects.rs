//! Default and declared projects.

use argosmith::prelude::*;
use argosmith_tests::{Checked, ci, fleet};

use crate::{chart, spoke, yaml};

/// Each project's name, with the clusters that it may deploy to.
fn projects(checked: &Checked) -> Vec<String> {
    let describe = |project: &argosmith_argocd::Object| {
        let destinations = project.object["spec"]["destinations"].items().iter();
        let clusters: Vec<_> = destinations
            .map(|one| one["name"].as_str().unwrap_or("ci"))
            .collect();
        format!(
            "{}: {}",
            project.object["metadata"]["name"].text(),
            clusters.join(" ")
        )
    };
    checked
        .plan
        .deployment
        .objects_of("AppProject")
        .map(describe)
        .collect()
}

fn in_production(project: Project, us: Cluster) -> Checked {
    let production = environment!(name = "production", project = project);
    fleet![
        cluster!(environment = &production, ..spoke("eu")),
        cluster!(environment = &production, ..us),
        app!(name = "web", clusters = [&production], ..chart()),
        production,
    ]
    .check()
}

#[test]
fn one_for_each_cluster_or_environment() {
    let cases = [
        (project!(), &["ci: ci", "eu: eu", "us: us"][..], "us"),
        (
            project!(name_prefix = "p-"),
            &["ci: ci", "p-eu: eu", "p-us: us"],
            "p-us",
        ),
        (
            project!(name_prefix = "p-", per_environment = true),
            &["ci: ci", "p-production: eu us"],
            "p-production",
        ),
        (project!(name = "shop"), &["ci: ci", "shop: eu us"], "shop"),
        (
            project!(name = "theirs", external = true),
            &["ci: ci"],
            "theirs",
        ),
    ];
    for (project, expected, name) in cases {
        let checked = in_production(project, spoke("us"));
        assert!(checked.findings.is_empty(), "{}", checked.report());
        assert_eq!(projects(&checked), expected);
        assert_eq!(checked.application("us-web")["spec"]["project"], name);
    }
}

#[test]
fn clusters_that_share_a_project_cannot_differ_in_it() {
    let us = cluster!(project = project!(description = "Ours"), ..spoke("us"));
    let production = environment!(name = "production", project = project!(name = "shop"));
    let eu = cluster!(environment = &production, ..spoke("eu"));
    fleet![eu, cluster!(environment = &production, ..us), production]
        .check()
        .only("project-conflict");
}

#[test]
fn a_declared_project_can_be_an_environments() {
    let shop = project!(name = "shop", clusters = [ci()]);
    let production = environment!(name = "production", project = shop.clone());
    let checked = fleet![
        cluster!(environment = &production, ..spoke("eu")),
        production,
        shop
    ]
    .clean();
    assert_eq!(projects(&checked), ["ci: ci", "shop: ci eu"]);
}

#[test]
fn a_project_is_the_same_with_and_without_its_apps() {
    let shop = || project!(name = "shop", clusters = [ci(), spoke("edge")]);
    let web = app!(
        name = "web",
        clusters = [spoke("edge")],
        project = shop(),
        ..chart()
    );
    let (with, without) = (
        fleet![spoke("edge"), shop(), web].clean().tree(),
        fleet![spoke("edge"), shop()].clean().tree(),
    );
    assert_eq!(
        without
            .keys()
            .filter(|path| path.contains("/projects/"))
            .count(),
        3
    );
    assert!(without.iter().all(|(path, text)| with[path] == *text));
}

#[test]
fn every_field_of_a_project() {
    let checked = fleet![
        spoke("edge"),
        project!(
            name = "shop",
            clusters = [spoke("edge")],
            namespaces = ["shop", "shop-*"],
            sources = ["oci://ghcr.io/acme/*"],
            cluster_kinds = [],
            namespaced_kinds = ["apps/*", "Service"],
            denied_namespaced_kinds = ["apps/DaemonSet"],
            source_namespaces = ["shop-apps"],
            roles = [project_role!(
                name = "dev",
                groups = ["acme:shop"],
                grants = [Grant::Logs, Grant::Sync],
                applications = ["edge-*"]
            )],
            sync_windows = [
                sync_window!(
                    kind = WindowKind::Deny,
                    schedule = "0 22 * * *",
                    duration = "8h"
                ),
                sync_window!(
                    kind = WindowKind::Allow,
                    schedule = "0 9 * * 1",
                    duration = "1h",
                    clusters = [spoke("edge")],
                    manual_sync = true
                ),
            ],
        ),
    ]
    .clean();
    let expected = "
        sourceRepos: ['https://github.com/acme/gitops', ghcr.io/acme/*]
        sourceNamespaces: [shop-apps]
        destinations: [{name: edge, namespace: shop}, {name: edge, namespace: shop-*}]
        namespaceResourceWhitelist: [{group: apps, kind: '*'}, {group: '', kind: Service}]
        namespaceResourceBlacklist: [{group: apps, kind: DaemonSet}]
        roles:
          - name: dev
            groups: ['acme:shop']
            policies:
              - p, proj:shop:dev, applications, get, shop/edge-*, allow
              - p, proj:shop:dev, applications, sync, shop/edge-*, allow
              - p, proj:shop:dev, logs, get, shop/edge-*, allow
        syncWindows:
          - {kind: deny, schedule: 0 22 * * *, duration: 8h, applications: ['*']}
          - {kind: allow, schedule: 0 9 * * 1, duration: 1h, clusters: [edge], manualSync: true}";
    assert_eq!(
        checked.yaml("ci/argocd/projects/shop.yaml")["spec"],
        yaml(expected)
    );
}

#[test]
fn a_project_goes_to_each_argo_cd_with_that_ones_clusters() {
    let other = cluster!(name = "other", ..ci());
    let checked = fleet![
        project!(name = "shop", clusters = [selector!()]),
        spoke("edge"),
        other
    ]
    .clean();
    let destinations = |argocd| {
        checked.yaml(&format!("{argocd}/argocd/projects/shop.yaml"))["spec"]["destinations"]
            .items()
            .len()
    };
    assert_eq!((destinations("ci"), destinations("other")), (2, 1));
}

#[test]
fn a_project_with_sync_options_of_its_own_is_still_pruned_last() {
    let key = "argocd.argoproj.io/sync-options";
    for (given, written) in [
        ("Prune=confirm", "Prune=confirm,PruneLast=true"),
        ("PruneLast=false", "PruneLast=false"),
    ] {
        let shop = project!(
            name = "shop",
            clusters = [ci()],
            annotations = [(key, given)]
        );
        let project = fleet![shop].check().yaml("ci/argocd/projects/shop.yaml");
        assert_eq!(project["metadata"]["annotations"][key], written);
    }
}
