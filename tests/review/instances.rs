//! What a plan says of roots, and of what deletions depend on.

use argosmith::prelude::*;
use argosmith_cli::tree::Tree;
use argosmith_cli::tree::compare::Impact;
use argosmith_tests::{ci, fleet, github};

use crate::support::*;

#[test]
fn a_first_commit_only_adds() {
    let plan = plan_trees(Tree::new(), tree(fleet![pool("linux")]));
    change(&plan, "argocd-added");
    assert!(lines(&plan).contains(&"added: linux on ci: added, with 0 to 10 runners".into()));
    assert_eq!(plan.count(Impact::Addition), plan.changes.len());
}

#[test]
fn a_renamed_root_is_a_destruction() {
    let renamed = cluster!(argocd = argocd!(root_name = "root"), ..ci());
    let plan = plan(fleet![pool("linux")], fleet![renamed, pool("linux")]);
    assert_eq!(
        change(&plan, "root-renamed").line(),
        "root bootstrap on ci: renamed to root"
    );
    assert_eq!(plan.denied().count(), 1);
}

#[test]
fn the_live_root_does_not_follow_a_new_branch() {
    let moved = cluster!(argocd = argocd!(revision = "live"), ..ci());
    let plan = plan(fleet![pool("linux")], fleet![moved, pool("linux")]);
    assert_eq!(
        change(&plan, "root-changed").summary,
        "revision main → live"
    );
    assert_eq!(plan.denied().count(), 0);
}

#[test]
fn removing_an_instance_abandons_what_it_runs() {
    let lab = || cluster!(name = "lab", ..ci());
    let plan = plan(
        fleet![lab(), runner_pool!(clusters = [lab()], ..pool("linux"))],
        fleet![],
    );
    assert_eq!(lines(&plan), ["argocd-removed: Argo CD on lab: removed"]);
    assert!(plan.changes[0].details[0].starts_with("leaves 1 pool and"));
}

#[test]
fn terraform_is_not_applied_by_a_merge() {
    let elsewhere = runner_pool!(namespace = "other", ..pool("arm"));
    let (before, after) = (fleet![pool("linux")], fleet![pool("linux"), elsewhere]);
    let plan = plan_trees(before.check().tree(), after.check().tree());
    assert!(
        change(&plan, "install-changed").fields[0]
            .name
            .starts_with("manifests/ci/terraform/")
    );
}

const PROJECT: &str = "ci/argocd/projects/ci.yaml";

#[test]
fn a_project_that_narrows_as_a_pool_leaves_strands_it() {
    let other = || runner_pool!(namespace = "other", cpu = "1", ..pool("arm"));
    let narrow = |tree| edited(tree, PROJECT, "namespace: \"*\"", "namespace: \"ar*\"");
    let (both, one) = (
        tree(fleet![pool("linux"), other()]),
        tree(fleet![pool("linux")]),
    );
    let together = plan_trees(both.clone(), narrow(one.clone()));
    assert_eq!(
        change(&together, "project-narrowed").details,
        ["arm on ci: namespace other is no longer permitted"]
    );
    assert_eq!(
        plan_trees(one.clone(), narrow(one.clone()))
            .denied()
            .count(),
        0
    );

    let denial =
        "spec:\n  namespaceResourceBlacklist: [{group: actions.github.com, kind: \"*\"}]\n";
    let by_kind = plan_trees(both, edited(one, PROJECT, "spec:\n", denial));
    assert_eq!(
        change(&by_kind, "project-narrowed").details,
        ["arm on ci: kind AutoscalingRunnerSet is no longer permitted"]
    );
}

#[test]
fn a_project_waits_for_its_apps_only_with_a_finalizer() {
    let (before, mut after) = (tree(fleet![pool("linux")]), tree(fleet![]));
    after.remove(PROJECT);
    assert_eq!(
        plan_trees(before.clone(), after.clone()).denied().count(),
        1
    );
    let unguarded = edited(
        before,
        PROJECT,
        "resources-finalizer.argocd.argoproj.io",
        "example.com/other",
    );
    change(&plan_trees(unguarded, after), "project-removed");
}

#[test]
fn a_controller_that_goes_with_its_pools_strands_them() {
    let plan_of = |before| plan(before, fleet![cluster!(arc = unset, ..ci())]);
    let together = plan_of(fleet![pool("linux")]);
    assert_eq!(
        change(&together, "controller-removed").details,
        ["linux on ci: may hang in deletion"]
    );
    assert_eq!(
        plan_of(fleet![])
            .denied()
            .map(|one| one.line())
            .collect::<Vec<_>>(),
        ["arc-controller on ci: removed"]
    );
}

