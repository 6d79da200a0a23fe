//! A function that should have `#[declare]`, and those that need none.

use argosmith_tests::Workspace;
use serde_json::Value;

#[test]
fn a_pool_that_loses_its_declare_is_not_removed() {
    let workspace = Workspace::new("lost_declare");
    workspace.run(&["generate"]).exits(0);
    workspace.edit("config/src/pools.rs", "#[declare]\n", "");
    workspace
        .cargo(&["check"])
        .exits(101)
        .says("has no `#[declare]` and nothing uses it");
    workspace.run(&["generate"]).exits(1);
    assert!(workspace.path(crate::generate::BETA).exists());
}

#[test]
fn only_a_whole_declaration_that_nothing_uses_is_reported() {
    let workspace = Workspace::new("forgotten");
    let source = include_str!("fixtures/forgotten.rs");
    let twin = "pub fn same_name() -> RunnerPool { crate::forgotten::sized(\"twin\") }\n\
        #[declare]\nfn uses_it() -> RunnerPool { same_name() }\n";
    workspace.module("forgotten", source).module("twin", twin);
    let report = workspace.run(&["check", "--format=json"]).exits(1).stdout;
    let report: Value = serde_json::from_str(&report).unwrap();
    let errors = report["findings"].as_array().unwrap().iter();
    let errors = errors.filter(|finding| finding["level"] == "error");
    let lines: Vec<_> = errors
        .map(|finding| {
            assert_eq!(finding["rule"], "missing-declare", "{finding}");
            assert_eq!(finding["data_place"]["file"], "config/src/forgotten.rs");
            finding["data_place"]["line"].as_u64().unwrap()
        })
        .collect();
    let marked = (2..).zip(source.lines());
    let marked = marked.filter_map(|(line, text)| text.ends_with("// reported").then_some(line));
    assert_eq!(lines, marked.collect::<Vec<_>>());
}
