//! The one YAML reader.

mod file;

use std::collections::HashMap;
use std::{fmt, panic, thread};

use argosmith_model::{Data, Origin, Value, ValueVisitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Options, Spanned};

pub use self::file::{MAX_BYTES, decode, read_bytes, read_stream, read_text};

/// The deepest nesting that is read.
pub const MAX_DEPTH: usize = 100;
/// The most nodes that a text may hold.
pub const MAX_NODES: usize = 1_000_000;
/// The most nodes that aliases may add.
const MAX_ALIASED_NODES: usize = 50_000;
const MAX_DOCUMENTS: usize = 100_000;
/// Unoptimized, the parser needs more stack for [`MAX_DEPTH`] levels than a thread usually has.
const STACK_BYTES: usize = 16 << 20;

/// Why a text is not YAML.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Counted from 1; 0 if the fault is in no one line.
    pub line: u32,
    /// The cause.
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The documents of `text`, without the empty ones.
pub fn read(text: &str) -> Result<Vec<Value>, Error> {
    let mut documents: Vec<Value> = parse(text)?;
    documents.retain(|document| !document.is_null());
    documents.iter_mut().for_each(settle_keys);
    Ok(documents)
}

/// Like [`read`], and each node's origin is `named_by` with its line in `file`.
pub fn read_located(text: &str, file: &str, named_by: Origin) -> Result<Vec<Value>, Error> {
    let file = named_by.in_file(file, 0);
    let documents: Vec<Spanned<Node>> = parse(text)?;
    let located = documents.into_iter().map(|document| locate(document, file));
    let mut documents: Vec<_> = located.filter(|document| !document.is_null()).collect();
    documents.iter_mut().for_each(settle_keys);
    Ok(documents)
}

/// Go's reader sets keys in the order written, so a repeated key or a later `<<` wins.
fn settle_keys(value: &mut Value) {
    if value.is_list() {
        value.items_mut().iter_mut().for_each(settle_keys);
    }
    if !value.is_map() {
        return;
    }
    let entries = value.entries_mut();
    let mut places = HashMap::new();
    for (key, mut child) in std::mem::take(entries) {
        settle_keys(&mut child);
        let merged = if child.is_list() {
            child.items()
        } else {
            std::slice::from_ref(&child)
        };
        let written = if key == "<<" && merged.iter().all(Value::is_map) {
            merged
                .iter()
                .rev()
                .flat_map(Value::entries)
                .cloned()
                .collect()
        } else {
            vec![(key, child)]
        };
        for (key, child) in written {
            let place = *places.entry(key.clone()).or_insert(entries.len());
            match entries.get_mut(place) {
                Some(entry) => entry.1 = child,
                None => entries.push((key, child)),
            }
        }
    }
}

fn parse<T: serde::de::DeserializeOwned + Send>(text: &str) -> Result<Vec<T>, Error> {
    if text.len() > MAX_BYTES {
        let message = file::too_large(MAX_BYTES).to_string();
        return Err(Error { line: 0, message });
    }
    let parse = || {
        serde_saphyr::from_str_multiple_with_options(text, options())
            .map_err(|error| explain(&error, text))
    };
    thread::scope(|scope| {
        let parser = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, parse);
        let parser = parser.map_err(|error| Error {
            line: 0,
            message: format!("cannot start the parser: {error}"),
        })?;
        parser
            .join()
            .unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}

fn explain(error: &serde_saphyr::Error, text: &str) -> Error {
    let line = error.location().map_or(0, |at| line(at.line()));
    let message = passed_limit(error).unwrap_or_else(|| {
        let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        // Text from a web page has these. The parser may stumble only on the next line.
        let mut near = text
            .lines()
            .zip(1..=line)
            .skip(line.saturating_sub(2) as usize);
        match near.find(|(text, _)| text.contains('\u{a0}')) {
            Some((_, line)) => {
                format!("{message}; line {line} has a no-break space, which is no space to YAML")
            }
            None => message,
        }
    });
    Error { line, message }
}

/// The parser's own words for these name its counters, and not the limit.
fn passed_limit(error: &serde_saphyr::Error) -> Option<String> {
    use serde_saphyr::Error::{AliasError, AliasReplayLimitExceeded, Budget};
    let limit = match error {
        AliasError { error, .. } => return passed_limit(error),
        AliasReplayLimitExceeded { .. } => format!("{MAX_ALIASED_NODES} nodes from aliases"),
        Budget { breach, .. } => match breach {
            BudgetBreach::Depth { .. } => format!("{MAX_DEPTH} levels of nesting"),
            BudgetBreach::Documents { .. } => format!("{MAX_DOCUMENTS} documents"),
            BudgetBreach::ScalarBytes { .. } | BudgetBreach::RecordedAnchorBytes { .. } => {
                format!("{} MiB with its aliases expanded", MAX_BYTES >> 20)
            }
            _ => format!("{MAX_NODES} nodes"),
        },
        _ => return None,
    };
    Some(format!("it passes the limit of {limit}"))
}

fn options() -> Options {
    serde_saphyr::options! {
        // A snippet would print the lines around a fault, which may hold a credential.
        with_snippet: false,
        legacy_octal_numbers: true,
        merge_keys: serde_saphyr::MergeKeyPolicy::AsOrdinary,
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_ALIASED_NODES },
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_NODES,
            max_documents: MAX_DOCUMENTS,
            max_total_scalar_bytes: MAX_BYTES,
            // The limits above bound these, whose defaults would refuse good files or name no limit.
            max_events: usize::MAX,
            flow_nesting_limit: MAX_NODES,
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            max_merge_keys: usize::MAX,
            max_recorded_anchor_events: MAX_NODES,
            max_buffered_comment_events: MAX_NODES,
            enforce_alias_anchor_ratio: false,
        },
    }
}