#[test]
fn a_cluster_that_goes_with_its_apps_strands_them() {
    let mut before = tree(fleet![
        edge("edge"),
        runner_pool!(clusters = [edge("edge")], ..pool("linux"))
    ]);
    before.insert(
        "ci/argocd/secrets/edge.yaml".into(),
        "{apiVersion: v1, kind: Secret, metadata: {name: edge, labels: {argocd.argoproj.io/secret-type: cluster}},
          stringData: {name: edge, server: 'https://edge.example.com'}}".into(),
    );
    let plan = plan_trees(before, tree(fleet![]));
    assert_eq!(
        change(&plan, "cluster-removed").details,
        [
            "arc-controller on edge: may be left running",
            "linux on edge: may be left running"
        ]
    );
}

#[test]
fn a_base_that_is_not_yaml_cannot_hide_a_removal() {
    let set = "ci/argocd/applicationsets/github-runners.yaml";
    let conflicted = edited(
        tree(fleet![pool("linux")]),
        set,
        "spec:\n  goT",
        "<<<<<<< HEAD\nspec:\n  goT",
    );
    let plan = plan_trees(conflicted, tree(fleet![]));
    assert_eq!(
        change(&plan, "unreadable").line(),
        format!("file manifests/{set} on the base: cannot be read")
    );
}

#[test]
fn a_base_as_windows_saves_it_is_the_same() {
    let tree = tree(fleet![pool("linux")]);
    let saved = |(path, text): (&String, &String)| {
        (
            path.clone(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        )
    };
    assert_eq!(
        lines(&plan_trees(tree.iter().map(saved).collect(), tree.clone())),
        [""; 0]
    );
}

#[test]
fn a_credential_that_goes_with_its_pool_strands_it() {
    let with_secret = |secret: Secret, pools: Vec<RunnerPool>| fleet![secret, pools].check().tree();
    let before = with_secret(github(), vec![pool("linux")]);
    let together = plan_trees(before.clone(), with_secret(github(), vec![]));
    assert_eq!(
        change(&together, "credential-removed").line(),
        "secret arc-runners/arc-org-github-secret on ci: removed together with what needs it"
    );
    let kept = secret!(
        also_in = [(ci(), ["arc-runners"])],
        kind = SecretKind::GitHubToken,
        ..github()
    );
    assert_eq!(
        plan_trees(before, with_secret(kept, vec![]))
            .denied()
            .count(),
        1
    );
}

#[test]
fn a_secret_that_argo_cd_delivers_follows_its_pool_and_outlives_it() {
    let external = || {
        secret!(
            provider = external_secret!(store = "vault", entry = "github"),
            ..github()
        )
    };
    let in_namespace = |namespace: &str| {
        fleet![
            external(),
            runner_pool!(namespace = namespace, ..pool("linux"))
        ]
        .check()
        .tree()
    };
    let plan = plan_trees(in_namespace("old"), in_namespace("new"));
    assert!(
        !change(&plan, "moved-to-namespace")
            .details
            .concat()
            .contains("stays behind")
    );
    assert_eq!(plan.denied().count(), 1, "{:#?}", lines(&plan));
}

#[test]
fn a_clusters_new_address_is_a_disruption_and_its_new_alias_is_no_move() {
    let remote = |cluster: Cluster| {
        fleet![
            runner_pool!(clusters = [&cluster], ..pool("linux")),
            cluster
        ]
    };
    let at = |server: &str| remote(cluster!(server = server, auth = Auth::Gcp, ..edge("edge")));
    change(
        &plan(at("https://a.example.com"), at("https://b.example.com")),
        "server-changed",
    );
    let aliased = plan(
        remote(edge("edge")),
        remote(cluster!(argocd_name = "eu", ..edge("edge"))),
    );
    assert_eq!(aliased.denied().count(), 0, "{:#?}", lines(&aliased));
}

#[test]
fn a_project_that_nothing_uses_can_go() {
    let project = project!(name = "shop", clusters = [ci()]);
    assert_eq!(
        lines(&plan(fleet![project], fleet![])),
        ["unused-removed: project shop on ci: removed"]
    );
}

#[test]
fn a_cluster_that_the_repository_stops_registering_is_a_disruption() {
    let with = |auth: Auth| {
        fleet![cluster!(
            server = "https://edge.example.com",
            auth = auth,
            ..edge("edge")
        )]
    };
    assert_eq!(
        change(
            &plan(with(Auth::Gcp), with(Auth::External)),
            "cluster-unregistered"
        )
        .line(),
        "cluster edge on ci: is left to another tool to register"
    );
    assert_eq!(
        plan(with(Auth::External), with(Auth::Gcp)).count(Impact::Disruption),
        0
    );
}

#[test]
fn an_argo_cd_on_kustomize_needs_server_side_apply_too() {
    let off = values!({ "spec": { "syncPolicy": { "syncOptions": [] } } });
    let installed = |install| {
        fleet![cluster!(
            argocd = argocd!(install = install, patch = patch!(application = &off)),
            ..ci()
        )]
    };
    installed(Install::Kustomize)
        .check()
        .only("client-side-apply");
    installed(Install::Helm).clean();
}
