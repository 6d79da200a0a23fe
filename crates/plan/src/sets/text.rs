//! From strings with parameters to Go templates.

use argosmith_argocd::template::escape;
use argosmith_model::Value;
use argosmith_model::sets::{Piece, pieces};

/// `value` as a template that gives its literal text back, and fills in its parameters.
pub(super) fn templated(value: &Value) -> Value {
    value.map_text(&|text| Some(written(text, escape)))
}

/// For text that is already a template: only its parameters are written out.
pub(crate) fn with_actions(value: &Value) -> Value {
    value.map_text(&|text| Some(written(text, str::to_owned)))
}

fn written(text: &str, literal: fn(&str) -> String) -> String {
    let mut template = String::new();
    for piece in pieces(text) {
        match piece {
            Piece::Literal(text) => template.push_str(&literal(text)),
            Piece::Parameter(pipeline) => {
                // Go would read `{{{` as an action that starts with a brace.
                if template.ends_with('{') {
                    template.push_str(r#"{ "{" }}"#);
                }
                template.push_str(&format!("{{{{ {pipeline} }}}}"));
            }
        }
    }
    template
}
