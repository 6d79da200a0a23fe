//! From strings with parameters to Go templates.

use argosmith_argocd::template::escape;
use argosmith_model::sets::{Piece, pieces};
use argosmith_model::{Data, Str, Value};

/// `value` as a template that gives its literal text back, and fills in its parameters.
pub(super) fn templated(value: &Value) -> Value {
    map_text(value, &|text| Some(written(text, escape)))
}

/// For text that is already a template: only its parameters are written out.
pub(crate) fn with_actions(value: &Value) -> Value {
    map_text(value, &|text| Some(written(text, str::to_owned)))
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

/// `value` with each string and key that `change` has an answer for replaced. Origins stay.
pub fn map_text(value: &Value, change: &impl Fn(&str) -> Option<String>) -> Value {
    let changed: Value = match &value.data {
        Data::Text(text) => change(text).map_or_else(|| value.clone(), Value::from),
        Data::List(items) => Vec::from_iter(items.iter().map(|item| map_text(item, change))).into(),
        Data::Map(entries) => Value::map(entries.iter().map(|(key, child)| {
            let key = change(key).map_or_else(|| key.clone(), Str::from);
            (key, map_text(child, change))
        })),
        _ => value.clone(),
    };
    changed.at(value.origin)
}
