//! Builds values from the parser's events, within the limits.
//!
//! No message quotes the text, which may hold a credential.

use std::collections::HashMap;

use argosmith_model::{Data, Origin, Str, Value};
use serde_saphyr::granit_parser::{self, ErrorKind, Event, Parser, ScalarStyle, ScanError, Tag};

use super::scalar::{self, Dialect};
use super::{Error, MAX_ALIASED_NODES, MAX_BYTES, MAX_DEPTH, MAX_DOCUMENTS, MAX_NODES};

/// How much a node holds, with its aliases expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    /// A list or a map counts twice.
    events: usize,
    nodes: usize,
    bytes: usize,
    depth: usize,
}

#[derive(Clone)]
struct Node {
    value: Value,
    size: Size,
    /// Whether it is a bare `<<`.
    is_merge: bool,
}

/// A list or a map whose end has not come yet.
struct Open {
    node: Node,
    anchor: usize,
    /// The key that waits for its value.
    key: Option<Node>,
    places: HashMap<Str, usize>,
}

struct Builder<'a> {
    dialect: Dialect,
    at: &'a dyn Fn(u32) -> Origin,
    documents: Vec<Value>,
    open: Vec<Open>,
    anchors: HashMap<usize, Node>,
    total: Size,
    aliased: usize,
}

/// Every document of `text`; `at` gives a line's origin.
pub(super) fn documents(
    text: &str,
    dialect: Dialect,
    at: &dyn Fn(u32) -> Origin,
) -> Result<Vec<Value>, Error> {
    let mut builder = Builder {
        dialect,
        at,
        documents: Vec::new(),
        open: Vec::new(),
        anchors: HashMap::new(),
        total: Size::default(),
        aliased: 0,
    };
    let options = granit_parser::options! { emit_comments: false };
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(|error| malformed(&error, text))?;
        let line = u32::try_from(span.start.line()).unwrap_or(0);
        let taken = builder.take(event, line);
        taken.map_err(|cause| Error::new(line, cause))?;
    }
    Ok(builder.documents)
}

fn malformed(error: &ScanError, text: &str) -> Error {
    let line = u32::try_from(error.marker().line()).unwrap_or(0);
    let cause = match error.kind() {
        ErrorKind::RecursionLimitExceeded => too_deep(),
        _ => error.info(),
    };
    let mut error = Error::new(line, cause);
    // Text from a web page has these. The parser may stumble only on the next line.
    let near = text.lines().zip(1..=line);
    let mut near = near.skip(line.saturating_sub(2) as usize);
    if let Some((_, line)) = near.find(|(text, _)| text.contains('\u{a0}')) {
        error.message += &format!("; line {line} has a no-break space, which is no space to YAML");
    }
    error
}

fn too_deep() -> String {
    format!("it passes the limit of {MAX_DEPTH} levels of nesting")
}

