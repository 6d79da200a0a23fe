//! Every fault of a fleet is a compiler error under its value, once, in one run.

use argosmith_tests::Workspace;

use crate::expect::compiles_as_marked;

#[test]
fn one_run_reports_each_fault_once() {
    let workspace = Workspace::new("faults");
    workspace
        .module("faults", include_str!("fixtures/faults.rs"))
        .module("twin", include_str!("fixtures/twin.rs"));
    workspace.write(
        "config/health/broken.lua",
        "local a = 1\nreturn { status = = }\n",
    );
    workspace.write("config/src/forgotten.rs", "// mod forgotten;\n");
    workspace.edit(
        "config/src/lib.rs",
        "fleet!();",
        "fleet!(); //~ error at argosmith::fleet! => config/src/forgotten.rs: no `mod` line",
    );
    compiles_as_marked(&workspace);
    workspace.run(&["generate"]).exits(1).says("the fleet has");
    assert!(!workspace.path("manifests").exists());
}

#[test]
fn a_cycle_is_named_and_a_panic_has_its_line() {
    let workspace = Workspace::new("cycle");
    workspace.module(
        "cycle",
        r#"
#[declare]
fn east() -> Environment { //~ error at east => east() → west() → east()
    environment!(name = "east", parent = west())
}

#[declare]
fn west() -> Environment {
    environment!(name = "west", parent = east())
}

#[declare]
fn panics() -> Environment { //~ error at panics => panicked at config/src/cycle.rs:15: cannot read config/name.txt
    environment!(name = argosmith::read("name.txt"))
}

#[declare]
fn calls_it() -> Environment {
    environment!(name = "child", parent = panics())
}
"#,
    );
    compiles_as_marked(&workspace);
}

#[test]
fn a_pool_on_two_clusters_is_told_how_to_get_two_groups() {
    let workspace = Workspace::new("two_clusters");
    let source = r#"
use crate::{clusters::ci, pools::standard};

#[declare]
fn eu() -> Cluster {
    cluster!(name = "eu", ..ci())
}

#[declare]
fn both() -> RunnerPool {
    runner_pool!(
        name = "both", //~ error at "both" => runner_pool!(runner_group = "eu")
        clusters = [ci(), eu()],
        ..standard()
    )
}
"#;
    compiles_as_marked(workspace.module("both", source));
    workspace.edit(
        "config/src/both.rs",
        r#"//~ error at "both" => runner_pool!(runner_group = "eu")"#,
        r#"on = [(eu(), runner_pool!(runner_group = "eu"))],"#,
    );
    compiles_as_marked(&workspace);
}

/// rust-analyzer completes a name wherever the macro makes a method call of it.
#[test]
fn a_half_typed_field_is_a_method_call_on_any_line() {
    let workspace = Workspace::new("half_typed");
    let source = r#"
pub fn above_the_base() -> RunnerPool {
    runner_pool!(
        name = "a",
        memo //~ error at memo => no method named `memo` found for struct
        ..crate::pools::standard()
    )
}

pub fn above_a_field() -> RunnerPool {
    runner_pool!(
        tolera //~ error at tolera => no method named `tolera` found for struct
        name = "a",
        cpu //~ error at cpu => `cpu` has no value
        ..crate::pools::standard()
    )
}
"#;
    compiles_as_marked(workspace.module("typing", source));
}
