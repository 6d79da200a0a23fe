//! Prints Rust source, laid out as rustfmt would so that it reads well where rustfmt is absent.

use argosmith_model::sets::{Piece, param, param_expr, pieces};
use argosmith_model::{Data, Origin, Value, shifts_with_its_call};

const WIDTH: usize = 100;
/// rustfmt breaks a call or an array whose contents are longer than this.
const CONTENTS_WIDTH: usize = 60;

/// An expression of a config.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// A literal, a path or a short call, as it is printed.
    Code(String),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Block(Block),
    /// A `values!` literal.
    Values(Value),
}

/// A call of a kind's macro.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub name: &'static str,
    pub fields: Vec<Field>,
    /// What follows `..`.
    pub base: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: &'static str,
    pub value: Expr,
    /// The YAML that it stands for.
    pub origin: Origin,
}

impl PartialEq for Field {
    fn eq(&self, other: &Field) -> bool {
        self.name == other.name && self.value == other.value
    }
}

impl Block {
    pub fn new(name: &'static str) -> Block {
        Block {
            name,
            ..Block::default()
        }
    }

    /// Sets a field, in place if it is set already.
    pub fn set_at(&mut self, name: &'static str, value: impl Into<Expr>, origin: Origin) {
        // So that a field's change of name fails the quick tests, which compile no config.
        debug_assert!(
            self.kind().is_none_or(|kind| kind.field(name).is_some()),
            "`{}!` has no field `{name}`",
            self.name
        );
        let new = Field {
            name,
            value: value.into(),
            origin,
        };
        match self.fields.iter_mut().find(|field| field.name == name) {
            Some(field) => *field = new,
            None => self.fields.push(new),
        }
    }

    pub fn set(&mut self, name: &'static str, value: impl Into<Expr>) {
        self.set_at(name, value, Origin::NONE);
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Expr>) -> Block {
        self.set(name, value);
        self
    }

