//! Each way in which a project can keep Argo CD from deleting what leaves in the same merge.

use argosmith::prelude::*;
use argosmith_cli::tree::compare::Comparison;
use argosmith_tests::{ci, fleet};

use crate::support::*;

const RBAC: &str = "rbac.authorization.k8s.io/v1";

fn shop() -> Project {
    project!(name = "shop", clusters = [ci()])
}

fn web() -> App {
    app!(project = "shop", ..chart("web"))
}

/// [`web`] with these objects in place of its chart.
fn plain_web(objects: Vec<Values>) -> App {
    app!(source = unset, objects = objects, ..web())
}

fn without_cluster_roles() -> Project {
    project!(cluster_kinds = ["Namespace"], ..shop())
}

#[track_caller]
fn stranded(plan: &Comparison) -> &[String] {
    &change(plan, "project-narrowed").details
}

#[track_caller]
fn nothing_is_stranded(plan: &Comparison) {
    let lines = lines(plan);
    assert!(!lines.concat().contains("project-narrowed"), "{lines:#?}");
}

#[test]
fn a_cluster_that_leaves_a_shared_project_strands_its_apps() {
    let registered = cluster!(
        server = "https://edge.example.com",
        auth = Auth::Gcp,
        ..edge("edge")
    );
    for cluster in [edge("edge"), registered] {
        let shared = || project!(clusters = [ci(), cluster.clone()], ..shop());
        let anywhere = app!(namespace = unset, ..web());
        for app in [web(), anywhere, plain_web(vec![manifest("v1", "Service")])] {
            let app = app!(clusters = [&cluster], ..app);
            let together = plan(fleet![cluster.clone(), shared(), app], fleet![shop()]);
            assert_eq!(
                stranded(&together),
                ["web on edge: cluster edge is no longer permitted"]
            );
        }
        nothing_is_stranded(&plan(fleet![cluster.clone(), shared()], fleet![shop()]));
    }
}

#[test]
fn so_does_one_that_leaves_its_environments_project() {
    let in_production = |cluster| cluster!(project = project!(name = "production"), ..cluster);
    let plan = plan(
        fleet![
            in_production(ci()),
            in_production(edge("edge")),
            runner_pool!(clusters = [edge("edge")], ..pool("linux"))
        ],
        fleet![in_production(ci())],
    );
    assert_eq!(
        stranded(&plan),
        [
            "arc-controller on edge: cluster edge is no longer permitted",
            "linux on edge: cluster edge is no longer permitted"
        ]
    );
}

#[test]
fn an_app_that_stays_cannot_prune_a_kind_that_is_forbidden_at_once() {
    let (service, role) = (manifest("v1", "Service"), manifest(RBAC, "ClusterRole"));
    let plan = plan(
        fleet![shop(), plain_web(vec![service.clone(), role])],
        fleet![without_cluster_roles(), plain_web(vec![service])],
    );
    assert_eq!(
        stranded(&plan),
        ["web on ci: kind ClusterRole is no longer permitted"]
    );
}

#[test]
fn an_app_that_changes_project_is_judged_by_the_new_one() {
    let other = || project!(name = "other", namespaces = ["other"], ..shop());
    let moved = |project: &str| {
        plan(
            fleet![shop(), other(), web()],
            fleet![
                shop(),
                other(),
                app!(namespace = "other", project = project, ..web())
            ],
        )
    };
    let both = moved("other");
    assert_eq!(
        change(&both, "project-narrowed").line(),
        "project other on ci: forbids what its new apps leave behind"
    );
    assert_eq!(
        stranded(&both),
        ["web on ci: namespace web is no longer permitted"]
    );
    nothing_is_stranded(&moved("shop"));
}

