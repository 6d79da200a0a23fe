//! Where a value came from.

use argosmith::prelude::*;
use argosmith_cli::commands::explain::answer;
use argosmith_tests::{Case, ci, fleet};

use crate::support::*;

/// The explanation, with each place reduced to `@`.
fn explain(case: Case, query: &[&str]) -> Result<String, String> {
    let words: Vec<String> = ["explain"]
        .iter()
        .chain(query)
        .map(|word| word.to_string())
        .collect();
    let found = argosmith_plan::answer(&case.check().plan, &words)?;
    let text = plain(&answer(query[0], &found).map_err(|error| error.to_string())?);
    let word = |word| {
        if str::contains(word, ".rs:") {
            "@"
        } else {
            word
        }
    };
    Ok(text
        .lines()
        .map(|line| {
            line.split_whitespace()
                .map(word)
                .collect::<Vec<_>>()
                .join(" ")
                + "\n"
        })
        .collect())
}

fn layered() -> Case {
    let all = environment!(
        name = "all",
        pools = runner_pool!(cpu = "2", env = [("B", "2")])
    );
    let production = environment!(
        name = "production",
        parent = &all,
        pools = runner_pool!(cpu = "3")
    );
    let prototype = runner_pool!(
        cpu = "1",
        env = [("A", "1")],
        node_selector = [("kubernetes.io/os", "linux")],
        ..pool("linux")
    );
    let there = runner_pool!(cpu = "5", runner_group = "edge", env = [("A", unset)]);
    fleet![
        cluster!(environment = &production, ..edge("edge")),
        all,
        production,
        runner_pool!(
            clusters = [ci(), edge("edge")],
            cpu = "4",
            on = [(edge("edge"), there)],
            ..prototype
        ),
    ]
}

#[test]
fn a_value_is_traced_through_every_layer() {
    let expected = "\
linux.cpu on ci is \"4\"
prototype @ \"1\" replaced
declaration @ \"4\"

linux.cpu on edge is \"5\"
prototype @ \"1\" replaced
environment all @ \"2\" replaced
environment production @ \"3\" replaced
declaration @ \"4\" replaced
override on edge @ \"5\"
";
    assert_eq!(explain(layered(), &["linux.cpu"]).unwrap(), expected);
}

#[test]
fn each_layer_names_its_line() {
    let line = line!() + 1;
    let case = fleet![runner_pool!(cpu = "2", ..pool("linux"))];
    let found = argosmith_plan::answer(&case.check().plan, &["explain".into(), "linux.cpu".into()])
        .unwrap();
    assert_eq!(
        found["values"][0]["layers"][0]["place"].text(),
        format!("config/review/explain.rs:{line}")
    );
}

#[test]
fn keys_of_maps_are_traced_and_so_is_unset() {
    let expected =
        "linux.env.A on edge is not set\nprototype @ \"1\" replaced\noverride on edge @ unset\n";
    assert_eq!(
        explain(layered(), &["linux.env.A", "edge"]).unwrap(),
        expected
    );
    let expected =
        "linux.node_selector.kubernetes.io/os on ci, edge is \"linux\"\nprototype @ \"linux\"\n";
    assert_eq!(
        explain(layered(), &["linux.node_selector.kubernetes.io/os"]).unwrap(),
        expected
    );
}

#[test]
fn a_field_that_nobody_sets_shows_its_default() {
    let text = explain(fleet![pool("linux")], &["linux.set"]).unwrap();
    assert!(
        text.starts_with("linux.set on ci is not set\n") && text.contains("github-runners"),
        "{text}"
    );
}

#[test]
fn a_patch_that_overrides_a_field_is_pointed_out() {
    let patched = || {
        fleet![runner_pool!(
            runner_group = "a",
            patch = patch!(values = values!({"runnerGroup": "b"})),
            ..pool("linux")
        )]
    };
    assert!(
        explain(patched(), &["linux.runner_group"])
            .unwrap()
            .contains("The patch at @ may override it")
    );
    assert!(
        !explain(patched(), &["linux.image"])
            .unwrap()
            .contains("patch")
    );
    assert_eq!(
        explain(patched(), &["linux.values.runnerGroup"]).unwrap(),
        "linux.values.runnerGroup on ci is \"b\"\nthe config @ \"b\"\n"
    );
}