    /// Adds an item to a list field.
    pub fn push(&mut self, name: &'static str, item: impl Into<Expr>, origin: Origin) {
        let field = self.fields.iter_mut().find(|field| field.name == name);
        match field.map(|field| &mut field.value) {
            Some(Expr::List(items)) => items.push(item.into()),
            _ => self.set_at(name, Expr::List(vec![item.into()]), origin),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

impl From<&str> for Expr {
    fn from(text: &str) -> Expr {
        Expr::Code(string(text))
    }
}

impl From<&String> for Expr {
    fn from(text: &String) -> Expr {
        text.as_str().into()
    }
}

impl From<bool> for Expr {
    fn from(truth: bool) -> Expr {
        Expr::Code(truth.to_string())
    }
}

impl From<i64> for Expr {
    fn from(number: i64) -> Expr {
        // A bare literal would be taken for an i32.
        let suffix = if i32::try_from(number).is_ok() {
            ""
        } else {
            "_i64"
        };
        Expr::Code(format!("{number}{suffix}"))
    }
}

impl From<Block> for Expr {
    fn from(block: Block) -> Expr {
        Expr::Block(block)
    }
}

impl<T: Into<Expr>> From<Vec<T>> for Expr {
    fn from(items: Vec<T>) -> Expr {
        Expr::List(items.into_iter().map(Into::into).collect())
    }
}

impl Expr {
    pub fn code(code: impl Into<String>) -> Expr {
        Expr::Code(code.into())
    }

    pub fn pair(key: impl Into<Expr>, value: impl Into<Expr>) -> Expr {
        Expr::Tuple(vec![key.into(), value.into()])
    }

    /// The text, for a place `indent` columns in where `taken` more are used on the first line.
    pub fn print(&self, indent: usize, taken: usize) -> String {
        let print_all = |items: &[Expr]| items.iter().map(|it| it.print(indent + 4, 0)).collect();
        let (open, items, close): (String, Vec<String>, &str) = match self {
            Expr::Code(code) => return code.clone(),
            Expr::Values(value) => return format!("values!({})", json(value, indent, taken + 9)),
            Expr::List(items) => match items.as_slice() {
                [only @ (Expr::Block(_) | Expr::Values(_) | Expr::Tuple(_))] => {
                    return format!("[{}]", only.print(indent, taken + 2));
                }
                _ => ("[".to_owned(), print_all(items), "]"),
            },
            Expr::Tuple(items) => ("(".to_owned(), print_all(items), ")"),
            Expr::Block(block) => {
                let field = |field: &Field| {
                    let value = field.value.print(indent + 4, field.name.len() + 3);
                    format!("{} = {value}", field.name)
                };
                let base = block.base.iter().map(|base| format!("..{base}"));
                let items = block.fields.iter().map(field).chain(base).collect();
                (format!("{}!(", block.name), items, ")")
            }
        };
        let limit = WIDTH.saturating_sub(indent + taken + open.len() + 2);
        enclose(&open, &items, close, indent, limit.min(CONTENTS_WIDTH))
    }
}

fn enclose(open: &str, items: &[String], close: &str, indent: usize, limit: usize) -> String {
    let flat = items.join(", ");
    if items.is_empty() || flat.len() <= limit && !flat.contains('\n') {
        return format!("{open}{flat}{close}");
    }
    let margin = " ".repeat(indent);
    let line = |item: &String| {
        // rustfmt would pull a lone argument up, and leave its comma behind.
        let is_lone = items.len() == 1 && open.ends_with("!(");
        let comma = if item.starts_with("..") || is_lone {
            ""
        } else {
            ","
        };
        format!("{margin}    {item}{comma}\n")
    };
    let lines: String = items.iter().map(line).collect();
    format!("{}\n{lines}{margin}{}", open.trim_end(), close.trim_start())
}

fn json(value: &Value, indent: usize, taken: usize) -> String {
    let limit = WIDTH.saturating_sub(indent + taken + 8).min(CONTENTS_WIDTH);
    match &value.data {
        Data::Null => "null".to_owned(),
        Data::Bool(truth) => truth.to_string(),
        Data::Int(number) => Expr::from(*number).print(0, 0),
        Data::Float(number) => format!("{number:?}"),
        Data::Text(text) => string(text),
        Data::List(items) => {
            let items: Vec<_> = items.iter().map(|it| json(it, indent + 4, 0)).collect();
            enclose("[", &items, "]", indent, limit)
        }
        Data::Map(entries) if entries.is_empty() => "{}".to_owned(),
        Data::Map(entries) => {
            let entry = |(key, value): &(argosmith_model::Str, Value)| {
                format!(
                    "{}: {}",
                    string(key),
                    json(value, indent + 4, key.len() + 4)
                )
            };
            let entries: Vec<_> = entries.iter().map(entry).collect();
            enclose("{ ", &entries, " }", indent, limit)
        }
    }
}

/// A string literal: a raw one where that spares the reader escapes.
pub fn string(text: &str) -> String {
    if pieces(text)
        .iter()
        .any(|it| matches!(it, Piece::Parameter(_)))
    {
        return with_parameters(text);
    }
    let is_plain = |c: char| matches!(c, '\n' | '"' | '\\' | '\'') || c.escape_debug().len() == 1;
    // Editors and rustfmt strip the spaces that end a line.
    if !text.contains(['\n', '"', '\\']) || !text.chars().all(is_plain) || text.contains(" \n") {
        return format!("{text:?}");
    }
    let mut fences = (0..16).map(|count| "#".repeat(count));
    let fence = fences.find(|fence| !text.contains(&format!("\"{fence}")));
    fence
        .map(|fence| format!("r{fence}\"{text}\"{fence}"))
        .filter(|raw| !shifts_with_its_call(raw))
        .unwrap_or_else(|| format!("{text:?}"))
}

/// The expression for a string of an ApplicationSet.
fn with_parameters(text: &str) -> String {
    let (mut format, mut calls) = (String::new(), Vec::new());
    for piece in pieces(text) {
        match piece {
            Piece::Literal(text) => format += &text.replace('{', "{{").replace('}', "}}"),
            Piece::Parameter(pipeline) => {
                format += "{}";
                let name = pipeline.trim_start_matches('.');
                calls.push(match param(name) == param_expr(pipeline) {
                    true => format!("param({})", string(name)),
                    false => format!("param_expr({})", string(pipeline)),
                });
            }
        }
    }
    match format.as_str() {
        "{}" => calls.concat(),
        _ => format!("format!({}, {})", string(&format), calls.join(", ")),
    }
}

/// Words that cannot name a function or a module of a config.
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let lib loop macro main match mod move mut \
    override priv pub ref return self static struct super trait true try type typeof unsafe \
    unsized use virtual where while yield argosmith core std";

/// A name in snake case that Rust accepts for a function or a module.
pub fn identifier(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let name = words.join("_").to_lowercase();
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        format!("the_{name}")
    } else if RESERVED.split_whitespace().any(|word| word == name) {
        format!("{name}_")
    } else {
        name
    }
}

/// A comment of `marker` lines, wrapped.
pub fn comment(marker: &str, text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let word: String = word
            .chars()
            .filter(|c| c.escape_debug().len() <= 2)
            .collect();
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("{marker} {word}")),
        }
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(string("a{b}"), r#""a{b}""#);
        assert_eq!(string("say \"#1\""), r###"r##"say "#1""##"###);
        assert_eq!(string("a\nb"), r#""a\nb""#);
        assert_eq!(string("a\nb\n"), "r\"a\nb\n\"");
        assert_eq!(string("a\r\nb"), r#""a\r\nb""#);
        assert_eq!(string("\"\u{202e}"), r#""\"\u{202e}""#);
    }

    #[test]
    fn any_name_gives_an_identifier() {
        let names = ["arc-Beta.x", "3scale", "type", "日本"].map(identifier);
        assert_eq!(names, ["arc_beta_x", "the_3scale", "type_", "the_"]);
    }

    #[test]
    fn a_long_call_has_a_field_on_each_line() {
        let mut block = Block::new("plugin").with("name", "web");
        assert_eq!(
            Expr::from(block.clone()).print(0, 0),
            r#"plugin!(name = "web")"#
        );
        block.set("path", "x".repeat(50).as_str());
        block.base = Some("standard()".to_owned());
        let path = "x".repeat(50);
        assert_eq!(
            Expr::from(block).print(0, 0),
            format!("plugin!(\n    name = \"web\",\n    path = \"{path}\",\n    ..standard()\n)")
        );
    }
}
