//! Go templates, and their failures in the user's terms.

use std::fmt;

use argosmith_model::{Data, Origin, Value, nearest};
use gotmpl::parse::{Expr, ListNode, Node, PipeNode};
use gotmpl::{MissingKey, TemplateError};

use super::{Params, functions, printed, quoted};
use crate::{Problem, ProblemKind};

/// What Go prints for a missing or null value.
const NO_VALUE: &str = "<no value>";
/// The most bytes that one string may render to; an object in Kubernetes holds little more.
pub(super) const MAX_OUTPUT: usize = 1 << 20;
const MAX_ITERATIONS: u64 = 100_000;
const NAME: &str = "template";

#[derive(Clone, Copy)]
pub(super) struct Options {
    missing_key: MissingKey,
}

impl Options {
    pub(super) fn read(list: &Value) -> Result<Options, Problem> {
        let mut missing_key = MissingKey::Invalid;
        for option in list.items() {
            let mode = option.text().strip_prefix("missingkey=");
            missing_key = mode.and_then(|mode| mode.parse().ok()).ok_or_else(|| {
                let message = format!("Go templates have no option `{}`", option.text());
                Problem::new(
                    ProblemKind::Template,
                    option.origin,
                    message,
                    "use `missingkey=error`",
                )
            })?;
        }
        Ok(Options { missing_key })
    }
}

pub(super) struct Template {
    text: String,
    program: gotmpl::Template,
    /// The paths of the fields that it reads, such as `path.basename`.
    fields: Vec<Vec<String>>,
    /// The fields that it prints as they are.
    printed: Vec<Vec<String>>,
    /// The text before, between and after those, if it holds nothing else. Most templates do not,
    /// and are rendered without converting their parameters.
    gaps: Option<Vec<String>>,
}

impl Template {
    pub(super) fn parse(text: &str, options: Options, origin: Origin) -> Result<Template, Problem> {
        let fault = |cause: String, help: String| {
            let message = format!("the template {} {cause}", quoted(text));
            Problem::new(ProblemKind::Template, origin, message, help)
        };
        let literal = r#"a literal `{{` is written `{{ "{{" }}`"#;
        let mut program = gotmpl::Template::new(NAME)
            .missing_key(options.missing_key)
            .max_range_iters(MAX_ITERATIONS)
            .parse(text)
            .map_err(|error| fault(format!("does not parse: {}", cause(&error)), literal.into()))?;
        if !is_balanced(text) {
            let help = "close each `if`, `range` and `with` with one `{{ end }}`";
            return Err(fault(
                "has an `end` too few or too many".into(),
                help.into(),
            ));
        }
        let mut uses = Uses::default();
        for name in program.templates() {
            uses.list(program.lookup(name));
        }
        if let Some(name) = uses.functions.iter().find(|name| !functions::exists(name)) {
            let help = match nearest(name, functions::names()) {
                Some(near) if uses.functions.len() > 1 || !uses.fields.is_empty() => {
                    format!("did you mean `{near}`? A parameter is written `.{name}`")
                }
                _ => format!("in a Go template a parameter is written `.{name}`, and {literal}"),
            };
            return Err(fault(
                format!("calls `{name}`, which is not a function"),
                help,
            ));
        }
        let nodes = program.lookup(NAME).map_or(&[][..], |list| &list.nodes);
        let printed: Vec<_> = nodes.iter().filter_map(printed_field).collect();
        let gaps = gaps(nodes);
        if uses.calls_template {
            uses.functions.push("list".into());
            program = with_tolls(program);
        }
        Ok(Template {
            text: text.to_owned(),
            fields: uses.fields,
            gaps,
            printed,
            program: program.funcs(functions::library(&uses.functions)),
        })
    }