impl Builder<'_> {
    fn take(&mut self, event: Event<'_>, line: u32) -> Result<(), String> {
        let origin = (self.at)(line);
        let node = |value: Value, events, bytes, depth| Node {
            value: value.at(origin),
            size: Size {
                events,
                nodes: 1,
                bytes,
                depth,
            },
            is_merge: false,
        };
        match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                let mut node = node(
                    self.scalar(&value, is_plain, tag.as_deref())?,
                    1,
                    value.len(),
                    0,
                );
                node.is_merge = is_plain && value == "<<";
                self.count(node.size)?;
                self.close(node, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => {
                self.start(node(Vec::<Value>::new().into(), 2, 0, 1), anchor_id)
            }
            Event::MappingStart { anchor_id, .. } => {
                self.start(node(Value::object([]), 2, 0, 1), anchor_id)
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => match self.open.pop() {
                Some(open) => self.close(open.node, open.anchor),
                None => Ok(()),
            },
            Event::Alias { anchor_id, .. } => {
                let anchored = self.anchors.get(&anchor_id).cloned();
                let mut node = anchored.ok_or("this alias is inside its own anchor")?;
                node.value.origin = origin;
                self.aliased += node.size.events;
                self.count(node.size)?;
                self.close(node, 0)
            }
            _ => Ok(()),
        }
    }

    fn scalar(&self, text: &str, is_plain: bool, tag: Option<&Tag>) -> Result<Value, &'static str> {
        let is_key = |open: &Open| open.node.value.is_map() && open.key.is_none();
        if self.open.last().is_some_and(is_key) {
            match self.dialect {
                Dialect::GitHub => return Ok(text.into()),
                Dialect::Go if is_plain && tag.is_none() && scalar::is_only_unsigned(text) => {
                    return Err("this key is too large a number; put it in quotes");
                }
                Dialect::Go => {}
            }
        }
        match tag.map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:")) {
            Some(Some(tag)) => scalar::tagged(text, &tag, self.dialect),
            None if is_plain => Ok(scalar::plain(text, self.dialect)),
            _ => Ok(text.into()),
        }
    }

    fn start(&mut self, node: Node, anchor: usize) -> Result<(), String> {
        self.count(node.size)?;
        self.open.push(Open {
            node,
            anchor,
            key: None,
            places: HashMap::new(),
        });
        Ok(())
    }

    fn count(&mut self, size: Size) -> Result<(), String> {
        self.total.nodes += size.nodes;
        self.total.bytes += size.bytes;
        let limit = if self.open.len() + size.depth > MAX_DEPTH {
            return Err(too_deep());
        } else if self.aliased > MAX_ALIASED_NODES {
            format!("{MAX_ALIASED_NODES} nodes from aliases")
        } else if self.total.nodes > MAX_NODES {
            format!("{MAX_NODES} nodes")
        } else if self.total.bytes > MAX_BYTES {
            format!("{} MiB with its aliases expanded", MAX_BYTES >> 20)
        } else if self.documents.len() >= MAX_DOCUMENTS {
            format!("{MAX_DOCUMENTS} documents")
        } else {
            return Ok(());
        };
        Err(format!("it passes the limit of {limit}"))
    }

    /// Puts a finished node into what holds it.
    fn close(&mut self, node: Node, anchor: usize) -> Result<(), String> {
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        let Some(parent) = self.open.last_mut() else {
            self.documents.push(finite(node.value)?);
            return Ok(());
        };
        let size = &mut parent.node.size;
        size.events += node.size.events;
        size.nodes += node.size.nodes;
        size.bytes += node.size.bytes;
        size.depth = size.depth.max(node.size.depth + 1);
        match parent.key.take() {
            _ if parent.node.value.is_list() => {
                parent.node.value.items_mut().push(finite(node.value)?)
            }
            None => parent.key = Some(node),
            Some(key) if key.is_merge => parent.merge(&node.value)?,
            // A block starts below its key, and the key's line is the one that people look for.
            Some(Node { value: key, .. }) => {
                parent.set(scalar::key(&key)?, finite(node.value)?.at(key.origin))
            }
        }
        Ok(())
    }
}

/// Go's tools hand YAML on as JSON, which has no such numbers.
fn finite(value: Value) -> Result<Value, &'static str> {
    match value.data {
        Data::Float(number) if !number.is_finite() => {
            Err("`.inf` and `.nan` cannot be values; put this in quotes")
        }
        _ => Ok(value),
    }
}

impl Open {
    /// Go's reader sets keys in the order written, so a repeated key or a later `<<` wins.
    fn set(&mut self, key: Str, value: Value) {
        let entries = self.node.value.entries_mut();
        let place = *self.places.entry(key.clone()).or_insert(entries.len());
        match entries.get_mut(place) {
            Some(entry) => entry.1 = value,
            None => entries.push((key, value)),
        }
    }

    fn merge(&mut self, merged: &Value) -> Result<(), &'static str> {
        let maps = match merged.is_list() {
            true => merged.items(),
            false => std::slice::from_ref(merged),
        };
        if !maps.iter().all(Value::is_map) {
            return Err("`<<` takes a map or a list of maps");
        }
        for (key, value) in maps.iter().rev().flat_map(Value::entries) {
            self.set(key.clone(), value.clone());
        }
        Ok(())
    }
}
