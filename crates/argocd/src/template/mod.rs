//! Both template dialects of an ApplicationSet (`applicationset/utils/utils.go`).

mod functions;
mod go;
mod legacy;
mod params;

use std::collections::HashMap;

use argosmith_model::{Data, Str, Value};
pub(crate) use functions::sanitize_name;
pub(crate) use params::{Params, STRING_MAP, flatten, printed};

use crate::{Problem, ProblemKind};

/// The Go template that renders as `text`, whatever braces it holds.
pub fn escape(text: &str) -> String {
    text.replace("{{", r#"{{ "{{" }}"#)
}

/// Renders one string as the set with this `spec` would. A problem that does not stop the set is
/// not returned.
pub fn render(spec: &Value, template: &str, params: &Value) -> Result<String, Problem> {
    let rendered = Templater::new(spec)?.render(&template.into(), &Params::new(params.clone()))?;
    Ok(rendered.text().to_owned())
}

/// Renders the strings of one set, parsing each once.
pub(crate) struct Templater {
    /// `None` for the legacy dialect.
    go: Option<go::Options>,
    parsed: HashMap<Str, go::Template>,
    /// Problems that do not stop the set.
    pub(crate) remarks: Vec<Problem>,
}

impl Templater {
    pub(crate) fn new(spec: &Value) -> Result<Templater, Problem> {
        let options = || go::Options::read(&spec["goTemplateOptions"]);
        Ok(Templater {
            go: (spec["goTemplate"] == true).then(options).transpose()?,
            parsed: HashMap::new(),
            remarks: Vec::new(),
        })
    }

    pub(crate) fn is_go(&self) -> bool {
        self.go.is_some()
    }

    /// Renders every string and key in `template`. Like Argo CD, it drops a map's nulls.
    pub(crate) fn render(&mut self, template: &Value, params: &Params) -> Result<Value, Problem> {
        Ok(self
            .changed(template, params)?
            .unwrap_or_else(|| template.clone()))
    }

    /// Renders `template` if `params` has all that it reads, and leaves it for later if not.
    pub(crate) fn render_if_defined(&mut self, template: &Value, params: &Params) -> Value {
        let before = self.remarks.len();
        let rendered = self.render(template, params).ok();
        // A remark means a parameter that is missing, and that the set's options let pass.
        let is_whole = self.remarks.drain(before..).next().is_none() || !self.is_go();
        rendered
            .filter(|_| is_whole)
            .unwrap_or_else(|| template.clone())
    }

    /// `None` where there is nothing to render, so that Applications share those nodes.
    fn changed(&mut self, template: &Value, params: &Params) -> Result<Option<Value>, Problem> {
        let mut copy = None;
        match &template.data {
            Data::Text(text) if text.contains("{{") => {
                return self.text(text, template, params).map(Some);
            }
            Data::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    if let Some(item) = self.changed(item, params)? {
                        copy.get_or_insert_with(|| template.clone()).items_mut()[index] = item;
                    }
                }
            }
            Data::Map(entries) => {
                let mut renamed = Vec::new();
                for (index, (key, value)) in entries.iter().enumerate() {
                    if let Some(value) = self.changed(value, params)? {
                        copy.get_or_insert_with(|| template.clone()).entries_mut()[index].1 = value;
                    }
                    if value.is_null() {
                        renamed.push((key, None));
                    } else if key.contains("{{") {
                        renamed.push((key, Some(self.text(key, value, params)?)));
                    }
                }
                for (old, new) in renamed {
                    let map = copy.get_or_insert_with(|| template.clone());
                    if let (Some(value), Some(new)) = (map.remove(old), new) {
                        map.set(new.text(), value);
                    }
                }
            }
            _ => {}
        }
        Ok(copy)
    }

    fn text(&mut self, text: &Str, at: &Value, params: &Params) -> Result<Value, Problem> {
        let rendered = match self.go {
            Some(options) => {
                if !self.parsed.contains_key(text.as_str()) {
                    let template = go::Template::parse(text, options, at.origin)?;
                    self.parsed.insert(text.clone(), template);
                }
                self.parsed[text.as_str()].render(params, at.origin, &mut self.remarks)?
            }
            None => legacy::render(text, params, at.origin, &mut self.remarks)?,
        };
        let origin = rendered.origin.or(at.origin);
        Ok(rendered.at(origin))
    }

    /// Parses every string and key in `template`, for a set whose parameters are not known.
    pub(crate) fn check_syntax(&self, template: &Value, problems: &mut Vec<Problem>) {
        let Some(options) = self.go else { return };
        let keys = template
            .entries()
            .iter()
            .map(|(key, at)| (key.as_str(), at));
        for (text, at) in keys.chain([(template.text(), template)]) {
            if text.contains("{{") {
                let problem = go::Template::parse(text, options, at.origin).err();
                problems.extend(problem.filter(|problem| problem.kind == ProblemKind::Template));
            }
        }
        let values = template.entries().iter().map(|(_, value)| value);
        for child in values.chain(template.items()) {
            self.check_syntax(child, problems);
        }
    }
}

/// A template as a message quotes it: on one line, and cut short.
fn quoted(template: &str) -> String {
    const LONGEST: usize = 60;
    let words = template.split_whitespace().collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("`{}…`", &words[..end]),
        None => format!("`{words}`"),
    }
}