#[test]
fn other_declarations_are_explained_too() {
    assert_eq!(
        explain(fleet![], &["ci.arc.version"]).unwrap(),
        "ci.arc.version is \"0.14.2\"\ndeclaration @ \"0.14.2\"\n"
    );
    assert!(
        explain(fleet![pool("linux")], &["linux"])
            .unwrap()
            .contains("\nnamespace \"arc-runners\" @\n")
    );
}

#[test]
fn a_misspelt_name_gets_the_nearest() {
    let refusal = |query: &[&str]| explain(fleet![pool("linux")], query).unwrap_err();
    assert_eq!(
        refusal(&["linux.memroy"]),
        "`linux` has no field `memroy`: did you mean `memory`?"
    );
    assert_eq!(
        refusal(&["linx.cpu"]),
        "there is no rule, pool or app `linx` (did you mean `linux`?)"
    );
    assert!(refusal(&["duplicate-pools"]).contains("did you mean `duplicate-pool`?"));
    assert_eq!(
        refusal(&["linux.cpu", "edge"]),
        "`linux` does not run on `edge`, only on ci"
    );
}

#[test]
fn an_apps_values_are_traced_into_their_files() {
    let chart = helm!(
        repo = "https://charts.example.com",
        chart = "web",
        version = "1.0.0"
    );
    let prototype = app!(
        clusters = [ci()],
        namespace = "web",
        source = chart,
        values = values!({"replicas": 1, "port": 80})
    );
    let web = || {
        let web = app!(
            name = "web",
            values = ["web.yaml", values!({"replicas": 2})],
            ..prototype.clone()
        );
        fleet![web].file("config/web.yaml", "debug: false\nport: 8080\n")
    };
    let expected = "web.values.replicas on ci is 2\nprototype @ 1 replaced\ndeclaration @ 2\n";
    assert_eq!(explain(web(), &["web.values.replicas"]).unwrap(), expected);
    assert!(
        explain(web(), &["web.values.port"])
            .unwrap()
            .ends_with("file, chart or patch config/web.yaml:2 8080\n")
    );
}

#[test]
fn a_layer_is_merged_only_if_some_of_it_is_left() {
    let larger = runner_pool!(runners = 1..=20, ..pool("linux"));
    let text = explain(fleet![larger], &["linux.runners"]).unwrap();
    assert!(
        text.contains(r#"prototype @ {"min":0,"max":10} replaced"#),
        "{text}"
    );
    let text = explain(layered(), &["linux.env", "edge"]).unwrap();
    assert!(
        text.contains(r#"environment all @ {"B":"2"} merged"#),
        "{text}"
    );
}

#[test]
fn declarations_that_share_a_name_say_what_they_are() {
    let text = explain(fleet![environment!(name = "edge"), edge("edge")], &["edge"]).unwrap();
    assert!(
        text.contains("edge (cluster)\n") && text.contains("edge (environment)\n"),
        "{text}"
    );
}

#[test]
fn a_parameter_reads_as_it_does_in_the_manifest() {
    let set = application_set!(
        name = "teams",
        managed_by = ci(),
        generators = [list_generator!(elements = [values!({ "team": "a" })])],
        template = app!(name = param("team"), clusters = unset, ..chart("web")),
    );
    let text = explain(fleet![set], &["teams.template.name"]).unwrap();
    assert!(
        text.starts_with(r#"teams.template.name is "{{ .team }}""#),
        "{text}"
    );
}

#[test]
fn an_apps_fields_show_the_values_of_its_files_too() {
    let prototype = app!(values = "web.yaml", ..chart("web"));
    let case =
        fleet![app!(values = values!({ "b": 2 }), ..prototype)].file("config/web.yaml", "a: 1");
    let text = explain(case, &["web"]).unwrap();
    assert!(text.contains(r#"values {"a":1,"b":2} @"#), "{text}");
}
