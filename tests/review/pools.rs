//! What a plan says of pools.

use argosmith::prelude::*;
use argosmith_cli::tree::compare::Impact;
use argosmith_tests::{Case, ci, fleet};

use crate::support::*;

fn linux() -> RunnerPool {
    runner_pool!(runners = 5..=25, ..pool("linux"))
}

/// The plan for one edit of the pool `linux`.
fn edit(after: RunnerPool) -> argosmith_cli::tree::compare::Comparison {
    plan(fleet![linux()], fleet![after])
}

#[test]
fn the_same_fleet_has_no_changes() {
    assert_eq!(lines(&edit(linux())), [""; 0]);
}

#[test]
fn an_update_speaks_of_the_pool() {
    let plan = edit(runner_pool!(runners = 5..=40, ..linux()));
    assert_eq!(lines(&plan), ["updated: linux on ci: max runners 25 → 40"]);
    assert_eq!(plan.count(Impact::Update), 1);

    let image = "ghcr.io/actions/actions-runner:2.331.0";
    let plan = edit(runner_pool!(
        image = image,
        env = [("CI", "true")],
        ..linux()
    ));
    assert_eq!(
        change(&plan, "updated").summary,
        format!("image ghcr.io/actions/actions-runner:2.330.0 → {image}, env CI none → true")
    );
}

#[test]
fn adding_a_pool_changes_nothing_else() {
    let plan = plan(fleet![linux()], fleet![linux(), pool("arm")]);
    assert_eq!(
        lines(&plan),
        ["added: arm on ci: added, with 0 to 10 runners"]
    );
}

#[test]
fn a_removal_names_what_goes_with_it() {
    let plan = plan(fleet![linux(), pool("arm")], fleet![pool("arm")]);
    assert_eq!(
        lines(&plan),
        [
            "pool-removed: linux on ci: removed",
            "label-lost: label linux on ci: no pool in github.com/acme takes this runs-on any more",
        ]
    );
    assert_eq!(
        plan.changes[0].details,
        ["deletes AutoscalingRunnerSet arc-runners/linux, with up to 25 runners"]
    );
}

#[test]
fn removing_the_last_pool_removes_its_set_and_says_so_once() {
    let plan = plan(fleet![linux()], fleet![]);
    assert_eq!(
        plan.denied()
            .map(|change| change.line())
            .collect::<Vec<_>>(),
        ["linux on ci: removed"]
    );
}

#[test]
fn a_pool_that_is_kept_on_removal_is_not_destroyed() {
    let kept = runner_pool!(deletion = Deletion::Keep, ..linux());
    assert_eq!(
        lines(&plan(fleet![kept], fleet![])),
        ["left-running: linux on ci: removed from Git"]
    );
}

#[test]
fn a_rename_is_a_destruction() {
    let plan = edit(runner_pool!(name = "ubuntu", ..linux()));
    assert_eq!(
        change(&plan, "renamed").line(),
        "linux on ci: renamed to ubuntu"
    );
    assert_eq!(change(&plan, "label-lost").subject.name, "linux");
    assert_eq!(plan.changes.len(), 2);
}

#[test]
fn a_short_name_is_still_seen_to_be_renamed() {
    let plan = plan(fleet![pool("r")], fleet![pool("s")]);
    assert_eq!(change(&plan, "renamed").summary, "renamed to s");
}

#[test]
fn an_unrelated_pool_is_no_rename() {
    let plan = edit(pool("arm"));
    change(&plan, "pool-removed");
    change(&plan, "added");
}

#[test]
fn renaming_either_half_of_a_pools_identity_is_a_destruction() {
    let plan_of = edit(runner_pool!(app_name = "runners", ..linux()));
    assert_eq!(
        lines(&plan_of),
        ["renamed: linux on ci: Application linux is replaced by runners"]
    );

    let plan = edit(runner_pool!(name = "ubuntu", app_name = "linux", ..linux()));
    assert_eq!(change(&plan, "renamed").summary, "renamed to ubuntu");
}

#[test]
fn a_pools_release_name_is_only_an_update() {
    let plan = edit(runner_pool!(
        release_name = "old",
        allow = [("release-name-differs", "adopted")],
        ..linux()
    ));
    assert_eq!(lines(&plan), ["updated: linux on ci: release linux → old"]);
}

