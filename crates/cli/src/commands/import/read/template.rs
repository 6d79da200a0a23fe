//! An ApplicationSet with each placeholder as a parameter, which is how a config holds it.

use argosmith_model::Value;
use argosmith_model::sets::{Piece, param, param_expr, pieces};

use super::repo::Repo;

/// `set` with parameters; none if a string has a template that they cannot stand for.
///
/// A set in the old dialect becomes a Go template where that is known to give the same.
pub fn parameterized(repo: &Repo, set: &Value) -> Option<Value> {
    if set["spec"]["goTemplate"] == true {
        return translated(set, &go_action);
    }
    let generators = set["spec"]["generators"].to_string();
    let has_git = generators.contains(r#""git":"#);
    let upgraded = translated(set, &|tag| Some(param(&go_name(tag.trim(), has_git))));
    let upgraded = upgraded.map(|mut set| {
        set.entry("spec").set("goTemplate", true);
        (set.entry("spec")).set("goTemplateOptions", ["missingkey=error"]);
        set
    });
    let before = repo.generated_by(set);
    let is_same = |upgraded: &Value| match before.is_empty() {
        true => false,
        false => repo.generated_by(&written(upgraded)) == before,
    };
    // A patch is idle in the old dialect, and would come to life.
    (upgraded.filter(|it| set["spec"]["templatePatch"].is_null() && is_same(it)))
        .or_else(|| translated(set, &|tag| Some(param_expr(tag.trim()))))
}

/// `value` as Argo CD gets it, with each parameter between braces.
pub fn written(value: &Value) -> Value {
    value.map_text(&|text| {
        Some(
            pieces(text)
                .into_iter()
                .map(|it| match it {
                    Piece::Literal(text) => text.to_owned(),
                    Piece::Parameter(pipeline) => format!("{{{{ {pipeline} }}}}"),
                })
                .collect(),
        )
    })
}

/// The parameter for what stands between two pairs of braces.
type Dialect<'a> = &'a dyn Fn(&str) -> Option<String>;

fn go_action(action: &str) -> Option<String> {
    let action = action.trim();
    // A comment allows no space after its braces.
    (!action.starts_with("/*")).then(|| param_expr(action))
}

fn go_name(name: &str, has_git: bool) -> String {
    let segment = name
        .strip_prefix("path[")
        .and_then(|it| it.strip_suffix(']'));
    match segment {
        Some(index) => format!("path.segments.{index}"),
        None if has_git && name == "path" => "path.path".to_owned(),
        None => name.to_owned(),
    }
}

fn translated(set: &Value, dialect: Dialect<'_>) -> Option<Value> {
    let mut set = set.clone();
    let spec = set.entry("spec");
    mark(spec.entry("template"), dialect)?;
    for generator in spec.entry("generators").items_mut() {
        mark_generator(generator, dialect, false)?;
    }
    Some(set)
}

/// Argo CD renders a generator's `values` and `template`, and all of a matrix's second one.
fn mark_generator(entry: &mut Value, dialect: Dialect<'_>, is_rendered: bool) -> Option<()> {
    let bodies = entry.entries_mut().iter_mut();
    for (kind, body) in bodies.filter(|(kind, body)| kind != "selector" && body.is_map()) {
        for (key, value) in body.entries_mut() {
            if key == "generators" {
                for (index, child) in value.items_mut().iter_mut().enumerate() {
                    let is_second = kind == "matrix" && index == 1;
                    mark_generator(child, dialect, is_rendered || is_second)?;
                }
            } else if is_rendered || key == "values" || key == "template" {
                mark(value, dialect)?;
            }
        }
    }
    Some(())
}

fn mark(value: &mut Value, dialect: Dialect<'_>) -> Option<()> {
    if let Some(text) = value.as_str() {
        *value = Value::from(marked(text, dialect)?).at(value.origin);
    } else if value.is_list() {
        (value.items_mut().iter_mut()).try_for_each(|item| mark(item, dialect))?;
    } else if value.is_map() {
        for (key, inner) in value.entries_mut() {
            *key = marked(key, dialect)?.into();
            mark(inner, dialect)?;
        }
    }
    Some(())
}

fn marked(mut rest: &str, dialect: Dialect<'_>) -> Option<String> {
    let is_space = |c: char| " \t\r\n".contains(c);
    let mut done = String::new();
    while let Some((mut before, opened)) = rest.split_once("{{") {
        let mut tag;
        (tag, rest) = opened.split_once("}}")?;
        // The braces may be in a string of the template's own.
        if tag.contains("{{")
            || ['"', '`']
                .iter()
                .any(|it| tag.matches(*it).count() % 2 == 1)
        {
            return None;
        }
        if let Some(inner) = tag.strip_prefix('-').filter(|it| it.starts_with(is_space)) {
            (before, tag) = (before.trim_end_matches(is_space), inner);
        }
        if let Some(inner) = tag.strip_suffix('-').filter(|it| it.ends_with(is_space)) {
            (tag, rest) = (inner, rest.trim_start_matches(is_space));
        }
        done = done + before + &dialect(tag)?;
    }
    Some(done + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn through(text: &str) -> Option<String> {
        marked(text, &go_action).map(|it| written(&it.into()).text().to_owned())
    }

    #[test]
    fn a_template_keeps_its_meaning_or_is_refused() {
        assert_eq!(through("{{.a}}-x").unwrap(), "{{ .a }}-x");
        assert_eq!(
            through("a \n{{- if .b -}}\n c{{end}}").unwrap(),
            "a{{ if .b }}c{{ end }}"
        );
        for text in ["{{/* a */}}", r#"{{ "}}" }}"#, "{{ `{{ .a }}` }}", "{{ .a"] {
            assert_eq!(through(text), None, "{text}");
        }
    }
}