#[test]
fn a_chart_may_hold_any_kind_that_is_taken_away() {
    let with_objects = app!(objects = [manifest("v1", "Service")], ..web());
    let renamed = app!(source = helm!(release_name = "other"), ..web());
    for (before, after) in [
        (web(), vec![]),
        (with_objects, vec![]),
        (web(), vec![renamed]),
    ] {
        let plan = plan(
            fleet![shop(), before],
            fleet![without_cluster_roles(), after],
        );
        assert_eq!(
            stranded(&plan),
            ["web on ci: may hold cluster-wide kinds that are no longer permitted"]
        );
    }
}

#[test]
fn a_custom_kind_may_be_cluster_wide() {
    let nodes = plain_web(vec![manifest("karpenter.sh/v1", "NodePool")]);
    assert_eq!(
        stranded(&plan(
            fleet![shop(), nodes],
            fleet![without_cluster_roles()]
        )),
        ["web on ci: may hold a cluster-wide NodePool, which is no longer permitted"]
    );
}

#[test]
fn what_would_not_be_deleted_anyway_is_not_stranded() {
    let kept = app!(deletion = Deletion::Keep, ..web());
    let definition = plain_web(vec![manifest(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
    )]);
    for app in [kept, definition, plain_web(vec![manifest("v1", "Service")])] {
        nothing_is_stranded(&plan(fleet![shop(), app], fleet![without_cluster_roles()]));
    }
    let narrow = || fleet![without_cluster_roles(), web()];
    nothing_is_stranded(&plan(fleet![shop(), web()], narrow()));
    nothing_is_stranded(&plan(narrow(), fleet![shop()]));
}

#[test]
fn taking_over_the_default_project_narrows_it() {
    let default = project!(name = "default", namespaces = ["argocd"], ..shop());
    let plan = plan(fleet![app!(project = "default", ..web())], fleet![default]);
    assert_eq!(
        stranded(&plan),
        ["web on ci: namespace web is no longer permitted"]
    );
}

#[test]
fn an_application_whose_own_namespace_is_forbidden_hangs() {
    let settings = settings!(params = [("application.namespaces", "teams")]);
    let hub = || cluster!(argocd = argocd!(settings = settings.clone()), ..ci());
    let open = project!(source_namespaces = ["teams"], ..shop());
    let plan = plan(
        fleet![hub(), open, app!(app_namespace = "teams", ..web())],
        fleet![hub(), shop()],
    );
    assert_eq!(
        stranded(&plan),
        [
            "teams/web on ci: Applications in namespace teams are no longer permitted, so it hangs in deletion"
        ]
    );
}

#[test]
fn a_project_that_becomes_external_is_still_deleted() {
    let external = project!(name = "shop", external = true);
    let plan = plan(fleet![shop(), web()], fleet![external, web()]);
    assert_eq!(
        lines(&plan),
        ["project-in-use: project shop on ci: removed while in use"]
    );
    assert_eq!(plan.changes[0].details, ["web still names it"]);
}

#[test]
fn a_project_can_go_as_its_apps_move_only_if_it_is_pruned_last() {
    let renamed = |options: Option<&str>| {
        let old = project!(
            annotations = [("argocd.argoproj.io/sync-options", options)],
            ..shop()
        );
        let new = project!(name = "store", ..shop());
        plan(
            fleet![old, web()],
            fleet![new, app!(project = "store", ..web())],
        )
    };
    change(&renamed(None), "unused-removed");
    assert_eq!(
        change(&renamed(Some("PruneLast=false")), "project-in-use").details,
        ["web leaves it only in a later wave"]
    );
}

#[test]
fn a_destination_is_told_by_what_it_permits() {
    let allowing = |namespaces: Vec<&str>| fleet![project!(namespaces = namespaces, ..shop())];
    assert_eq!(
        lines(&plan(
            allowing(vec!["a", "b", "c"]),
            allowing(vec!["b", "c"])
        )),
        [
            "updated: project shop on ci: destination https://kubernetes.default.svc (namespace a) is removed"
        ]
    );
}