    /// The result has an origin only if it is one parameter, unchanged.
    pub(super) fn render(
        &self,
        params: &Params,
        origin: Origin,
        remarks: &mut Vec<Problem>,
    ) -> Result<Value, Problem> {
        for path in &self.printed {
            let value = lookup(&params.value, path);

            let is_null = |end: usize| {
                lookup(&params.value, &path[..end])
                    .get(&path[end])
                    .is_some_and(Value::is_null)
            };
            if (0..path.len().saturating_sub(1)).any(is_null) {
                return Err(self.missing(None, params, origin, ProblemKind::Template));
            }
            remarks.extend(misprinted(value, path, origin));
        }
        if let Some(output) = self.substituted(&params.value) {
            return Ok(output);
        }
        let mut output = Bounded(String::new());
        functions::budget::renew();
        let result = self.program.execute_fmt(&mut output, params.enter());
        result.map_err(|error| self.failure(&error, params, origin))?;
        let output = output.0;
        if output.contains(NO_VALUE) && !self.text.contains(NO_VALUE) {
            remarks.push(self.missing(None, params, origin, ProblemKind::JunkText));
        } else if output.contains("%!") && self.text.contains("printf") && !self.text.contains("%!")
        {
            let message = format!(
                "the template {} renders as {}",
                quoted(&self.text),
                quoted(&output)
            );
            let help = "make the format suit its arguments; a number in a parameter is a float, so pass it through `int`";
            remarks.push(Problem::new(ProblemKind::JunkText, origin, message, help));
        }
        Ok(output.into())
    }

    fn substituted(&self, params: &Value) -> Option<Value> {
        let gaps = self.gaps.as_ref()?;
        let mut output = String::new();
        for (gap, path) in gaps.iter().zip(&self.printed) {
            let value = Some(lookup(params, path)).filter(|value| !value.is_null())?;
            if gaps[..] == ["", ""] && !value.is_map() {
                return Some(printed(value));
            }
            output.push_str(gap);
            output.push_str(printed(value).text());
        }
        Some((output + gaps.last()?).into())
    }

    fn failure(&self, error: &TemplateError, params: &Params, origin: Origin) -> Problem {
        let template = quoted(&self.text);
        match error {
            TemplateError::MissingKey { key } => {
                self.missing(Some(key), params, origin, ProblemKind::Template)
            }
            TemplateError::UndefinedFunction(name) => Problem::unknowable(
                origin,
                format!("a template calls `{name}`, which only Argo CD evaluates"),
            ),
            TemplateError::Write
            | TemplateError::RangeIterLimit
            | TemplateError::RecursionLimit => {
                Problem::unknowable(origin, "a template is too large to evaluate")
            }
            _ => Problem::new(
                ProblemKind::Template,
                origin,
                format!(
                    "the template {template} fails{}: {}",
                    params.described(),
                    cause(error)
                ),
                "correct the template, or the parameter that it reads",
            ),
        }
    }

    fn missing(
        &self,
        key: Option<&str>,
        params: &Params,
        origin: Origin,
        kind: ProblemKind,
    ) -> Problem {
        let is_missing = |path: &&Vec<String>| {
            lookup(&params.value, path).is_null()
                && key.is_none_or(|key| path.iter().any(|part| part == key))
        };
        let name = self
            .fields
            .iter()
            .find(is_missing)
            .map(|path| path.join("."));
        let name = name.as_deref().or(key);
        let mut message = match name {
            Some(name) => format!("there is no parameter `{name}`{}", params.described()),
            None => format!(
                "the template {} reads a missing value{}",
                quoted(&self.text),
                params.described()
            ),
        };
        if kind == ProblemKind::JunkText {
            message.push_str(", so the Application gets the text `<no value>`");
        }
        let help = match name {
            // The key is looked up before `default` runs.
            Some(name) if kind == ProblemKind::Template && self.text.contains("default") => {
                let keys: Vec<_> = name.split('.').map(|key| format!("{key:?}")).collect();
                format!(
                    "`default` cannot rescue a missing key; write `dig {} \"fallback\" .`",
                    keys.join(" ")
                )
            }
            _ => params.advice(name.unwrap_or_default()),
        };
        Problem::new(kind, origin, message, help)
    }
}

/// Starts each named template with a call that prints nothing, so that templates which call each
/// other twice over run out of budget.
fn with_tolls(mut program: gotmpl::Template) -> gotmpl::Template {
    let toll = gotmpl::Template::new(NAME).parse("{{ if list }}{{ end }}");
    let toll = toll.iter().filter_map(|toll| toll.lookup(NAME));
    let names: Vec<String> = program.templates().into_iter().map(Into::into).collect();
    for name in names {
        if let Some(mut body) = program.lookup(&name).cloned() {
            body.nodes
                .splice(..0, toll.clone().cloned().map(Node::List));
            program = program.add_parse_tree(&name, body);
        }
    }
    program
}

