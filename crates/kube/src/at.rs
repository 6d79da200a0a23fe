//! A place in an object, and the faults that are found there.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::Deref;
use std::rc::Rc;

use argosmith_argocd::object::is_cluster_scoped;
use argosmith_argocd::{Refusal, RefusalKind};
use argosmith_model::{Data, Str, Value, credential};

use crate::apply::Apply;

/// A [`Refusal`] of an object in no Application.
#[derive(Clone, PartialEq)]
pub struct Fault {
    pub path: Vec<Str>,
    pub sort: Sort,
    pub message: String,
    pub help: String,
}

#[derive(Clone, PartialEq)]
pub enum Sort {
    UnknownKind,
    /// With the path of the field that was meant, or an empty one.
    UnknownField(Vec<Str>),
    /// The object cannot be decoded.
    Mistyped,
    Invalid,
}

impl Fault {
    pub fn refusal(&self, application: usize, object: usize) -> Refusal {
        Refusal {
            application,
            object,
            path: self.path.clone(),
            kind: match self.sort {
                Sort::UnknownKind => RefusalKind::UnknownKind,
                Sort::UnknownField(_) => RefusalKind::UnknownField,
                Sort::Mistyped | Sort::Invalid => RefusalKind::Invalid,
            },
            message: self.message.clone(),
            help: self.help.clone(),
        }
    }
}

/// The faults of one object.
pub struct Faults<'a> {
    object: &'a Value,
    found: RefCell<Vec<Fault>>,
}

impl<'a> Faults<'a> {
    pub fn of(object: &'a Value) -> Self {
        let found = RefCell::default();
        Faults { object, found }
    }

    pub fn root(&'a self) -> At<'a> {
        At {
            value: self.object,
            trail: None,
            faults: self,
        }
    }

    pub fn messages(&self) -> Vec<String> {
        self.found.take().into_iter().map(|it| it.message).collect()
    }

    /// One fault for each mistake: what follows from a wrong type or a misspelt field is left out.
    pub fn finish(&self, apply: Apply) -> Vec<Fault> {
        let (mut found, mut kept) = (self.found.take(), Vec::<Fault>::new());
        if apply == Apply::Patch || found.iter().any(|it| it.sort == Sort::Mistyped) {
            found.retain(|it| it.sort != Sort::Invalid);
        }
        for fault in &found {
            let explains = |other: &Fault| matches!(&other.sort, Sort::UnknownField(meant) if !meant.is_empty() && fault.path.starts_with(meant));
            let is_said = |other: &Fault| other.path == fault.path && !fault.path.is_empty();
            if !found.iter().any(explains) && !kept.iter().any(is_said) {
                kept.push(fault.clone());
            }
        }
        kept
    }
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

struct Trail<'a>(Step<'a>, Option<Rc<Trail<'a>>>);

/// A value, null if it is absent, and the way to it.
#[derive(Clone)]
pub struct At<'a> {
    pub value: &'a Value,
    trail: Option<Rc<Trail<'a>>>,
    faults: &'a Faults<'a>,
}

impl Deref for At<'_> {
    type Target = Value;
    fn deref(&self) -> &Value {
        self.value
    }
}

