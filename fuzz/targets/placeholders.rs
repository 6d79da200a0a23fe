//! An ApplicationSet's `{{name}}` dialect, and a workflow's `${{ }}`.
#![no_main]

// The module is private to its crate.
#[allow(dead_code)]
#[path = "../../crates/plan/src/arc/workflows/expression.rs"]
mod expression;

use argosmith_argocd::template::render;
use argosmith_model::{Value, object};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let params = object! { "name": "Né", "list": ["a", "b"], "map": object! { "key": 1 } };
    let rendered = render(&Value::NULL, text, &params);
    if !text.contains("{{") {
        assert_eq!(rendered.ok().as_deref(), Some(text));
    }
    let context = expression::Context {
        matrix: &params,
        inputs: &params,
    };
    context.resolve(&text.into());
    context.skips(&text.into());
});