/// The problem with printing this parameter, if Go's text for it is not what its author wrote.
fn misprinted(value: &Value, path: &[String], origin: Origin) -> Option<Problem> {
    let name = || path.join(".");
    let (origin, help) = match (&value.data, value.entries().first()) {
        (Data::Int(_), _) if printed(value).text().contains('e') => (
            value.origin.or(origin),
            "write the number as a string".to_owned(),
        ),
        (Data::Map(_), Some((key, _))) => {
            let key = if value.get("path").is_some() {
                "path"
            } else {
                key
            };
            (
                origin,
                format!(
                    "it is a map: name one of its keys, such as `{}.{key}`",
                    name()
                ),
            )
        }
        _ => return None,
    };
    let message = format!(
        "Go prints the parameter `{}` as {}",
        name(),
        quoted(printed(value).text())
    );
    Some(Problem::new(ProblemKind::JunkText, origin, message, help))
}

/// The parser accepts a missing or stray `end`, which Go does not. Either one keeps an action that
/// is put after the text from being the last node of the top level.
fn is_balanced(text: &str) -> bool {
    let keywords = ["if", "range", "with", "define", "block", "else", "end"];
    if !keywords.iter().any(|keyword| text.contains(keyword)) {
        return true;
    }
    let probe = gotmpl::Template::new(NAME).parse(&format!("{text} {{{{.}}}}"));
    probe.is_ok_and(|probe| {
        let last = probe.lookup(NAME).and_then(|list| list.nodes.last());
        matches!(last, Some(Node::Action(action)) if action.pos.offset > text.len())
    })
}

fn lookup<'a>(params: &'a Value, path: &[String]) -> &'a Value {
    path.iter().fold(params, |value, key| &value[key.as_str()])
}

fn gaps(nodes: &[Node]) -> Option<Vec<String>> {
    let mut gaps = vec![String::new()];
    for node in nodes {
        match node {
            Node::Text(text) => gaps.last_mut()?.push_str(&text.text),
            _ => gaps.push(printed_field(node).map(|_| String::new())?),
        }
    }
    Some(gaps)
}

fn printed_field(node: &Node) -> Option<Vec<String>> {
    let Node::Action(action) = node else {
        return None;
    };
    let ([], [command]) = (&action.pipe.decl[..], &action.pipe.commands[..]) else {
        return None;
    };
    match &command.args[..] {
        [Expr::Field(_, path)] => Some(path.iter().map(ToString::to_string).collect()),
        _ => None,
    }
}

fn cause(error: &TemplateError) -> String {
    match error {
        TemplateError::Parse { message, .. }
        | TemplateError::Lex { message, .. }
        | TemplateError::Exec(message) => message.clone(),
        _ => error.to_string(),
    }
}

/// The functions and fields that a template names. Go refuses an unknown function while parsing,
/// even in a branch that never runs.
#[derive(Default)]
struct Uses {
    functions: Vec<String>,
    fields: Vec<Vec<String>>,
    calls_template: bool,
}

impl Uses {
    fn list(&mut self, list: Option<&ListNode>) {
        for node in list.iter().flat_map(|list| &list.nodes) {
            match node {
                Node::List(list) => self.list(Some(list)),
                Node::Action(action) => self.pipe(&action.pipe),
                Node::Template(call) => {
                    self.calls_template = true;
                    call.pipe.iter().for_each(|pipe| self.pipe(pipe));
                }
                Node::If(branch) | Node::Range(branch) | Node::With(branch) => {
                    self.pipe(&branch.pipe);
                    self.list(Some(&branch.body));
                    self.list(branch.else_body.as_ref());
                }
                _ => {}
            }
        }
    }

    fn pipe(&mut self, pipe: &PipeNode) {
        let arguments = pipe.commands.iter().flat_map(|command| &command.args);
        arguments.for_each(|argument| self.expression(argument));
    }

    fn expression(&mut self, expression: &Expr) {
        match expression {
            Expr::Identifier(_, name) => self.functions.push(name.to_string()),
            Expr::Field(_, path) => self
                .fields
                .push(path.iter().map(ToString::to_string).collect()),
            Expr::Pipe(_, pipe) => self.pipe(pipe),
            Expr::Chain(_, inner, _) => self.expression(inner),
            _ => {}
        }
    }
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_OUTPUT {
            return Err(fmt::Error);
        }
        self.0.push_str(text);
        Ok(())
    }
}
