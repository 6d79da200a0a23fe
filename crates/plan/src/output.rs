//! What the build stage hands to the command line.

use std::collections::BTreeMap;
use std::fmt;

use argosmith_model::{Owner, Value, diagnostic_text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// The result of one build of a config. Its files are kept apart: see [`crate::stored`].
#[derive(Default, Serialize, Deserialize)]
pub struct Output {
    /// What the rules found.
    pub findings: Vec<Finding>,
    /// What commands need to know besides, by name. Each decodes only its own.
    pub facts: BTreeMap<String, Box<RawValue>>,
    /// The files that the config may read by itself, from the folder that holds `manifests/`.
    pub opened: Vec<String>,
}

impl Output {
    /// Reads its JSON. That can be megabytes, so the reader is compiled here, where it is optimized.
    pub fn decode(json: &str) -> serde_json::Result<Output> {
        serde_json::from_str(json)
    }

    /// Whether any finding is an error.
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    /// The fact of that name; the default if lowering left none.
    pub fn fact<T: DeserializeOwned + Default>(&self, name: &str) -> serde_json::Result<T> {
        self.facts
            .get(name)
            .map_or_else(|| Ok(T::default()), |fact| serde_json::from_str(fact.get()))
    }
}

/// A file of `manifests/`.
#[derive(Clone, Serialize, Deserialize)]
pub struct OutputFile {
    /// From `manifests/`, with `/`.
    pub path: String,
    /// The config file that its header names.
    pub source: String,
    /// What follows the header.
    pub content: Content,
    /// The declaration behind it.
    #[serde(skip)]
    pub owner: Owner,
}

/// The body of a file.
#[derive(Clone, Serialize, Deserialize)]
pub enum Content {
    /// YAML documents.
    Yaml(Vec<Value>),
    /// Text in a language whose comments start with `#`.
    Text(String),
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The config compiles.
    Warning,
    /// It does not.
    Error,
}

/// One thing that is wrong: in a config, in what it renders to, or on a cluster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// The rule that it breaks; empty if there is none to explain it.
    pub rule: String,
    /// How much it matters.
    pub level: Level,
    /// What would go wrong.
    pub message: String,
    /// How to fix it, unless the message says that.
    pub help: String,
    /// The token that raises it; empty if only `fleet!()` can.
    pub token: String,
    /// Where that token is.
    pub source: Option<Place>,
    /// The line of a Lua, YAML or workflow file, if the fault is in one.
    pub data: Option<Place>,
    /// The macro calls that would each need an `allow` to silence it; none if its rule takes none.
    pub allowed_at: Vec<Place>,
    /// Which case of its rule it is, where a command has to tell them apart.
    pub cause: Option<Cause>,
    /// All that the compiler has printed for it, in colour, if this is one of its messages.
    #[serde(skip)]
    pub shown: Option<String>,
}

/// The cases of a rule that a command treats differently from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// A selector matches none of the fleet's clusters, though Argo CD may know others.
    NoCluster,
    /// One app waits for another, which it does only if argocd-cm has a health check for Applications.
    WaitsForApp,
    /// A job names no pool, not even wrongly, so its runner may be elsewhere.
    UnknownRunner,
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// From the folder that holds `manifests/`.
    pub file: String,
    /// Counted from 1; 0 stands for the whole file.
    pub line: u32,
    /// Counted from 1; 0 stands for the whole line.
    pub column: u32,
}

impl Place {
    /// A whole file.
    pub fn file(file: impl Into<String>) -> Place {
        Place {
            file: file.into(),
            line: 0,
            column: 0,
        }
    }
}

impl Finding {
    /// One of no rule, at no place.
    pub fn new(level: Level, message: impl Into<String>, help: impl Into<String>) -> Finding {
        Finding {
            rule: String::new(),
            level,
            message: message.into(),
            help: help.into(),
            token: String::new(),
            source: None,
            data: None,
            allowed_at: Vec::new(),
            cause: None,
            shown: None,
        }
    }

    /// Whether it is more than a warning.
    pub fn is_error(&self) -> bool {
        self.level == Level::Error
    }

    /// What the compiler shows.
    pub fn text(&self) -> String {
        let place = self
            .data
            .as_ref()
            .map(|place| format!("{place}: "))
            .unwrap_or_default();
        diagnostic_text(&self.rule, &(place + &self.message), &self.help)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => f.write_str(&self.file),
            line => write!(f, "{}:{line}", self.file),
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Level::Warning => "warning",
            Level::Error => "error",
        })
    }
}
