//! `after`.

use argosmith::prelude::*;
use argosmith_plan::apps::IGNORE_HEALTH;
use argosmith_tests::{Checked, ci, fleet};

use crate::{chart, spoke};

fn named(name: &str) -> App {
    app!(name = name, ..chart())
}

fn wave<'a>(checked: &'a Checked, name: &str) -> &'a str {
    checked.application(name)["metadata"]["annotations"]["argocd.argoproj.io/sync-wave"].text()
}

#[test]
fn each_app_takes_the_first_wave_after_all_that_it_names() {
    let checked = fleet![
        app!(wave = -1, ..named("crds")),
        app!(after = [named("crds")], ..named("database")),
        app!(after = [named("database")], ..named("api")),
        app!(after = [named("api"), named("crds")], ..named("web")),
    ]
    .clean();
    assert_eq!(
        ["crds", "database", "api", "web"].map(|name| wave(&checked, name)),
        ["-1", "", "1", "2"]
    );
}

#[test]
fn an_app_follows_the_copy_on_its_own_cluster_or_else_any() {
    let checked = fleet![
        spoke("edge"),
        spoke("far"),
        app!(
            clusters = [ci(), spoke("edge")],
            on = [(ci(), app!(wave = 5))],
            ..named("database")
        ),
        app!(
            clusters = [spoke("edge"), spoke("far")],
            after = [named("database")],
            ..named("web")
        ),
    ]
    .clean();
    assert_eq!(
        [wave(&checked, "edge-web"), wave(&checked, "far-web")],
        ["1", "6"]
    );
}

#[test]
fn a_cycle_is_one_error_that_names_it() {
    let checked = fleet![
        app!(after = [named("b")], ..named("a")),
        app!(after = [named("c")], ..named("b")),
        app!(after = [named("b")], ..named("c")),
    ]
    .check();
    assert!(
        checked
            .only("order-cycle")
            .message
            .ends_with("`b` after `c` after `b`")
    );
    fleet![app!(after = [named("a")], ..named("a"))]
        .check()
        .only("order-cycle");
}

#[test]
fn an_environment_can_put_its_apps_after_one_of_them() {
    let all = environment!(name = "all", apps = app!(after = [named("mesh")]));
    let checked = fleet![
        cluster!(environment = &all, ..ci()),
        all,
        named("mesh"),
        named("web")
    ]
    .clean();
    assert_eq!([wave(&checked, "mesh"), wave(&checked, "web")], ["", "1"]);
}

#[test]
fn orders_that_argo_cd_cannot_keep() {
    let other = || cluster!(name = "other", ..ci());
    for database in [
        app!(clusters = [other()], ..named("database")),
        app!(enabled = false, ..named("database")),
        app!(
            app_annotations = [(IGNORE_HEALTH, "true")],
            ..named("database")
        ),
        app!(sync = sync!(automated = false), ..named("database")),
        app!(
            app_annotations = [("argocd.argoproj.io/sync-wave", "3")],
            ..named("database")
        ),
    ] {
        let web = app!(after = [named("database")], ..named("web"));
        fleet![other(), database, web]
            .check()
            .only("unenforceable-order");
    }
    let early = fleet![app!(wave = -4, ..named("web"))].check();
    assert!(
        early
            .only("unenforceable-order")
            .message
            .contains("before its project")
    );
}

#[test]
fn a_long_chain_does_not_exhaust_the_stack() {
    let link = |index: u32| {
        app!(
            after = [named(&format!("a{}", index + 1))],
            ..named(&format!("a{index}"))
        )
    };
    let checked = fleet![(0..3000).map(link).collect::<Vec<_>>(), named("a3000")].check();
    checked.only("object-too-large");
    assert_eq!(wave(&checked, "a0"), "3000");
}
