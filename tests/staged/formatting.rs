//! `cargo fmt` and a checkout's line ends change nothing that is deployed.

use std::process::Command;

use argosmith_model::shifts_with_its_call;
use argosmith_tests::{Random, Workspace};

use crate::expect::compiles_as_marked;
use crate::generate::{BETA, files};

#[test]
fn a_string_that_formatting_would_change_is_refused_and_no_other() {
    let workspace = Workspace::new("formatted");
    let source = r##"
const SCRIPT: &str = "a
  b";

#[declare]
fn web() -> App {
let closed = values!({ "k": "a
  b" });
    app!(
        name = "web",
        clusters = [crate::clusters::ci()],
        namespace = "web",
        source = helm!(repo = "https://charts.acme.example", chart = "web", version = "1.0.0"),
        values = values!({
    "constant": SCRIPT,
    "block": r#"a
  b: "c"
"#,
    "continued": "a \
        b",
    "closed": closed,
    // more
        }),
    )
}
"##;
    workspace.module("web", source).run(&["generate"]).exits(0);
    let before = workspace.read("config/src/web.rs");
    workspace.cargo(&["fmt"]).exits(0);
    assert_ne!(workspace.read("config/src/web.rs"), before);
    workspace.run(&["generate", "--check"]).exits(0);

    let fragile = r#""two": "a
  b", //~^ error at "a => `cargo fmt` would change"#;
    let braces = r#"pub fn hook() -> RunnerPool {
    runner_pool! { job_started_hook = r"set -e
curl \
  --fail" } //~^^ error at r"set => `cargo fmt` would change
}"#;
    compiles_as_marked(workspace.module("web", &(source.replace("// more", fragile) + braces)));
}

#[test]
fn rustfmt_leaves_each_string_that_is_let_through() {
    let mut random = Random(1);
    let pieces = [
        "a", " ", "  b", "\n", "\n", "\n\n", " \\\n", "\\\\\n", "\t", "//", "'",
    ];
    let places = [
        "fn f() {\n    app!(\n        values = values!({\n            \"k\": @,\n        }),\n    )\n}\n",
        "fn f() {\n    let v = values!({\n\"j\": r#\"p\"#,\n \"k\": @,\n});\n}\n",
        "fn f() {\napp! { name = \"a\",\n x = @,\n}\n}\n",
    ];
    let mut cases = Vec::new();
    for _ in 0..600 {
        let (open, close) = random.pick(&[("\"", "\""), ("r\"", "\""), ("r#\"", "\"#")]);
        let literal = format!("{open}{}{close}", random.text(&pieces, 8));
        cases.push((random.pick(&places).replace('@', &literal), literal));
    }
    let source: Vec<_> = cases.iter().map(|(source, _)| source.as_str()).collect();
    let workspace = Workspace::new("rustfmt");
    workspace.write("strings.rs", &source.join("// next\n"));
    let mut rustfmt = workspace.prepare(Command::new("rustfmt"));
    rustfmt
        .args(["--edition=2024", "strings.rs"])
        .output()
        .unwrap();
    let (formatted, mut changed) = (workspace.read("strings.rs"), 0);
    for (formatted, (_, literal)) in formatted.split("// next\n").zip(&cases) {
        let is_continued = literal.starts_with('"') && literal.contains(" \\\n");
        if shifts_with_its_call(literal) {
            changed += usize::from(!formatted.contains(literal));
        } else if is_continued {
            let value = |text: &str| {
                let parts = text.split(" \\\n").map(str::trim_start);
                parts.collect::<String>()
            };
            assert!(value(formatted).contains(&value(literal)), "{formatted}");
        } else {
            assert!(formatted.contains(literal), "{literal:?} in {formatted:?}");
        }
    }
    assert!(changed > 50, "rustfmt changed only {changed}");
}

#[test]
fn a_checkout_with_crlf_gives_the_same_manifests() {
    let workspace = Workspace::new("crlf");
    let fields = r#"5..=25, job_started_hook = HOOK, env = [
        ("A", concat!("x", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/hook.sh")))),
        ("B", &argosmith::read("hook.sh")),
    ]"#;
    let hook =
        "#[doc = include_str!(\"../hook.sh\")]\nconst HOOK: &str = include_str!(\"../hook.sh\");\n";
    workspace.edit("config/src/pools.rs", "5..=25", fields);
    workspace
        .write(
            "config/src/pools.rs",
            &(workspace.read("config/src/pools.rs") + hook),
        )
        .write("config/hook.sh", "#!/bin/sh\necho one\n")
        .edit(
            "config/src/lib.rs",
            "mod clusters;",
            "//! The fleet.\nmod clusters;",
        );
    workspace.run(&["generate"]).exits(0);
    for (path, text) in files(&workspace.path("")) {
        workspace.write(&path, &text.replace('\n', "\r\n"));
    }
    workspace.run(&["generate", "--check"]).exits(0);

    workspace.edit(
        "config/src/pools.rs",
        "(\"B\", &argosmith::read(\"hook.sh\")),",
        "",
    );
    workspace.run(&["generate"]).exits(0);
    workspace.edit("config/hook.sh", "one", "two");
    workspace.run(&["generate"]).exits(0);
    assert!(workspace.read(BETA).contains("echo two"));

    let raw = r#"env = [("C", std::fs::read_to_string("hook.sh").unwrap()),"#;
    workspace
        .edit("config/src/pools.rs", "env = [", raw)
        .run(&["generate"])
        .exits(1)
        .says("config/hook.sh: this file's CRLF line ends");
    workspace.git(&["init"]);
    workspace
        .write(".gitattributes", "hook.sh eol=crlf\n")
        .run(&["generate"])
        .exits(0);
}
