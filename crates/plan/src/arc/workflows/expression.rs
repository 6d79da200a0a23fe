//! The part of GitHub's `${{ }}` language whose result is known before a workflow runs.
//!
//! Throughout, `None` is a value that only the run can tell.

use argosmith_model::{Data, Origin, Value};

/// Deeper expressions count as unknown.
const MAX_DEPTH: usize = 50;
/// So does longer joined text. No label is this long, and calls could multiply it without bound.
const MAX_TEXT: usize = 4096;

/// What an expression may read.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub matrix: &'a Value,
    pub inputs: &'a Value,
}

/// Whether an expression is left anywhere in `value`.
pub fn is_open(value: &Value) -> bool {
    value.text().contains("${{")
        || value.items().iter().any(is_open)
        || value.entries().iter().any(|(_, member)| is_open(member))
}

/// A scalar as GitHub prints it.
pub fn print(value: &Value) -> Option<String> {
    match &value.data {
        Data::Null => Some(String::new()),
        Data::Bool(truth) => Some(truth.to_string()),
        Data::Int(number) => Some(number.to_string()),
        Data::Float(number) => Some(number.to_string()),
        Data::Text(text) => Some(text.to_string()),
        Data::List(_) | Data::Map(_) => None,
    }
}

fn is_true(value: &Value) -> bool {
    !(value.is_null() || *value == false || *value == 0 || *value == "")
}

impl Context<'_> {
    /// `value` with each expression that is known replaced by its result.
    pub fn resolve(self, value: &Value) -> Value {
        let resolved = match &value.data {
            Data::Text(text) if is_open(value) => self.interpolate(text).unwrap_or(value.clone()),
            Data::List(items) => Vec::from_iter(items.iter().map(|item| self.resolve(item))).into(),
            Data::Map(map) => Value::map(map.iter().map(|(key, item)| (key, self.resolve(item)))),
            _ => value.clone(),
        };
        let origin = resolved.origin.or(value.origin);
        resolved.at(origin)
    }

    /// Whether a job's `if` is certain to skip it.
    pub fn skips(self, condition: &Value) -> bool {
        let result = match condition.as_str() {
            Some(text) if is_open(condition) => self.interpolate(text),
            Some(text) => self.interpolate(&["${{", text, "}}"].concat()),
            None => condition.as_bool().map(Value::from),
        };
        result.is_some_and(|result| !is_true(&result))
    }

    fn interpolate(self, text: &str) -> Option<Value> {
        let mut parser = Parser {
            rest: text.trim(),
            context: self,
            depth: 0,
        };
        let (mut printed, mut origin) = (String::new(), Origin::NONE);
        while let Some((before, after)) = parser.rest.split_once("${{") {
            parser.rest = after;
            let result = parser.or()??;
            parser.rest = parser.rest.trim_start().strip_prefix("}}")?;
            if printed.is_empty() && before.is_empty() && parser.rest.is_empty() {
                return Some(result);
            }
            origin = origin.or(result.origin);
            printed = short(printed + before + &print(&result)?)?;
        }
        Some(Value::from(printed + parser.rest).at(origin))
    }
}

/// The outer `None` is text that does not parse, the inner one an unknown value.
type Parsed = Option<Option<Value>>;