#[test]
fn a_move_to_another_set_is_a_destruction() {
    let plan = edit(runner_pool!(set = "large", ..linux()));
    assert_eq!(
        lines(&plan),
        ["moved-to-set: linux on ci: moves from set github-runners to set large"]
    );
    let plan = edit(runner_pool!(set = standalone, ..linux()));
    assert_eq!(
        change(&plan, "moved-to-set").summary,
        "moves from set github-runners to the root"
    );
}

#[test]
fn a_move_to_another_set_is_safe_once_resources_are_kept() {
    let kept = runner_pool!(deletion = Deletion::Keep, ..linux());
    let plan = plan(
        fleet![kept.clone()],
        fleet![runner_pool!(set = "large", ..kept)],
    );
    change(&plan, "handed-over");
    assert_eq!(plan.denied().count(), 0);
}

#[test]
fn a_move_to_another_namespace_names_the_secret_left_behind() {
    let plan = edit(runner_pool!(namespace = "runners", ..linux()));
    let moved = change(&plan, "moved-to-namespace");
    assert_eq!(moved.line(), "linux on ci: namespace arc-runners → runners");
    let left = "Secret arc-org-github-secret stays behind in namespace arc-runners: someone must create it in namespace runners";
    assert!(moved.details.contains(&left.into()), "{:#?}", moved.details);
    assert!(
        moved
            .details
            .iter()
            .any(|line| line.contains("one scale set on GitHub"))
    );
    assert_eq!(plan.changes.len(), 1);
}

#[test]
fn a_move_to_another_cluster_is_one_destruction() {
    let there = runner_pool!(clusters = [edge("edge")], ..linux());
    let plan = plan(fleet![edge("edge"), linux()], fleet![edge("edge"), there]);
    assert_eq!(
        lines(&plan),
        ["moved-to-cluster: linux on ci: moves to cluster edge"]
    );
    assert!(plan.changes[0].details[1].contains("stays behind in namespace arc-runners on ci"));
}

#[test]
fn an_application_that_changes_cluster_leaves_its_pool_running() {
    let there = runner_pool!(
        clusters = [edge("edge")],
        app_name = "linux",
        set = standalone,
        ..linux()
    );
    let here = runner_pool!(set = standalone, ..linux());
    let plan = plan(fleet![edge("edge"), here], fleet![edge("edge"), there]);
    assert!(change(&plan, "moved-to-cluster").details[0].contains("deletes nothing on ci"));
}

#[test]
fn a_mode_that_changes_the_service_account_replaces_the_pool() {
    let in_kubernetes = runner_pool!(
        kubernetes = kubernetes!(require_job_container = true),
        ..linux()
    );
    let in_mode = |mode: &str| {
        let mut tree = tree(fleet![linux()]);
        *tree.get_mut("ci/values/ci/linux.yaml").unwrap() +=
            &format!("containerMode:\n  type: {mode}\n");
        tree
    };
    change(&edit(in_kubernetes), "pool-replaced");
    let plan = plan_trees(in_mode("kubernetes"), in_mode("dind"));
    assert_eq!(
        lines(&plan),
        ["pool-replaced: linux on ci: container mode kubernetes → docker"]
    );
    assert_eq!(
        plan.changes[0].details,
        ["ServiceAccount arc-runners/linux-gha-rs-kube-mode hangs in deletion"]
    );

    let plan = plan_trees(in_mode("kubernetes"), in_mode("kubernetes-novolume"));
    change(&plan, "container-mode-changed");
    assert_eq!(plan.denied().count(), 0);
}

#[test]
fn adding_docker_replaces_only_the_runners() {
    let plan = edit(runner_pool!(
        docker = docker!(image = "docker:28-dind"),
        ..linux()
    ));
    assert_eq!(
        change(&plan, "container-mode-changed").summary,
        "container mode none → docker"
    );
    assert_eq!(plan.denied().count(), 0);
}