impl<'a> At<'a> {
    fn step(&self, step: Step<'a>, value: &'a Value) -> At<'a> {
        At {
            value,
            trail: Some(Rc::new(Trail(step, self.trail.clone()))),
            faults: self.faults,
        }
    }

    /// The same place, with another value in it.
    pub fn holding(&self, value: &'a Value) -> At<'a> {
        At {
            value,
            ..self.clone()
        }
    }

    /// The whole object.
    pub fn object(&self) -> &'a Value {
        self.faults.object
    }

    pub fn key(&self, key: &'a str) -> At<'a> {
        self.step(Step::Key(key), &self.value[key])
    }

    /// What a path such as `spec.selector` leads to.
    pub fn at(&self, path: &'a str) -> At<'a> {
        path.split('.').fold(self.clone(), |at, key| at.key(key))
    }

    /// The items of a list.
    pub fn each(&self) -> impl Iterator<Item = At<'a>> + use<'a> {
        let (this, items) = (self.clone(), self.value.items().iter().enumerate());
        items.map(move |(index, item)| this.step(Step::Index(index), item))
    }

    /// The entries of a map.
    pub fn fields(&self) -> impl Iterator<Item = (&'a str, At<'a>)> + use<'a> {
        let (this, entries) = (self.clone(), self.value.entries().iter());
        entries.map(move |(key, value)| (key.as_str(), this.step(Step::Key(key), value)))
    }

    /// Whether Go would see anything but nil, "", 0, false or an empty list.
    pub fn is_set(&self) -> bool {
        match &self.value.data {
            Data::Null | Data::Bool(false) | Data::Int(0) => false,
            Data::Text(text) => !text.is_empty(),
            Data::List(items) => !items.is_empty(),
            _ => true,
        }
    }

    fn steps(&self) -> Vec<Step<'a>> {
        let trails = std::iter::successors(self.trail.as_deref(), |trail| trail.1.as_deref());
        let mut steps = Vec::from_iter(trails.map(|trail| trail.0));
        steps.reverse();
        steps
    }

    pub fn is_below(&self, key: &str) -> bool {
        (self.steps().iter()).any(|step| matches!(step, Step::Key(it) if *it == key))
    }

    pub fn path(&self) -> Vec<Str> {
        let text = |step| match step {
            Step::Key(key) => Str::from(key),
            Step::Index(index) => index.to_string().into(),
        };
        self.steps().into_iter().map(text).collect()
    }

    /// Its path for a message: "`spec.ports[0]`".
    pub fn name(&self) -> String {
        let text = |step| match step {
            Step::Key(key) if credential::holds_token(key) => "[…]".to_owned(),
            Step::Key(key) if key.contains(['.', '/', ' ']) || key.is_empty() => {
                format!("[{key:?}]")
            }
            Step::Key(key) => format!(".{}", key.escape_debug()),
            Step::Index(index) => format!("[{index}]"),
        };
        match String::from_iter(self.steps().into_iter().map(text)) {
            path if path.is_empty() => "the object".into(),
            path => format!("`{}`", path.strip_prefix('.').unwrap_or(&path)),
        }
    }

    /// Whether a message may show its value: a short scalar where nobody would put a secret.
    pub fn may_quote(&self) -> bool {
        let is_risky = |step: &Step<'_>| match *step {
            Step::Key("value" | "stringData" | "binaryData" | "annotations") => true,
            Step::Key(key) => credential::is_hint(&key.to_lowercase()),
            Step::Index(_) => false,
        };
        let text = self.scalar_text();
        // Any field of a custom kind may be meant for a secret.
        let is_known = is_cluster_scoped(self.object()).is_some() || self.is_below("metadata");
        is_known
            && !(self.is_map() || self.is_list() || self.steps().iter().any(is_risky))
            && text.len() <= 80
            && !text.contains(['\n', '='])
            && !text.contains("://")
            && !credential::holds_token(&text)
    }

    /// Its path, with its value if that may be shown.
    pub fn named_value(&self) -> String {
        match self.may_quote() && !self.is_null() {
            true => format!("{} ({})", self.name(), self.value),
            false => self.name(),
        }
    }

    pub fn report(&self, sort: Sort, message: String, help: impl Into<String>) {
        self.faults.found.borrow_mut().push(Fault {
            path: self.path(),
            sort,
            message,
            help: help.into(),
        });
    }

    /// Refuses the value; `what` follows its name: "is above its limit".
    pub fn refuse(&self, what: impl Display, help: impl Into<String>) {
        self.report(
            Sort::Invalid,
            format!("{} {what}", self.named_value()),
            help,
        );
    }

    /// Refuses the value for not being `wanted`: "a string".
    pub fn mistyped(&self, wanted: &str) {
        let is_quoted =
            self.text().parse::<f64>().is_ok() || matches!(self.text(), "true" | "false");
        let help = match wanted {
            "a string" if !self.is_map() && !self.is_list() && !self.is_null() => {
                "put it in quotes".into()
            }
            "a list" if !self.is_null() => "write it as an item of a list".into(),
            "an integer" | "a number" | "a boolean" if is_quoted => "remove the quotes".into(),
            _ => format!("write {wanted}"),
        };
        let message = format!(
            "{} is {}, and must be {wanted}",
            self.name(),
            self.type_name()
        );
        self.report(Sort::Mistyped, message, help);
    }

    /// Refuses the object for lacking this field.
    pub fn missing(&self, when: &str) {
        let state = if self.is_null() {
            "is missing"
        } else {
            "is empty"
        };
        let message = format!("{} {state}, and is required {when}", self.name());
        self.report(Sort::Invalid, message.trim_end().into(), "give it a value");
    }

    /// Whether `check` finds nothing. What it does find is forgotten.
    pub fn passes(&self, check: impl FnOnce()) -> bool {
        let before = self.faults.found.borrow().len();
        check();
        self.faults.found.borrow_mut().drain(before..).count() == 0
    }

    /// Keeps of what `check` finds only the unknown fields and the wrong types.
    pub fn decode_only(&self, check: impl FnOnce()) {
        let before = self.faults.found.borrow().len();
        check();
        let mut found = self.faults.found.borrow_mut();
        let added = found.split_off(before).into_iter();
        found.extend(added.filter(|it| it.sort != Sort::Invalid));
    }

    /// Whether a value of the wrong type has been found.
    pub fn is_undecodable(&self) -> bool {
        (self.faults.found.borrow().iter()).any(|it| it.sort == Sort::Mistyped)
    }
}

/// "`a`, `b` or `c`".
pub fn either<T: Display>(choices: impl IntoIterator<Item = T>) -> String {
    let mut words = Vec::from_iter(choices.into_iter().map(|it| format!("`{it}`")));
    match words.pop() {
        Some(last) if !words.is_empty() => format!("{} or {last}", words.join(", ")),
        last => last.unwrap_or_default(),
    }
}