struct Parser<'a> {
    rest: &'a str,
    context: Context<'a>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(token);
        rest.map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| !(c.is_alphanumeric() || "_-".contains(c)));
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        self.rest = rest;
        word
    }

    fn or(&mut self) -> Parsed {
        let mut left = self.and()?;
        while self.eat("||") {
            let right = self.and()?;
            left = left.and_then(|left| if is_true(&left) { Some(left) } else { right });
        }
        Some(left)
    }

    fn and(&mut self) -> Parsed {
        let mut left = self.comparison()?;
        while self.eat("&&") {
            let right = self.comparison()?;
            left = left.and_then(|left| if is_true(&left) { right } else { Some(left) });
        }
        Some(left)
    }

    fn comparison(&mut self) -> Parsed {
        let left = self.operand()?;
        let negated = self.eat("!=");
        if !negated && !self.eat("==") {
            return Some(left);
        }
        let same = left
            .zip(self.operand()?)
            .and_then(|(left, right)| equal(&left, &right));
        Some(same.map(|same| (same != negated).into()))
    }

    fn operand(&mut self) -> Parsed {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let mut value = self.primary()?;
        loop {
            let key = if self.eat(".") {
                Some(self.word().into())
            } else if self.eat("[") {
                self.or().filter(|_| self.eat("]"))?
            } else {
                break;
            };
            value = value.zip(key).and_then(|(value, key)| member(&value, &key));
        }
        self.depth -= 1;
        // A map may hold an unknown member that is never read, so only text is judged here.
        Some(value.filter(|value| !value.text().contains("${{")))
    }

    fn primary(&mut self) -> Parsed {
        if self.eat("!") {
            return Some(self.operand()?.map(|value| (!is_true(&value)).into()));
        }
        if self.eat("(") {
            return self.or().filter(|_| self.eat(")"));
        }
        if self.eat("'") {
            return self.string().map(Some);
        }
        if self.eat("github.event.inputs") {
            return Some(Some(self.context.inputs.clone()));
        }
        let word = self.word().to_lowercase();
        if self.eat("(") {
            let mut arguments = Vec::new();
            while !self.eat(")") {
                arguments.push(self.or()?);
                self.eat(",");
            }
            let arguments: Option<Vec<_>> = arguments.into_iter().collect();
            return Some(arguments.and_then(|arguments| call(&word, &arguments)));
        }
        Some(match word.as_str() {
            "" => return None,
            "matrix" => Some(self.context.matrix.clone()),
            "inputs" => Some(self.context.inputs.clone()),
            "null" => Some(Value::NULL),
            "true" | "false" => Some((word == "true").into()),
            _ => word.parse::<i64>().ok().map(Value::from),
        })
    }

    /// The rest of a string, in which `''` is a quote.
    fn string(&mut self) -> Option<Value> {
        let mut text = String::new();
        loop {
            let (part, rest) = self.rest.split_once('\'')?;
            text.push_str(part);
            self.rest = rest.strip_prefix('\'').unwrap_or(rest);
            if !rest.starts_with('\'') {
                return Some(text.into());
            }
            text.push('\'');
        }
    }
}

/// The key that marks a map as having members beyond those that it lists.
pub const MORE: &str = "${{ more }}";

fn member(value: &Value, key: &Value) -> Option<Value> {
    if let Some(index) = key.as_i64() {
        return value.items().get(usize::try_from(index).ok()?).cloned();
    }
    let mut entries = value.entries().iter();
    let found = entries.find(|(name, _)| name.eq_ignore_ascii_case(key.text()));
    let closed = value.is_null() || value.is_map() && value.get(MORE).is_none();
    found
        .map(|(_, member)| member.clone())
        .or(closed.then_some(Value::NULL))
}

/// GitHub turns operands of different types into numbers; that case is left unknown.
fn equal(left: &Value, right: &Value) -> Option<bool> {
    let comparable = left.type_name() == right.type_name() || left.is_null() || right.is_null();
    let (a, b) = (print(left)?, print(right)?);
    match left.is_null() || right.is_null() {
        true => Some(!is_true(left) && !is_true(right)),
        false => comparable.then(|| a.eq_ignore_ascii_case(&b)),
    }
}

fn call(function: &str, arguments: &[Value]) -> Option<Value> {
    let (first, rest) = arguments.split_first()?;
    let text = print(first)?;
    let needle = || rest.first().and_then(print).map(|text| text.to_lowercase());
    let result: Value = match function {
        "fromjson" => serde_json::from_str(&text).ok()?,
        "contains" => text.to_lowercase().contains(&needle()?).into(),
        "startswith" => text.to_lowercase().starts_with(&needle()?).into(),
        "endswith" => text.to_lowercase().ends_with(&needle()?).into(),
        "format" => format(&text, rest)?.into(),
        _ => return None,
    };
    let origins = arguments.iter().map(|argument| argument.origin);
    Some(result.at(origins.fold(Origin::NONE, Origin::or)))
}

fn format(template: &str, arguments: &[Value]) -> Option<String> {
    let mut parts = template.split('{');
    let mut text = parts.next()?.to_owned();
    for part in parts {
        let (index, after) = part.split_once('}')?;
        text = short(text + &print(arguments.get(index.parse::<usize>().ok()?)?)? + after)?;
    }
    Some(text)
}

fn short(text: String) -> Option<String> {
    (text.len() <= MAX_TEXT).then_some(text)
}