#[test]
fn label_edits_never_reach_github() {
    let labelled = |labels: &[&str]| fleet![runner_pool!(labels = labels, ..linux())];
    let edited = plan(labelled(&["x64"]), labelled(&["x64", "big"]));
    assert_eq!(
        lines(&edited),
        ["labels-edited: linux on ci: labels [x64] → [big, x64]"]
    );
    let reordered = plan(labelled(&["a", "b"]), labelled(&["b", "a"]));
    assert_eq!(reordered.count(Impact::Disruption), 0);
}

#[test]
fn a_new_scope_needs_a_new_pool() {
    let plan = edit(runner_pool!(
        github = "https://github.com/acme/web",
        ..linux()
    ));
    assert_eq!(
        change(&plan, "scope-changed").summary,
        "scope github.com/acme → github.com/acme/web"
    );
    change(&plan, "label-lost");
}

#[test]
fn a_runner_group_can_be_changed_but_not_cleared() {
    let in_group = |group: &str| fleet![runner_pool!(runner_group = group, ..linux())];
    assert_eq!(
        lines(&plan(in_group("a"), in_group("b"))),
        ["updated: linux on ci: runner group a → b"]
    );
    change(
        &plan(in_group("a"), fleet![linux()]),
        "runner-group-cleared",
    );
}

#[test]
fn a_label_is_lost_only_when_no_pool_in_scope_takes_it() {
    let web = || {
        runner_pool!(
            github = "https://github.com/acme/web",
            labels = ["x64", "web-only"],
            ..pool("web")
        )
    };
    let wide = || runner_pool!(labels = ["X64", "web"], ..linux());
    let removed = plan(fleet![web(), wide()], fleet![wide()]);
    assert_eq!(change(&removed, "label-lost").subject.name, "web-only");

    let drained = edit(runner_pool!(drained = true, ..linux()));
    assert_eq!(change(&drained, "label-lost").subject.name, "linux");
    assert_eq!(drained.denied().count(), 0);
}

fn on_arc(version: &str, drained: bool) -> Case {
    fleet![
        cluster!(arc = arc!(version = version), ..ci()),
        runner_pool!(drained = drained, ..linux()),
        runner_pool!(drained = true, ..pool("idle")),
    ]
}

#[test]
fn a_minor_arc_upgrade_destroys_pools_that_are_not_drained() {
    let upgrade = plan(on_arc("0.13.1", false), on_arc("0.14.2", false));
    let destroyed = change(&upgrade, "arc-upgraded");
    assert_eq!(destroyed.line(), "ARC on ci: version 0.13.1 → 0.14.2");
    assert_eq!(
        destroyed.details,
        ["deletes pool linux, which is not drained"]
    );
    assert_eq!(upgrade.denied().count(), 1);

    // Draining takes effect only once it has synced and the jobs have finished.
    change(
        &plan(on_arc("0.13.1", false), on_arc("0.14.2", true)),
        "arc-upgraded",
    );
    change(
        &plan(on_arc("0.13.1", true), on_arc("0.14.2", false)),
        "arc-upgraded",
    );
}

#[test]
fn a_drained_or_patch_upgrade_is_no_destruction() {
    let drained = plan(on_arc("0.13.1", true), on_arc("0.14.2", true));
    change(&drained, "arc-upgraded-drained");
    assert_eq!(drained.denied().count(), 0);
    let patch = plan(on_arc("0.14.1", false), on_arc("0.14.2", false));
    assert_eq!(
        lines(&patch),
        ["updated: ARC on ci: version 0.14.1 → 0.14.2"]
    );
}

#[test]
fn before_0_12_even_a_patch_upgrade_deletes_pools() {
    change(
        &plan(on_arc("0.10.0", false), on_arc("0.10.1", false)),
        "arc-upgraded",
    );
}

#[test]
fn a_pool_that_rests_at_zero_between_its_periods_is_not_drained() {
    let on = |version: &str| {
        let days = period!(
            days = "mon-fri",
            from = "08:00",
            to = "18:00",
            runners = 5..=10
        );
        let schedule = schedule!(time_zone = "Europe/Berlin", periods = [days]);
        fleet![
            cluster!(arc = arc!(version = version), ..ci()),
            runner_pool!(runners = 0..=0, schedule = schedule, ..linux())
        ]
    };
    change(&plan(on("0.13.1"), on("0.14.2")), "arc-upgraded");
}
