//! Go templates, with their functions.
#![no_main]

use argosmith_argocd::template::{escape, render};
use argosmith_model::{Value, object};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let spec = object! { "goTemplate": true };
    let params = object! {
        "name": "Né/a.b",
        "n": 3,
        "list": ["a", "b"],
        "map": object! { "key": "value", "null": Value::NULL },
    };
    let _ = render(&spec, text, &params);
    let escaped = render(&spec, &escape(text), &params);
    assert_eq!(escaped.ok().as_deref(), Some(text));
});