fn line(number: u64) -> u32 {
    u32::try_from(number).unwrap_or(0)
}

/// A node whose children still carry the reader's own positions.
enum Node {
    Scalar(Value),
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<String>, Spanned<Node>)>),
}

fn locate(node: Spanned<Node>, file: Origin) -> Value {
    let name = file.data().map_or("", |data| data.file);
    let at = |location: serde_saphyr::Location| file.in_file(name, line(location.line()));
    let value = match node.value {
        Node::Scalar(value) => value,
        Node::List(items) => Data::List(
            items
                .into_iter()
                .map(|item| locate(item, file))
                .collect::<Vec<_>>()
                .into(),
        )
        .into(),
        // A block starts on the line below its key, and the key's line is the one that people look for.
        Node::Map(entries) => Value::map(
            entries
                .into_iter()
                .map(|(key, value)| (key.value, locate(value, file).at(at(key.referenced)))),
        ),
    };
    value.at(at(node.referenced))
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! scalars {
    ($($visit:ident($($value:ident: $type:ty)?)),*) => {$(
        fn $visit<E: serde::de::Error>(self $(, $value: $type)?) -> Result<Node, E> {
            ValueVisitor.$visit($($value)?).map(Node::Scalar)
        }
    )*};
}

impl<'de> serde::de::Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ValueVisitor.expecting(f)
    }

    scalars!(
        visit_unit(), visit_none(), visit_bool(truth: bool), visit_i64(number: i64),
        visit_u64(number: u64), visit_f64(number: f64), visit_str(text: &str)
    );

    fn visit_seq<A: serde::de::SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let items = std::iter::from_fn(|| access.next_element().transpose());
        items.collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let entries = std::iter::from_fn(|| access.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Node::Map)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_scalars_and_merge_keys_as_helm_does() {
        let text = "\u{feff}base: &b {x: 1}\r\non: yes\r\nmode: 0644\r\n1: 1_000\r\nm:\r\n  <<: *b\r\n  z: '1'\r\n---\r\n";
        let expected = r#"[{"base":{"x":1},"on":true,"mode":420,"1":1000,"m":{"x":1,"z":"1"}}]"#;
        assert_eq!(Value::from(read(text).unwrap()).to_string(), expected);
        assert_eq!(read_located(text, "a.yaml", Origin::NONE), read(text));
    }

    #[test]
    fn the_last_word_on_a_key_wins() {
        let text = "x: &x {a: 1, b: 1}\nz: &z {b: 2}\nm: {a: 0, <<: [*z, *x], c: 1, c: 2}\n";
        assert_eq!(
            read(text).unwrap()[0]["m"].to_string(),
            r#"{"a":1,"b":2,"c":2}"#
        );
    }

    #[test]
    fn nodes_know_their_lines() {
        let documents =
            read_located("a:\n  b:\n    - x\n    - z\n", "f.yaml", Origin::NONE).unwrap();
        assert_eq!(documents[0]["a"]["b"].origin.to_string(), "f.yaml:2");
        assert_eq!(documents[0]["a"]["b"][1].origin.to_string(), "f.yaml:4");
    }

    #[test]
    fn an_error_has_a_line_and_quotes_no_neighbour() {
        let error = read("token: hunter2\na: 1\nb: c: d\n").unwrap_err();
        assert_eq!(error.line, 3);
        assert!(!error.message.contains("hunter2"), "{error}");
    }
}
