//! Templates and generators, against the controller's answers.

use argosmith_argocd::template::{escape, render};
use argosmith_argocd::{Nowhere, ProblemKind, expand, shape};
use argosmith_model::{Value, object};
use argosmith_tests::Random;

use crate::cases::{Generators, templates, yaml};

fn strict() -> Value {
    yaml("{goTemplate: true, goTemplateOptions: [missingkey=error]}")
}

#[test]
fn templates_render_and_fail_as_they_do_in_go() {
    let table = templates();
    let run = |template: &str| render(&strict(), template, &table["parameters"]);
    let mut wrong = Vec::new();
    for (template, expected) in table["renders"].entries() {
        if run(template).as_deref() != Ok(expected.text()) {
            wrong.push(format!(
                "{template} gives {:?}, not {expected}",
                run(template)
            ));
        }
    }
    for template in table["fails"].items().iter().map(Value::text) {
        if !run(template).is_err_and(|problem| problem.kind == ProblemKind::Template) {
            wrong.push(format!("{template} gives {:?}", run(template)));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn what_is_not_evaluated_is_unknown_and_no_fault() {
    for template in [
        "{{ now }}",
        r#"{{ regexReplaceAll "a" "b" "c" }}"#,
        r#"{{ repeat 9999999999 "ab" }}"#,
        "{{ range 999999999 }}{{ end }}",
        r#"{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}"#,
        r#"{{ $s := "ab" }}{{ range 99 }}{{ $s = cat $s $s }}{{ end }}"#,
        r#"{{ trunc 1 "é" }}"#,
    ] {
        let problem = render(&strict(), template, &yaml("a: b")).unwrap_err();
        assert_eq!(problem.kind, ProblemKind::Unknowable, "{template}");
    }
}

#[test]
fn no_template_panics() {
    let (mut random, table) = (Random(3), templates());
    let words = [
        "{{", "}}", "{{-", " ", "|", "(", ")", ".", ".name", ".zones", ".nested", ".count", "$",
        ":=", "-1", "9", "\"é\"", "\"%d%\"", "if", "range", "else", "end", "nil", "é", "\"",
        "index", "slice", "substr", "trunc", "printf", "dig", "dict", "slugify", "indent", "until",
        "default",
    ];
    for _ in 0..3000 {
        let template = format!(
            "{{{{ {} }}}}",
            (0..5)
                .map(|_| random.text(&words, 1))
                .collect::<Vec<_>>()
                .join(" ")
        );
        for spec in [strict(), Value::NULL] {
            // The library turns a function's panic into an error.
            let message = render(&spec, &template, &table["parameters"])
                .err()
                .map(|problem| problem.message);
            assert!(
                !message.is_some_and(|message| message.contains("panicked")),
                "{template}"
            );
        }
    }
    let deep = format!("{{{{ {}1{} }}}}", "(".repeat(50_000), ")".repeat(50_000));
    assert!(render(&strict(), &deep, &table["parameters"]).is_err());
    assert!(
        render(
            &strict(),
            &"{{ if 1 }}".repeat(50_000),
            &table["parameters"]
        )
        .is_err()
    );
}

#[test]
fn escaped_text_renders_as_itself() {
    for text in [
        "{{ .a }}",
        "${{ secrets.X }}",
        "{{{",
        "{{{{a}}}}",
        "}} {{- \"",
        "{",
    ] {
        assert_eq!(
            render(&strict(), &escape(text), &yaml("a: b")).unwrap(),
            text
        );
    }
}

#[test]
fn generators_give_the_applications_that_the_controller_gives() {
    let cases = Generators::read("https://example.com");
    for (name, case) in cases.table["cases"].entries() {
        let set = cases.set(name, case);
        assert_eq!(shape::APPLICATION_SET.check(&set), [], "{name}");
        let expansion = expand(&set, &cases);
        let problem = (expansion.problems.iter()).find(|it| it.kind.hides_applications());
        if case["names"].is_null() {
            assert!(
                problem.is_some_and(|problem| problem.kind.stops_the_set()),
                "{name}"
            );
            continue;
        }
        assert_eq!(problem, None, "{name}");
        let names = expansion
            .applications
            .iter()
            .map(|app| &app["metadata"]["name"].text()[name.len() + 1..]);
        let mut names: Vec<_> = names.collect();
        names.sort_unstable();
        assert_eq!(Value::list(names), case["names"], "{name}");
    }
}

/// Each copy of `value` in which one node is replaced by `junk`.
fn damaged(value: &Value, junk: &Value) -> Vec<Value> {
    let mut copies = vec![junk.clone()];
    for (index, (_, child)) in value.entries().iter().enumerate() {
        for child in damaged(child, junk) {
            copies.push(value.clone());
            copies.last_mut().unwrap().entries_mut()[index].1 = child;
        }
    }
    for (index, child) in value.items().iter().enumerate() {
        for child in damaged(child, junk) {
            copies.push(value.clone());
            copies.last_mut().unwrap().items_mut()[index] = child;
        }
    }
    copies
}

#[test]
fn a_damaged_set_gives_problems_or_applications_but_no_panic() {
    let cases = Generators::read("https://example.com");
    for junk in yaml("[null, -1, '{{é', [[]], {'{{': {}}]").items() {
        for name in [
            "matrix",
            "merge",
            "legacy-matrix",
            "patch-yaml",
            "own-template",
        ] {
            for set in damaged(&cases.set(name, &cases.table["cases"][name]), junk) {
                let expansion = expand(&set, &cases);
                let problems = [expansion.problems, shape::APPLICATION_SET.check(&set)].concat();
                assert!(problems.iter().all(|problem| !problem.message.is_empty()));
                assert!(
                    expansion
                        .applications
                        .iter()
                        .all(|app| app["kind"] == "Application")
                );
            }
        }
    }
}

#[test]
fn a_matrix_that_is_too_large_is_refused() {
    let list = |key: &str| {
        let elements = (0..400).map(|n| Value::map([(key, n)]));
        object! { "list": object! { "elements": Value::list(elements) } }
    };
    let mut spec = strict();
    spec.set(
        "generators",
        [object! { "matrix": object! { "generators": [list("a"), list("b")] } }],
    );
    let expansion = expand(&object! { "spec": spec }, &Nowhere);
    assert_eq!(
        (expansion.problems.iter())
            .find(|it| it.kind.hides_applications())
            .unwrap()
            .message,
        "the matrix gives more than 100000 Applications"
    );
}
